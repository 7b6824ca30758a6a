/* The comparison of a command's outputs with those of plain runs. */
#include "backend/command/outputs.h"

#include <math.h>

static SwtOutputs *printing(const char *text)
{
    SwtOutputs *outputs = swt_outputs_new(0);
    g_hash_table_insert(outputs->streams, g_strdup(SWT_STANDARD_OUTPUT), g_bytes_new(text, strlen(text) + 1));
    return outputs;
}

static GPtrArray *plain_runs(const char *first, const char *second)
{
    GPtrArray *plain = g_ptr_array_new_with_free_func((GDestroyNotify)swt_outputs_free);
    g_ptr_array_add(plain, printing(first));
    g_ptr_array_add(plain, printing(second));
    return plain;
}

static bool agrees(const char *first, const char *second, const char *text, double tolerance)
{
    g_autoptr(GPtrArray) plain = plain_runs(first, second);
    g_autoptr(SwtOutputs) outputs = printing(text);
    g_autofree char *difference = swt_outputs_compare(plain, outputs, tolerance);
    return !difference;
}

static bool has_result(const char *first, const char *second)
{
    g_autoptr(GPtrArray) plain = plain_runs(first, second);
    return swt_outputs_have_result(plain);
}

static void test_cases(void)
{
    g_assert_false(agrees("a b\n", "a b\n", "a  b\n", NAN));
    g_assert_false(agrees("a 1\n", "a 2\n", "a 3\nmore\n", NAN));
    g_assert_false(agrees("1 a\n", "2 a\n", "3", NAN));
    g_assert_true(agrees("step\nsum 4\n", "step\nstep 2\nsum 4\n", "sum 4\nstep\n", NAN));
    g_assert_false(agrees("step\nsum 4\n", "step\nstep 2\nsum 4\n", "step\nsum 5\n", NAN));
    g_assert_true(agrees("x=1.0000", "x=1.0000", "x=1.0001", 1e-3));
    g_assert_false(agrees("x=1.0000", "x=1.0000", "x=1.01", 1e-3));
    g_assert_false(agrees("x=1.0000", "x=1.0000", "x=nan", 1e-3));
    g_assert_false(agrees("n=10000", "n=10000", "n=10001", 1e-3));
    g_assert_false(has_result("", ""));
    g_assert_false(has_result("took 0.31 s\n", "took 0.32 s\n"));
    g_assert_true(has_result("sum 7 took 0.31 s\n", "sum 7 took 0.32 s\n"));
    g_assert_true(has_result("passed\ntook 0.31 s\n", "passed\ntook 0.32 s\n"));
}

/* A changed word is noticed exactly where the plain runs agree. */
static void test_words(void)
{
    enum { WORDS = 12 };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 500; round++) {
        guint32 varying = g_rand_int(random);
        int changed = g_rand_int_range(random, 0, WORDS);
        g_autoptr(GString) first = g_string_new(""), second = g_string_new(""), third = g_string_new("");
        for (int word = 0; word < WORDS; word++) {
            int value = g_rand_int_range(random, 1, 200), varies = (int)(varying >> word & 1);
            char gap = " \n,="[g_rand_int_range(random, 0, 4)];
            g_string_append_printf(first, "%d%c", value, gap);
            g_string_append_printf(second, "%d%c", value + varies, gap);
            g_string_append_printf(third, "%d%c", varies || word == changed ? 10 * value : value, gap);
        }
        g_assert_cmpint(agrees(first->str, second->str, third->str, NAN), ==, varying >> changed & 1);
    }
}

int main(int count, char **words)
{
    g_test_init(&count, &words, NULL);
    g_test_add_func("/cases", test_cases);
    g_test_add_func("/words", test_words);
    return g_test_run();
}

/* swarmtune run spgemm. */
#include "tests/support/command.h"

#include <sys/resource.h>

#define GENERAL "%%MatrixMarket matrix coordinate real general\n"

static void write_operands(void)
{
    test_write("a.mtx", "%s", GENERAL "2 3 4\n1 1 1\n1 3 2\n2 2 0\n2 3 0.1\n");
    test_write("b.mtx", "%s", GENERAL "3 2 3\n1 1 2\n2 2 5\n3 1 -1\n");
}

static void check_output(const char *expected)
{
    g_autofree char *text = NULL;
    g_assert_true(g_file_get_contents("c.mtx", &text, NULL, NULL));
    g_assert_cmpstr(text, ==, expected);
}

/* One zero comes from cancellation, and one from a stored zero. */
static void test_product(void)
{
    write_operands();
    const cJSON *json = test_run(0, "run spgemm a.mtx b.mtx --output c.mtx --verify --json")->json;
    g_assert_cmpfloat(test_number(json, "rows"), ==, 2);
    g_assert_cmpfloat(test_number(json, "columns"), ==, 2);
    g_assert_cmpfloat(test_number(json, "nnz"), ==, 3);
    g_assert_cmpfloat(test_number(json, "time_ms"), >, 0);
    check_output(GENERAL "2 2 3\n1 1 0\n2 1 -0.10000000000000001\n2 2 0\n");
    test_run(0, "run spgemm a.mtx b.mtx --output c.mtx --precision single");
    check_output(GENERAL "2 2 3\n1 1 0\n2 1 -0.100000001\n2 2 0\n");
}

static void test_transpose(void)
{
    write_operands();
    test_assert_contains(test_run(0, "run spgemm b.mtx --transpose -o c.mtx")->output, "3 x 3, 5 entries");
    const char *expected = GENERAL "3 3 5\n1 1 4\n1 3 -2\n2 2 25\n3 1 -2\n3 3 1\n";
    check_output(expected);
    test_run(0, "run spgemm b.mtx b.mtx --transpose --prepared --config method=tiled -o c.mtx");
    check_output(expected);
}

static void test_refusals(void)
{
    write_operands();
    test_write("bad.mtx", "%s", GENERAL "1 1 1\n1 1 one\n");
    test_write("huge.mtx", "%s", GENERAL "1 1 1\n1 1 1e300\n");
    test_write("c.mtx", "kept");
    const char *cases[][2] = {
        {"a.mtx", "a.mtx has 3 columns, but a.mtx has 2 rows; it fits with --transpose"},
        {"a.mtx b.mtx --transpose", "the transpose of b.mtx has 2 rows"},
        {"bad.mtx", "bad.mtx: line 3: the value is not a number"},
        {"missing.mtx", "missing.mtx"},
        {"huge.mtx --precision single", "too large for single precision"},
        {"huge.mtx --precision half", "single or double, not 'half'"},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++)
        test_assert_contains(test_run(2, "run spgemm %s -o c.mtx", cases[index][0])->messages,
                             cases[index][1]);
    check_output("kept");
    test_assert_contains(test_run(2, "run spgemm a.mtx b.mtx -o b.mtx")->messages, "reads that file");
}

static void test_too_little_memory(void)
{
#ifdef __SANITIZE_ADDRESS__
    g_test_skip("ASan needs more address space than any cap leaves");
#else
    enum { ROWS = 40000 };
    g_autoptr(GString) text = g_string_new(NULL);
    for (int row = 1; row <= ROWS; row++)
        g_string_append_printf(text, "%d 1 1\n", row);
    test_write("column.mtx", "%s%d 1 %d\n%s", GENERAL, ROWS, ROWS, text->str);
    struct rlimit usual;
    getrlimit(RLIMIT_AS, &usual);
    setrlimit(RLIMIT_AS, &(struct rlimit){MIN((rlim_t)6 << 30, usual.rlim_max), usual.rlim_max});
    test_assert_contains(test_run(1, "run spgemm column.mtx --transpose")->messages, "a buffer of");
    setrlimit(RLIMIT_AS, &usual);
#endif
}

static void test_tuned(void)
{
    write_operands();
    const cJSON *tuned = test_run(0, "tune spgemm --input b.mtx --set transpose=yes --budget 1 --json")->json;
    g_assert_cmpstr(test_text(tuned, "trials.0.status"), ==, "ok");
    g_assert_cmpstr(test_text(test_run(0, "run spgemm b.mtx --transpose --json")->json, "source"), ==,
                    "measured");
}

int main(int count, char **words)
{
    test_init(&count, &words);
    test_add("/spgemm/command/product", test_product);
    test_add("/spgemm/command/transpose", test_transpose);
    test_add("/spgemm/command/refusals", test_refusals);
    test_add("/spgemm/command/too-little-memory", test_too_little_memory);
    test_add("/spgemm/command/tuned", test_tuned);
    return g_test_run();
}

/* Spaces that are too large to enumerate, empty spaces, and conditions that raise. */
#include "problem/space/config.h"
#include "tests/space/make.h"
#include "tests/support/command.h"

#define FOUR(list) list ";" list ";" list ";" list
#define TWELVE(list) FOUR(list) ";" FOUR(list) ";" FOUR(list)
#define DIGITS TWELVE("range(1, 11)")
#define SUM "a + b + c + d + e + f + g + h + i + j + k + l"
#define HASH \
    "(((((((((((a*31 + b)*31 + c)*31 + d)*31 + e)*31 + f)*31 + g)*31 + h)*31 + i)*31 + j)*31 + k)*31 + l)"

enum { DRAWS = 1000, MOST_PARAMETERS = 12 };

typedef struct {
    const char *name, *values, *conditions;
    double valid;
    bool exact;
    guint fewest_distinct; /* among the draws */
} Shape;

/* The exact counts come from combinatorics: chains of exponents, and stars and bars. */
static const Shape shapes[] = {
    {"free", DIGITS, "", 1e12, true, DRAWS},
    {"divisibility", TWELVE("[2**k for k in range(10)]"),
     "l % k == 0; a % 1 == 0; c % b == 0 and e % d == 0; b % a == 0; d % c == 0; f % e == 0; j % i == 0; g % "
     "f == 0; h % g == 0; i % h == 0; k % j == 0",
     293930, true, 980},
    {"sum", DIGITS, SUM " == 21", 167960, true, 980},
    {"sum-and-order", DIGITS, "l <= a or l > a; sum([a, b, c, d, e, f, g, h, i, j, k, l]) == 21", 167960,
     true, 980},
    {"product", FOUR("range(1, 1001)"), "a * b * c * d == 2 * 3 * 5 * 7", 256, true, 230},
    {"diagonal", "range(10**4); range(10**4)", "a == b", 1e4, true, 900},
    {"groups", DIGITS, "a == b == c; d + e + f == 3; g * h * i == 7; j + 8 < k; l < 3", 60, true, 55},
    {"wide-sum", FOUR("range(1000)"), "a + b + c + d == 1998", 666667000, false, 990},
    {"dense-hash", DIGITS, HASH " % 1000003 % 3 == 1", 1e12 / 3, false, DRAWS},
    {"sparse-mixed-hash", DIGITS, "(" HASH " ^ 123456789) % 1000003 == 77", 0, false, 3},
};

static void test_shape(gconstpointer data)
{
    const Shape *shape = data;
    g_autoptr(SwtSpace) space = test_space(shape->values, shape->conditions, NULL);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GHashTable) seen =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    SwtChoice config[MOST_PARAMETERS];
    g_assert_true(swt_space_first(space, config) && swt_space_next(space, config));
    g_assert_null(swt_space_broken_condition(space, config));
    for (int draw = 0; draw < DRAWS; draw++) {
        g_assert_true(swt_space_sample(space, random, config));
        g_assert_null(swt_space_broken_condition(space, config));
        g_hash_table_add(seen, swt_config_bytes(space, config));
        config[draw % 2] = g_rand_int_range(random, 0, 10);
        g_assert_true(swt_space_repair(space, random, config));
        g_assert_null(swt_space_broken_condition(space, config));
    }
    g_assert_cmpuint(g_hash_table_size(seen), >=, shape->fewest_distinct);
    g_assert_true(swt_space_check(space, NULL));

    SwtSpaceCount count = swt_space_count(space, 0.2);
    g_assert_true(count.exact || !shape->exact);
    g_assert_cmpfloat(count.valid, >=, 1);
    if (shape->valid > 0)
        g_assert_cmpfloat_with_epsilon(count.valid, shape->valid, count.exact ? 0.5 : shape->valid / 2);
}

static void assert_check_fails(const char *values, const char *conditions, int code, const char *message)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(SwtSpace) space = test_space(values, conditions, &error);
    g_assert_false(space && swt_space_check(space, &error));
    g_assert_error(error, SWT_ERROR, code);
    test_assert_contains(error->message, message);
}

static void test_empty(void)
{
    assert_check_fails(DIGITS, "a < b; " SUM " > 120", SWT_ERROR_NO_ANSWER,
                       "Conditions[1]: no valid configuration: none meets 'a + b");
    assert_check_fails(DIGITS, "a < b; c < d; b < c; l > a; c < a", SWT_ERROR_NO_ANSWER,
                       "'a < b' together with 'b < c' together with 'c < a'");
    assert_check_fails(FOUR("range(0, 2000, 2)"), "a + b + c + d == 2001", SWT_ERROR_NO_ANSWER, "none meets");
    assert_check_fails(FOUR("range(1, 1001)"), "a * b * c * d == 1009", SWT_ERROR_NO_ANSWER, "none meets");
    assert_check_fails(DIGITS, "(" HASH " % 1000003) ** 2 % 4 == 2", SWT_ERROR_NO_ANSWER, "in a long search");
    assert_check_fails("[1, 2]", "N < 3", SWT_ERROR_NO_ANSWER, "'N < 3'");
    assert_check_fails("[0]", "1 // a", SWT_ERROR_NO_ANSWER, "'1 // a'");
}

static void test_raising(void)
{
    assert_check_fails("[1, 2]; ['x', 'y']", "a > 0; b > a", SWT_ERROR_INPUT,
                       "Conditions[1]: column 3: '>' cannot take a text and an integer, with a=");
    assert_check_fails(TWELVE("[1, 50]"), "a * b * c * d * e * f * g * h * i * j * k * l > 1",
                       SWT_ERROR_INPUT, "overflow");
    assert_check_fails(DIGITS, SUM " == 13 and a < 'x'", SWT_ERROR_INPUT, "cannot take");
    assert_check_fails(DIGITS, "[1, 2][2 * (" SUM " == 13)] > 0", SWT_ERROR_INPUT, "index 2 is outside");
    assert_check_fails("[1]", "a < M", SWT_ERROR_INPUT, "Conditions[0]: column 5: unknown name 'M'");

    static const char *const guarded[] = {"a < 60 and 2 ** a > 1", "a < 60; 2 ** a > 1",
                                          "a * b < 60; 2 ** a > 1"};
    for (size_t index = 0; index < G_N_ELEMENTS(guarded); index++) {
        g_autoptr(SwtSpace) space = test_space("[0, 1, 64]; [1, 2]", guarded[index], NULL);
        g_assert_true(space && swt_space_check(space, NULL));
        g_assert_cmpfloat(swt_space_count(space, 1).valid, ==, 2);
    }
}

/* Neither the guarded conditions nor the two at fault may cost a solution of all the others. */
static void test_many_conditions(void)
{
    g_autoptr(GString) conditions = g_string_new("a < 5");
    for (int index = 0; index < 300; index++)
        g_string_append_printf(conditions, "; 1000 ** a + %c * %c > %d", 'b' + index % 11, 'b' + index / 30,
                               index);
    g_string_append(conditions, "; a > 6");
    assert_check_fails(DIGITS, conditions->str, SWT_ERROR_NO_ANSWER,
                       "none meets 'a < 5' together with 'a > 6'");
}

static void test_counting_keeps_draws(void)
{
    SwtChoice configs[2][MOST_PARAMETERS];
    for (int counted = 0; counted <= 1; counted++) {
        g_autoptr(SwtSpace) space = test_space(DIGITS, HASH " % 1000003 < 50", NULL);
        g_autoptr(GRand) random = g_rand_new_with_seed(1);
        if (counted)
            swt_space_count(space, 0.01);
        for (int draw = 0; draw < 20; draw++)
            g_assert_true(swt_space_sample(space, random, configs[counted]));
    }
    g_assert_cmpmem(configs[0], sizeof configs[0], configs[1], sizeof configs[1]);
}

int main(int count, char **words)
{
    test_init(&count, &words);
    for (size_t index = 0; index < G_N_ELEMENTS(shapes); index++) {
        g_autofree char *path = g_strconcat("/space/huge/", shapes[index].name, NULL);
        g_test_add_data_func(path, &shapes[index], test_shape);
    }
    g_test_add_func("/space/empty", test_empty);
    g_test_add_func("/space/raising", test_raising);
    g_test_add_func("/space/many-conditions", test_many_conditions);
    g_test_add_func("/space/counting-keeps-draws", test_counting_keeps_draws);
    return g_test_run();
}

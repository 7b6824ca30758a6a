/* Random small spaces against plain enumeration, which evaluates each whole condition on each combination. */
#include "problem/space/backtracking.h"
#include "tests/expr/random_expression.h"
#include "tests/space/make.h"
#include "tests/support/command.h"

#include <math.h>

enum { PARAMETERS = 5, SPACES = 1200, MOST_FOR_UNIFORMITY = 60, DRAWS_EACH = 40 };

typedef struct {
    SwtChoice choices[PARAMETERS];
} Config;

static const char *const lists[] = {
    "[1, 2, 4, 8]",  "[0, 1]",    "[3]",         "range(-2, 3)", "[6, 2, 12]", "[0.5, 1, 2.5]",
    "[True, False]", "[9, 6, 3]", "range(1, 7)", "[2, 2**55]",   NULL,
};
static const char *const long_lists[] = {"range(40)", "range(60, -60, -3)", "[k / 4 for k in range(1, 20)]",
                                         NULL};
static const char *const terms[] = {
    "(@ + @)",
    "(@ + @)",
    "(@ - @)",
    "(@ * @)",
    "(@ * @)",
    "(@ // @)",
    "(@ % @)",
    "(@ / @)",
    "(-@)",
    "(@ ** 2)",
    "min(@, @)",
    "(@ if @ else @)",
    "(@ < @)",
    "(@ or @)",
    "(@ and @)",
    "sum([@, @, @])",
    "sum(k * @ for k in [1, @])",
    "[@, @][a > 1]",
    NULL,
};
static const char *const leaves[] = {"a", "b", "c", "d", "e", "a", "b",   "c",
                                     "d", "e", "N", "0", "2", "3", "1.5", NULL};
static const char *const tests[] = {
    "@ == @",
    "@ != @",
    "@ <= @",
    "@ > @",
    "@ % @ == 0",
    "@ < @ <= @",
    "not @ <= @ < @",
    "@ >= @ and @ != @",
    "@ == @ or @ < @",
    "@ in [@, @]",
    "str(@) < str(@)",
    "@",
    NULL,
};

static char *random_conditions(GRand *random)
{
    char *parts[7] = {NULL};
    for (size_t index = 0; index + 1 < G_N_ELEMENTS(parts); index++)
        parts[index] = test_random_expression(random, terms, leaves, g_rand_int_range(random, 0, 4));
    static const char *const joined[] = {"@", "@; @", "@; @; @", NULL};
    char *conditions[4] = {NULL};
    for (size_t index = 0; index + 1 < G_N_ELEMENTS(conditions); index++)
        conditions[index] = test_random_expression(random, tests, (const char *const *)parts, 1);
    char *text = test_random_expression(random, joined, (const char *const *)conditions, 1);
    for (size_t index = 0; parts[index]; index++)
        g_free(parts[index]);
    for (size_t index = 0; conditions[index]; index++)
        g_free(conditions[index]);
    return text;
}

static char *random_values(GRand *random)
{
    g_autofree char *few =
        test_random_expression(random, (const char *const[]){"@; @; @; @", NULL}, lists, 1);
    g_autofree char *many =
        test_random_expression(random, NULL, g_rand_boolean(random) ? long_lists : lists, 0);
    return g_rand_boolean(random) ? g_strjoin("; ", few, many, NULL) : g_strjoin("; ", many, few, NULL);
}

static bool step(const SwtSpace *space, Config *config)
{
    for (size_t index = PARAMETERS; index-- > 0; config->choices[index] = 0)
        if (++config->choices[index] < swt_space_parameters(space)[index].value_count)
            return true;
    return false;
}

/* Before any other query, swt_space_valid evaluates the conditions as they are written. */
static GArray *enumerate(SwtSpace *space)
{
    GArray *valid = g_array_new(false, false, sizeof(Config));
    Config config = {0};
    do
        if (swt_space_valid(space, config.choices))
            g_array_append_val(valid, config);
    while (step(space, &config));
    return valid;
}

static int compare_configs(const void *left, const void *right)
{
    const Config *first = left, *second = right;
    for (size_t index = 0; index < PARAMETERS; index++)
        if (first->choices[index] != second->choices[index])
            return first->choices[index] < second->choices[index] ? -1 : 1;
    return 0;
}

static guint position_of(GArray *valid, const Config *config)
{
    guint position = 0;
    g_assert_true(g_array_binary_search(valid, config, compare_configs, &position));
    return position;
}

static Config random_config(const SwtSpace *space, GRand *random)
{
    Config config;
    for (size_t index = 0; index < PARAMETERS; index++)
        config.choices[index] = swt_random_choice(&swt_space_parameters(space)[index], random);
    return config;
}

static int changes(const Config *left, const Config *right)
{
    int count = 0;
    for (size_t index = 0; index < PARAMETERS; index++)
        count += left->choices[index] != right->choices[index];
    return count;
}

static void check_order(SwtSpace *space, GArray *valid, GRand *random)
{
    Config config;
    guint position = 0;
    for (bool more = swt_space_first(space, config.choices); more;
         more = swt_space_next(space, config.choices))
        g_assert_cmpuint(position_of(valid, &config), ==, position++);
    g_assert_cmpuint(position, ==, valid->len);

    config = random_config(space, random);
    for (position = 0;
         position < valid->len && compare_configs(&g_array_index(valid, Config, position), &config) <= 0;)
        position++;
    g_assert_cmpuint(swt_space_next(space, config.choices) ? position_of(valid, &config) : valid->len, ==,
                     position);
}

static void check_uniformity(SwtSpace *space, GArray *valid, GRand *random)
{
    int hits[MOST_FOR_UNIFORMITY] = {0};
    for (guint draw = 0; draw < valid->len * DRAWS_EACH; draw++) {
        Config config;
        g_assert_true(swt_space_sample(space, random, config.choices));
        hits[position_of(valid, &config)]++;
    }
    double chi_squared = 0;
    for (guint position = 0; position < valid->len; position++)
        chi_squared += pow(hits[position] - DRAWS_EACH, 2) / DRAWS_EACH;
    g_assert_cmpfloat(chi_squared, <, valid->len + 6 * sqrt(2.0 * valid->len) + 10);
}

static void check_repair(SwtSpace *space, GArray *valid, GRand *random)
{
    Config start = random_config(space, random), repaired = start;
    int fewest = PARAMETERS;
    for (guint position = 0; position < valid->len; position++)
        fewest = MIN(fewest, changes(&start, &g_array_index(valid, Config, position)));
    g_assert_cmpint(swt_space_repair(space, random, repaired.choices), ==, valid->len > 0);
    if (!valid->len)
        return;
    position_of(valid, &repaired);
    g_assert_cmpint(changes(&start, &repaired), <=, fewest <= 1 ? fewest : fewest + 1);
}

static void check_space(SwtSpace *space, GArray *valid, GRand *random)
{
    SwtSpaceCount count = swt_space_count(space, 10);
    g_assert_true(count.exact);
    g_assert_cmpfloat(count.valid, ==, valid->len);
    g_autoptr(GArray) again = enumerate(space);
    g_assert_cmpmem(again->data, again->len * sizeof(Config), valid->data, valid->len * sizeof(Config));
    check_order(space, valid, random);
    if (valid->len <= MOST_FOR_UNIFORMITY)
        check_uniformity(space, valid, random);
    for (int repair = 0; repair < 5; repair++)
        check_repair(space, valid, random);
}

/* Small spaces always get a diagram, so the search for tangled ones is given the same conditions directly. */
static void check_backtracker(SwtSpace *space, const char *conditions, GArray *valid, GRand *random)
{
    SwtRules *rules =
        swt_rules_new(swt_space_parameters(space), PARAMETERS, &(SwtConstant){"N", {.integer = 24}}, 1);
    g_auto(GStrv) texts = g_strsplit(conditions, ";", -1);
    for (char **text = texts; *text; text++)
        g_assert_true(swt_rules_add(rules, *text, "", NULL));
    g_autoptr(GArray) mixed =
        g_array_append_vals(g_array_new(false, false, sizeof(guint)), (guint[]){3, 0, 4, 2, 1}, PARAMETERS);
    g_autoptr(GArray) rising =
        g_array_append_vals(g_array_new(false, false, sizeof(guint)), (guint[]){0, 1, 2, 3, 4}, PARAMETERS);
    SwtWalk *quick = swt_walk_new(rules, rules->rules, mixed);
    SwtBacktracker *backtracker = swt_backtracker_new(quick, swt_walk_new(rules, rules->rules, rising));
    if (!quick->is_refuted)
        g_assert_cmpint(swt_backtracker_start(backtracker), ==, valid->len ? SWT_FOUND : SWT_NONE_EXISTS);
    for (int round = 0; valid->len && round < 5; round++) {
        Config config = random_config(space, random);
        swt_backtracker_repair(backtracker, random, config.choices);
        position_of(valid, &config);
        swt_backtracker_sample(backtracker, random, config.choices);
        guint position = position_of(valid, &config);
        size_t parameter = PARAMETERS;
        while (parameter-- > 0 && !swt_backtracker_complete(backtracker, config.choices, parameter,
                                                            config.choices[parameter] + 1))
            continue;
        g_assert_cmpuint(position_of(valid, &config), ==, MIN(position + 1, valid->len - 1));
    }
    swt_backtracker_free(backtracker);
    swt_rules_free(rules);
}

/* Returns whether anything is valid. */
static bool check_all(const char *values, const char *conditions, GRand *random)
{
    g_autoptr(SwtSpace) space = test_space(values, conditions, NULL);
    if (!space)
        return false;
    if (g_test_verbose())
        g_test_message("%s where %s", values, conditions);
    g_autoptr(GArray) valid = enumerate(space);
    check_space(space, valid, random);
    check_backtracker(space, conditions, valid, random);

    g_autoptr(GArray) reversed = g_array_new(false, false, sizeof(Config));
    for (guint position = valid->len; position-- > 0;)
        g_array_append_vals(reversed, &g_array_index(valid, Config, position), 1);
    g_autoptr(SwtSpace) listed = swt_space_new_listed(swt_space_parameters(space), PARAMETERS,
                                                      (const SwtChoice *)reversed->data, reversed->len);
    check_space(listed, valid, random);
    return valid->len > 0;
}

static void test_random_spaces(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int inhabited = 0;
    for (int number = 0; number < SPACES; number++) {
        g_autofree char *values = random_values(random);
        g_autofree char *conditions = random_conditions(random);
        inhabited += check_all(values, conditions, random);
    }
    g_assert_cmpint(inhabited, >, SPACES / 4);
}

int main(int count, char **words)
{
    test_init(&count, &words);
    g_test_add_func("/space/agrees-with-enumeration", test_random_spaces);
    return g_test_run();
}

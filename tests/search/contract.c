/* What search.h promises of every strategy. */
#include "tests/search/support.h"

#include "problem/space/config.h"

static SwtOutcome random_outcome(GRand *random)
{
    SwtOutcome outcome = {.failed = g_rand_int_range(random, 0, 4) == 0};
    outcome.violation = g_rand_int_range(random, 0, 3) == 0 ? g_rand_double(random) : 0;
    for (size_t i = 0; i < SWT_MAX_OBJECTIVES; i++)
        outcome.objectives[i] = g_rand_int_range(random, -3, 20);
    return outcome;
}

/* Mixes asks, claims and late tells until the space is used up. Returns the configurations in order. */
static char *use_up(SwtSpace *space, const char *strategy, guint32 seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(SwtSearch) search = test_search(
        space, (SwtSearchOptions){
                   .strategy = strategy, .seed = seed, .objective_count = 1 + seed % SWT_MAX_OBJECTIVES});
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) pending = g_ptr_array_new_with_free_func(g_free);
    GString *trace = g_string_new(NULL);
    SwtChoice config[TEST_MAX_WIDTH];
    while (true) {
        bool claims = g_rand_int_range(random, 0, 8) == 0 && swt_space_sample(space, random, config);
        if (!claims && !swt_search_ask(search, config))
            break;
        g_assert_true(swt_space_valid(space, config));
        char *key = swt_config_key(space, config);
        g_string_append(trace, key);
        bool fresh = g_hash_table_add(seen, key);
        g_assert_true(fresh == (!claims || swt_search_claim(search, config)));
        if (fresh)
            g_ptr_array_add(pending, swt_config_copy(space, config));
        while (pending->len > (guint)g_rand_int_range(random, 0, 32)) {
            guint index = g_rand_int_range(random, 0, (gint32)pending->len);
            SwtOutcome outcome = random_outcome(random);
            swt_search_tell(search, pending->pdata[index], &outcome);
            g_ptr_array_remove_index(pending, index);
        }
    }
    g_assert_cmpuint(g_hash_table_size(seen), ==, (guint)swt_space_count(space, 10).valid);
    g_assert_false(swt_search_ask(search, config));
    return g_string_free(trace, false);
}

static void proposes_everything_once(gconstpointer strategy)
{
    const struct {
        size_t width, values, flags;
        const char *condition;
    } spaces[] = {
        {1, 1, 0, NULL}, {1, 3, 0, NULL},       {2, 3, 0, "p0 > 5"},
        {0, 1, 1, NULL}, {2, 4, 1, "p0 != p1"}, {3, 6, 0, "(p0 + p1 * p2) % 3 == 0"},
        {0, 1, 0, NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(spaces); i++) {
        g_autoptr(SwtSpace) space =
            test_space(spaces[i].width, spaces[i].values, spaces[i].flags, spaces[i].condition);
        for (guint32 seed = 0; seed < SWT_MAX_OBJECTIVES; seed++) {
            g_autofree char *first = use_up(space, strategy, seed);
            g_autofree char *second = use_up(space, strategy, seed);
            g_assert_cmpstr(first, ==, second);
        }
    }
}

static void runs_without_outcomes(gconstpointer strategy)
{
    g_autoptr(SwtSpace) space = test_space(2, 12, 0, NULL);
    g_autoptr(SwtSearch) search = test_search(space, (SwtSearchOptions){.strategy = strategy});
    SwtChoice config[2];
    size_t count = 0;
    while (swt_search_ask(search, config))
        count++;
    g_assert_cmpuint(count, ==, 144);
    g_assert_false(swt_search_settled(search));
}

static SwtOutcome flat(G_GNUC_UNUSED const SwtChoice *config)
{
    return (SwtOutcome){.objectives = {1}};
}

static SwtOutcome broken(G_GNUC_UNUSED const SwtChoice *config)
{
    return (SwtOutcome){.failed = true};
}

static size_t count_until_settled(const char *strategy, TestKernel *kernel, size_t limit)
{
    g_autoptr(SwtSpace) space = test_space(4, 6, 0, NULL);
    g_autoptr(SwtSearch) search = test_search(space, (SwtSearchOptions){.strategy = strategy});
    size_t count = 0;
    for (; count < limit && !swt_search_settled(search); count++)
        g_array_unref(test_measure(search, kernel, 1));
    return count;
}

static void settles_without_progress(void)
{
    size_t count = count_until_settled("swarm", flat, 1000);
    g_assert_cmpuint(count, >, 20);
    g_assert_cmpuint(count, <, 200);
    g_assert_cmpuint(count_until_settled("swarm", broken, 2 * count), ==, 2 * count);
    g_assert_cmpuint(count_until_settled("random", flat, 1000), <, 1000);
    g_assert_cmpuint(count_until_settled("exhaustive", flat, 1000), ==, 1000);
}

static void names_the_strategies(void)
{
    g_autoptr(SwtSpace) space = test_space(1, 2, 0, NULL);
    g_autoptr(GError) error = NULL;
    g_assert_null(
        swt_search_new(space, &(SwtSearchOptions){.strategy = "bees", .objective_count = 1}, &error));
    g_assert_cmpstr(error->message, ==,
                    "unknown strategy 'bees'; choose from swarm, pso, sso, random, exhaustive");
    for (size_t i = 0; i < G_N_ELEMENTS(test_strategies); i++) {
        g_autoptr(SwtSearch) search = test_search(space, (SwtSearchOptions){.strategy = test_strategies[i]});
        g_assert_true(swt_search_adapts(search) == (i < 3));
    }
}

int main(int count, char **words)
{
    g_test_init(&count, &words, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(test_strategies); i++) {
        g_autofree char *once = g_strdup_printf("/search/%s/proposes-everything-once", test_strategies[i]);
        g_autofree char *blind = g_strdup_printf("/search/%s/runs-without-outcomes", test_strategies[i]);
        g_test_add_data_func(once, test_strategies[i], proposes_everything_once);
        g_test_add_data_func(blind, test_strategies[i], runs_without_outcomes);
    }
    g_test_add_func("/search/settles-without-progress", settles_without_progress);
    g_test_add_func("/search/names-the-strategies", names_the_strategies);
    return g_test_run();
}

/* The strategies find good configurations of made-up kernels. Every run is seeded. */
#include "tests/search/support.h"

#include <math.h>

enum { WIDTH = 5, VALUES = 8, SEEDS = 5 };

static SwtOutcome bowl(const SwtChoice *config)
{
    return (SwtOutcome){.objectives = {test_bowl(config, WIDTH)}};
}

static double mean_best(SwtSpace *space, SwtSearchOptions options, TestKernel *kernel, size_t budget)
{
    double sum = 0;
    for (options.seed = 0; options.seed < SEEDS; options.seed++) {
        g_autoptr(SwtSearch) search = test_search(space, options);
        g_autoptr(GArray) outcomes = test_measure(search, kernel, budget);
        sum += test_best(outcomes);
    }
    return sum / SEEDS;
}

static void swarms_beat_random_search(void)
{
    g_autoptr(SwtSpace) space = test_space(WIDTH, VALUES, 0, "p0 + p1 < 12");
    double chance = mean_best(space, (SwtSearchOptions){.strategy = "random"}, bowl, 200);
    g_assert_cmpfloat(mean_best(space, (SwtSearchOptions){.strategy = "pso"}, bowl, 200), <, chance);
    g_assert_cmpfloat(mean_best(space, (SwtSearchOptions){.strategy = "sso"}, bowl, 200), <, chance);
    g_assert_cmpfloat(mean_best(space, (SwtSearchOptions){0}, bowl, 50), <, chance);
    g_assert_cmpfloat(mean_best(space, (SwtSearchOptions){0}, bowl, 100), <, 1.05);
}

/* The last parameter changes only what a trial costs. */
static SwtOutcome unevenly_dear(const SwtChoice *config)
{
    return (SwtOutcome){.objectives = {test_bowl(config, WIDTH - 1)},
                        .cost_ms = 100 * exp2(config[WIDTH - 1] / 2.0)};
}

static void prefers_cheap_trials(void)
{
    g_autoptr(SwtSpace) space = test_space(WIDTH, VALUES, 0, NULL);
    double spent[2] = {0};
    for (guint64 run = 0; run < 2 * (guint64)SEEDS; run++) {
        g_autoptr(SwtSearch) search =
            test_search(space, (SwtSearchOptions){.seed = run / 2, .weighs_cost = run % 2});
        g_autoptr(GArray) outcomes = test_measure(search, unevenly_dear, 50);
        for (guint i = 0; i < outcomes->len; i++)
            spent[run % 2] += g_array_index(outcomes, SwtOutcome, i).cost_ms;
        g_assert_cmpfloat(test_best(outcomes), <, 1.25);
    }
    g_assert_cmpfloat(spent[1], <, 0.6 * spent[0]);
}

static SwtOutcome mostly_failing(const SwtChoice *config)
{
    return config[0] < 4 || config[1] > 3 ? (SwtOutcome){.failed = true} : bowl(config);
}

static void avoids_failures(void)
{
    g_autoptr(SwtSpace) space = test_space(WIDTH, VALUES, 0, NULL);
    g_autoptr(SwtSearch) search = test_search(space, (SwtSearchOptions){0});
    g_autoptr(GArray) outcomes = test_measure(search, mostly_failing, 100);
    size_t failures = 0;
    for (guint i = 0; i < outcomes->len; i++)
        failures += g_array_index(outcomes, SwtOutcome, i).failed;
    g_assert_cmpuint(failures, <, 35); /* of the space, 75% */
    g_assert_cmpfloat(test_best(outcomes), <, 1.15);
}

static SwtOutcome limited(const SwtChoice *config)
{
    SwtOutcome outcome = bowl(config);
    outcome.violation = MAX(config[0] + config[2] - 4.0, 0);
    return outcome;
}

static void respects_limits(void)
{
    g_autoptr(SwtSpace) space = test_space(WIDTH, VALUES, 0, NULL);
    g_assert_cmpfloat(mean_best(space, (SwtSearchOptions){0}, limited, 100), <, 2.8 + 0.1);
}

/* The front has one point for each value of p0. */
static SwtOutcome trade_off(const SwtChoice *config)
{
    double waste = test_bowl(config + 1, 3);
    return (SwtOutcome){.objectives = {waste * (1 + config[0]), waste * (VALUES - config[0])}};
}

static void finds_the_front(void)
{
    g_autoptr(SwtSpace) space = test_space(4, VALUES, 0, NULL);
    g_autoptr(SwtSearch) search = test_search(space, (SwtSearchOptions){.objective_count = 2});
    g_autoptr(GArray) outcomes = test_measure(search, trade_off, 120);
    size_t found = 0;
    for (guint i = 0; i < outcomes->len; i++) {
        const double *objectives = g_array_index(outcomes, SwtOutcome, i).objectives;
        found += objectives[0] + objectives[1] == VALUES + 1;
    }
    g_assert_cmpuint(found, >=, VALUES - 1);
}

static void ignores_a_constant_objective(void)
{
    g_autoptr(SwtSpace) space = test_space(WIDTH, VALUES, 0, NULL);
    g_assert_cmpfloat(mean_best(space, (SwtSearchOptions){.objective_count = 2}, bowl, 40), ==,
                      mean_best(space, (SwtSearchOptions){0}, bowl, 40));
}

static SwtOutcome helped_by_a_flag(const SwtChoice *config)
{
    return (SwtOutcome){.objectives = {test_bowl(config, WIDTH) * (config[WIDTH] == 2 ? 0.8
                                                                   : config[WIDTH]    ? 1.5
                                                                                      : 1)}};
}

static void tries_device_flags_late(void)
{
    g_autoptr(SwtSpace) space = test_space(WIDTH, VALUES, 1, NULL);
    g_autoptr(SwtSearch) search = test_search(space, (SwtSearchOptions){0});
    for (int i = 0; i < 20; i++) {
        SwtChoice config[WIDTH + 1];
        g_assert_true(swt_search_ask(search, config));
        g_assert_cmpuint(config[WIDTH], ==, 0);
    }
    g_assert_cmpfloat(mean_best(space, (SwtSearchOptions){0}, helped_by_a_flag, 120), <, 0.9);
}

enum { PRIOR_SIZE = 100 };

static double mean_best_with_priors(double exponent, size_t prior_count, size_t budget)
{
    g_autoptr(SwtSpace) space = test_space(WIDTH, VALUES, 0, "p0 + p1 < 12");
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autofree SwtChoice *configs = g_new(SwtChoice, prior_count * PRIOR_SIZE * WIDTH);
    g_autofree double *times = g_new(double, prior_count *PRIOR_SIZE);
    g_autofree SwtPrior *priors = g_new(SwtPrior, prior_count);
    for (size_t i = 0; i < prior_count * PRIOR_SIZE; i++) {
        for (size_t j = 0; j < WIDTH; j++)
            configs[i * WIDTH + j] = g_rand_int_range(random, 0, VALUES);
        times[i] = i % 20 == 0 ? INFINITY : 7 * pow(test_bowl(configs + i * WIDTH, WIDTH), exponent);
    }
    for (size_t i = 0; i < prior_count; i++)
        priors[i] = (SwtPrior){configs + i * PRIOR_SIZE * WIDTH, times + i * PRIOR_SIZE, PRIOR_SIZE};
    return mean_best(space, (SwtSearchOptions){.priors = priors, .prior_count = prior_count}, bowl, budget);
}

static void starts_from_priors(void)
{
    double unaided = mean_best_with_priors(1, 0, 5);
    g_assert_cmpfloat(mean_best_with_priors(1, 1, 5) - 1, <, (unaided - 1) / 2);
    g_assert_cmpfloat(mean_best_with_priors(1, 10, 5) - 1, <, (unaided - 1) / 2);
}

static void recovers_from_a_misleading_prior(void)
{
    g_assert_cmpfloat(mean_best_with_priors(-1, 1, 100), <, 1.05);
}

static SwtOutcome wide_bowl(const SwtChoice *config)
{
    return (SwtOutcome){.objectives = {test_bowl(config, 30)}};
}

static void searches_thirty_parameters(void)
{
    g_autoptr(SwtSpace) space = test_space(30, VALUES, 0, "p0 * p1 % 2 == 0");
    g_autoptr(SwtSearch) search = test_search(space, (SwtSearchOptions){0});
    g_autoptr(GArray) outcomes = test_measure(search, wide_bowl, 150);
    g_assert_cmpfloat(test_best(outcomes), <,
                      mean_best(space, (SwtSearchOptions){.strategy = "random"}, wide_bowl, 1500));
}

static void resumes_from_thousands_of_results(void)
{
    g_autoptr(SwtSpace) space = test_space(WIDTH, VALUES, 0, NULL);
    g_autoptr(SwtSearch) search = test_search(space, (SwtSearchOptions){0});
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    SwtChoice config[WIDTH];
    for (int i = 0; i < 3000 && swt_space_sample(space, random, config); i++) {
        SwtOutcome outcome = bowl(config);
        if (outcome.objectives[0] > 1 && swt_search_claim(search, config))
            swt_search_tell(search, config, &outcome);
    }
    g_autoptr(GArray) outcomes = test_measure(search, bowl, 15);
    g_assert_cmpfloat(test_best(outcomes), ==, 1);
}

int main(int count, char **words)
{
    g_test_init(&count, &words, NULL);
    g_test_add_func("/quality/swarms-beat-random-search", swarms_beat_random_search);
    g_test_add_func("/quality/prefers-cheap-trials", prefers_cheap_trials);
    g_test_add_func("/quality/avoids-failures", avoids_failures);
    g_test_add_func("/quality/respects-limits", respects_limits);
    g_test_add_func("/quality/finds-the-front", finds_the_front);
    g_test_add_func("/quality/ignores-a-constant-objective", ignores_a_constant_objective);
    g_test_add_func("/quality/tries-device-flags-late", tries_device_flags_late);
    g_test_add_func("/quality/starts-from-priors", starts_from_priors);
    g_test_add_func("/quality/recovers-from-a-misleading-prior", recovers_from_a_misleading_prior);
    g_test_add_func("/quality/searches-thirty-parameters", searches_thirty_parameters);
    g_test_add_func("/quality/resumes-from-thousands-of-results", resumes_from_thousands_of_results);
    return g_test_run();
}

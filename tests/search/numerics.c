/* The search's arithmetic against plain definitions. */
#include "search/improvement.h"
#include "search/pareto.h"
#include "search/scores.h"

#include <math.h>

static bool dominates(const SwtOutcome *left, const SwtOutcome *right, size_t objective_count)
{
    size_t better = 0, worse = 0;
    for (size_t i = 0; i < objective_count; i++) {
        better += left->objectives[i] < right->objectives[i];
        worse += left->objectives[i] > right->objectives[i];
    }
    return !left->failed && left->violation == 0 && better > 0 && worse == 0;
}

static void front_matches_its_definition(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t round = 0; round < 300; round++) {
        SwtOutcome outcomes[40];
        bool on_front[G_N_ELEMENTS(outcomes)];
        size_t count = round % G_N_ELEMENTS(outcomes), objective_count = 1 + round % 3;
        for (size_t i = 0; i < count; i++) {
            outcomes[i].failed = g_rand_int_range(random, 0, 5) == 0;
            outcomes[i].violation = g_rand_int_range(random, 0, 5) == 0;
            for (size_t j = 0; j < objective_count; j++)
                outcomes[i].objectives[j] = g_rand_int_range(random, -2, 5);
        }
        size_t size = swt_pareto_front(outcomes, count, objective_count, on_front);
        for (size_t i = 0; i < count; i++) {
            bool expected = !outcomes[i].failed && outcomes[i].violation == 0;
            for (size_t j = 0; j < count; j++)
                expected &= !dominates(&outcomes[j], &outcomes[i], objective_count);
            g_assert_true(on_front[i] == expected);
            size -= expected;
        }
        g_assert_cmpuint(size, ==, 0);
    }
}

static void full_archive_drops_the_most_crowded(void)
{
    const SwtOutcome outcomes[] = {
        {.objectives = {0, 10}}, {.objectives = {1, 9}}, {.objectives = {5, 5}}, {.objectives = {10, 0}}};
    g_autoptr(GPtrArray) archive = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(outcomes); i++)
        swt_archive_add(archive, &outcomes[i], 2, 3);
    g_assert_cmpuint(archive->len, ==, 3);
    g_assert_false(g_ptr_array_find(archive, &outcomes[1], NULL));
}

static void scores_keep_order_and_ties(void)
{
    const double values[] = {3, INFINITY, 1, 3, 1e9, INFINITY};
    float scores[G_N_ELEMENTS(values)];
    swt_scores(values, G_N_ELEMENTS(values), scores);
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++) {
        g_assert_cmpfloat(fabsf(scores[i]), <, 3);
        for (size_t j = 0; j < G_N_ELEMENTS(values); j++)
            g_assert_true((scores[i] < scores[j]) == (values[i] < values[j]));
    }
}

/* Whether `point` is at or below the centre of a cell of the grid 5 x 5 x 5. */
static bool covers(const float *point, int cell)
{
    const int corner[] = {cell % 5, cell / 5 % 5, cell / 25};
    return point[0] <= corner[0] && point[1] <= corner[1] && point[2] <= corner[2];
}

static void certain_improvement_is_the_gain_in_hypervolume(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int round = 0; round < 200; round++) {
        SwtImprovement *improvement = swt_improvement_new(3, 5);
        bool covered[125] = {false};
        for (int i = 0; i < 6; i++) {
            SwtEstimate prediction = {.deviation = 1e-5F};
            for (int j = 0; j < 3; j++)
                prediction.means[j] = g_rand_int_range(random, 0, 5);
            int gain = 0;
            for (int cell = 0; cell < 125; cell++) {
                gain += !covered[cell] && covers(prediction.means, cell);
                covered[cell] |= covers(prediction.means, cell);
            }
            g_assert_cmpfloat_with_epsilon(swt_improvement_expect(improvement, &prediction), gain, 0.01);
            swt_improvement_attain(improvement, prediction.means);
        }
        swt_improvement_free(improvement);
    }
}

enum { FEATURES = 3, MEASURED = 61, PENDING = 2 };

/* The second feature has no effect. */
static float wave(const float *point)
{
    return sinf(6 * point[0]) + point[2];
}

static void gaussian_learns_a_function(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    float points[2 * MEASURED][FEATURES], targets[MEASURED];
    for (size_t i = 0; i < G_N_ELEMENTS(points); i++)
        for (size_t f = 0; f < FEATURES; f++)
            points[i][f] = g_rand_double(random);
    for (size_t i = 0; i < MEASURED; i++)
        targets[i] = wave(points[i]);
    const SwtPointFeature features[FEATURES] = {
        {.weight = 0.5F}, {.weight = 0.5F}, {.trend = true, .weight = 0.5F}};
    SwtRegression *regression = swt_regression_new(features, FEATURES);
    SwtSamples samples = {points[0], MEASURED, MEASURED, .targets = {targets}, .output_count = 1};
    SwtEstimate before[MEASURED], after[MEASURED];
    double squares[2] = {0};
    for (int fitted = 0; fitted < 2; fitted++) {
        swt_regression_fit(regression, &samples, 30 * fitted);
        swt_regression_predict(regression, points[MEASURED], MEASURED, true, before);
        for (size_t i = 0; i < MEASURED; i++)
            squares[fitted] += pow(before[i].means[0] - wave(points[MEASURED + i]), 2) / MEASURED;
    }
    g_assert_cmpfloat(squares[1], <, squares[0] / 2);
    g_assert_cmpfloat(sqrt(squares[1]), <, 0.1);

    samples.count += PENDING;
    swt_regression_fit(regression, &samples, 0);
    swt_regression_predict(regression, points[MEASURED], MEASURED, true, after);
    for (size_t i = 0; i < MEASURED; i++)
        g_assert_cmpfloat_with_epsilon(after[i].means[0], before[i].means[0], 1e-3);
    for (size_t i = 0; i < PENDING; i++)
        g_assert_cmpfloat(after[i].deviation, <, before[i].deviation);
    swt_regression_free(regression);
}

int main(int count, char **words)
{
    g_test_init(&count, &words, NULL);
    g_test_add_func("/pareto/front-matches-its-definition", front_matches_its_definition);
    g_test_add_func("/pareto/full-archive-drops-the-most-crowded", full_archive_drops_the_most_crowded);
    g_test_add_func("/scores/keep-order-and-ties", scores_keep_order_and_ties);
    g_test_add_func("/improvement/is-the-gain-in-hypervolume",
                    certain_improvement_is_the_gain_in_hypervolume);
    g_test_add_func("/regression/learns-a-function", gaussian_learns_a_function);
    return g_test_run();
}

/* The generator and the functions against known values, and the kernels against the reference. */
#include "kernels/swarm/reference.h"
#include "kernels/swarm/swarm.h"
#include "tests/support/command.h"
#include "tests/support/workload.h"

#include <math.h>

/* Known answers from the generator's authors. */
static void test_philox(void)
{
    uint32_t zeros[4] = {0}, digits[4] = {0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344};
    const uint32_t from_zeros[] = {0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8};
    const uint32_t from_digits[] = {0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1};
    swt_philox(zeros, 0);
    swt_philox(digits, 0x299f31d0a4093822);
    g_assert_cmpmem(zeros, sizeof zeros, from_zeros, sizeof from_zeros);
    g_assert_cmpmem(digits, sizeof digits, from_digits, sizeof from_digits);
}

static void test_values(void)
{
    const double x[] = {1, -2, 0.5, 3};
    const struct {
        const char *name;
        double value, best;
    } cases[] = {
        {"Sphere", 14.25, 0},
        {"hyper_ellipsoid", 1 + 8 + 0.75 + 36, 0},
        {"rastrigin", 40 + 14.25 - 20, 0},
        {"ackley", 20 + G_E - 20 * exp(-0.2 * sqrt(14.25 / 4)) - exp(0.5), 0},
        {"griewank", 1 + 14.25 / 4000 - cos(1) * cos(sqrt(2)) * cos(0.5 / sqrt(3)) * cos(1.5), 0},
        {"schwefel226",
         4 * 418.9828872724 - sin(1) + 2 * sin(sqrt(2)) - sin(sqrt(0.5)) / 2 - 3 * sin(sqrt(3)), 420.968746},
        {"Schwefel 1.2", 1 + 1 + 0.25 + 6.25, 0},
        {"rosenbrock", 900 + 1225 + 9 + 756.25 + 0.25, 1},
        {"powell", 361 + 31.25 + 81 + 160, 0},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
        const SwtSwarmFunction *function = swt_swarm_function_named(cases[index].name);
        double best = cases[index].best;
        g_assert_cmpfloat_with_epsilon(function->value(x, 4), cases[index].value, 1e-9);
        g_assert_cmpfloat_with_epsilon(function->value((double[]){best, best, best, best}, 4), 0, 1e-9);
    }
}

static void test_gradients(void)
{
    enum { COUNT = 9 };
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (size_t round = 0; round < 20 * SWT_SWARM_FUNCTION_COUNT; round++) {
        const SwtSwarmFunction *function = &swt_swarm_functions[round % SWT_SWARM_FUNCTION_COUNT];
        double x[COUNT], slope[COUNT];
        for (size_t i = 0; i < COUNT; i++)
            x[i] = g_rand_double_range(random, -3, 3);
        function->gradient(x, COUNT, slope);
        for (size_t i = 0; i < COUNT; i++) {
            x[i] += 1e-6;
            double above = function->value(x, COUNT);
            x[i] -= 2e-6;
            g_assert_cmpfloat_with_epsilon((above - function->value(x, COUNT)) / 2e-6, slope[i], 1e-4);
            x[i] += 1e-6;
        }
    }
}

static void assert_follows_reference(const char *function, const char *settings, bool as_gpu,
                                     const char *changes)
{
    g_autofree char *all = g_strconcat("precision=fp64 seed=12345678901234 ", settings, NULL);
    g_auto(TestJob) job = test_job_open(&swt_swarm_workload, function, all, as_gpu);
    test_job_run(&job, changes);
    const SwtSwarmTask *task = swt_swarm_task(swt_runner_state(job.runner));
    const SwtSwarmResult *found = swt_swarm_fetch(swt_runner_state(job.runner));
    g_autofree double *position = g_new(double, task->dimensions);
    SwtSwarmResult expected = {.position = position};
    g_assert_true(swt_swarm_minimise(&(SwtSwarmReference){.task = task}, &expected));
    for (size_t i = 0; i < task->dimensions; i++)
        g_assert_cmpfloat_with_epsilon(found->position[i], position[i],
                                       1e-7 * (task->upper[i] - task->lower[i]));
    g_assert_cmpuint(found->evaluations, ==, expected.evaluations);
}

static void test_psso_follows_reference(void)
{
    assert_follows_reference("rastrigin", "dimensions=70 particles=13 generations=300", false, "GROUPS=4");
    assert_follows_reference("rastrigin", "dimensions=70 particles=1 generations=0", false, "");
    assert_follows_reference(
        "rosenbrock", "dimensions=3 particles=21 generations=20 probabilities=0.3,0.3,0.2,0.2 lower=-1,0,1",
        true, "VECTOR=2,GROUP_SIZE=32,GROUPS=2");
}

/* Each function's value and slope. Longer runs would come down to ties. */
static void test_gsoa_follows_reference(void)
{
    for (size_t number = 0; number < SWT_SWARM_FUNCTION_COUNT; number++) {
        g_auto(GStrv) names = g_strsplit(swt_swarm_functions[number].names, "|", 2);
        assert_follows_reference(names[0], "method=gsoa dimensions=18 particles=9 generations=15", false, "");
    }
}

/* The minimum is a corner, where every particle soon stalls and mutates. */
static void test_mutation_follows_reference(void)
{
    assert_follows_reference(
        "sphere", "method=gsoa dimensions=18 particles=9 generations=200 lower=1 upper=2", false, "");
}

static void assert_agree(const char *function, const char *settings, bool as_gpu, const char *first,
                         const char *second)
{
    g_auto(TestJob) one = test_job_open(&swt_swarm_workload, function, settings, as_gpu);
    g_auto(TestJob) other = test_job_open(&swt_swarm_workload, function, settings, true);
    test_job_run(&one, first);
    test_job_run(&other, second);
    const SwtSwarmResult *left = swt_swarm_fetch(swt_runner_state(one.runner));
    const SwtSwarmResult *right = swt_swarm_fetch(swt_runner_state(other.runner));
    size_t bytes = swt_swarm_task(swt_runner_state(one.runner))->dimensions * sizeof(double);
    g_assert_cmpmem(left->position, bytes, right->position, bytes);
    g_assert_cmpuint(left->evaluations, ==, right->evaluations);
}

/* Rows of one band, on which a processor agrees with a GPU too. */
static void test_configurations_agree(void)
{
    assert_agree("ackley", "dimensions=60 particles=19 generations=200", false,
                 "VECTOR=4,GROUP_SIZE=16,GROUPS=4", "VECTOR=1,GROUP_SIZE=64,GROUPS=2");
    assert_agree("ackley", "dimensions=14 particles=19 generations=200 method=gsoa", false,
                 "GROUPS=4,CHAINED=1", "VECTOR=1,GROUP_SIZE=64,GROUPS=2");
}

/* On a GPU, these rows are shared by four or eight bands, of which the last have less to do. */
static void test_bands(void)
{
    assert_agree("schwefel-1.2", "dimensions=203 particles=7 generations=30 method=gsoa", true,
                 "VECTOR=4,GROUP_SIZE=64,GROUPS=1", "VECTOR=1,GROUP_SIZE=128,GROUPS=2");
    assert_follows_reference("griewank", "dimensions=203 particles=7 generations=30", true,
                             "VECTOR=2,GROUP_SIZE=64,GROUPS=2");
}

static void test_verify_notices_no_result(void)
{
    g_auto(TestJob) job = test_job_open(&swt_swarm_workload, "ackley", "dimensions=70 generations=3", false);
    test_job_assert_reset_spoils(&job, &swt_swarm_workload);
}

static void test_defaults(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (int round = 0; round < 1000; round++) {
        SwtInputFeature items[] = {
            {"particles", floor(pow(1e7, g_rand_double(random)))},
            {"dimension_count", floor(pow(1e6, g_rand_double(random)))},
            {"value_bytes", g_rand_boolean(random) ? 4 : 8},
            {"function_number", round % 10},
            {"is_own_function", round % 10 == SWT_SWARM_FUNCTION_COUNT},
            {"is_gsoa", g_rand_boolean(random)},
            {"has_gradient", true},
            {"row_bands", 1 << round % 4},
        };
        g_autoptr(GArray) features = g_array_new(false, false, sizeof *items);
        test_defaults_are_valid(&swt_swarm_workload,
                                g_array_append_vals(features, items, G_N_ELEMENTS(items)));
    }
}

int main(int count, char **words)
{
    /* PoCL 7's default method miscompiles G-SOA's groups of many items. PoCL 3 lacks this one, and says so.
     */
    g_setenv("POCL_WORK_GROUP_METHOD", "cbs", false);
    test_init(&count, &words);
    test_add("/swarm/philox", test_philox);
    test_add("/swarm/values", test_values);
    test_add("/swarm/gradients", test_gradients);
    test_add("/swarm/psso-follows-reference", test_psso_follows_reference);
    test_add("/swarm/gsoa-follows-reference", test_gsoa_follows_reference);
    test_add("/swarm/mutation-follows-reference", test_mutation_follows_reference);
    test_add("/swarm/configurations-agree", test_configurations_agree);
    test_add("/swarm/bands", test_bands);
    test_add("/swarm/verify-notices-no-result", test_verify_notices_no_result);
    test_add("/swarm/defaults", test_defaults);
    return g_test_run();
}

/* swarmtune run swarm, as users call it. */
#include "tests/support/command.h"

#include <sqlite3.h>

/* The minimum is 3, at (1, 2). The function is undefined for negative x[0]. */
#define OBJECTIVE                                                \
    "real objective(__global const real *x, int dimensions) {\n" \
    "    real a = sqrt(x[0]) - 1, b = x[1] - dimensions;\n"      \
    "    return 3 + a * a + b * b;\n"                            \
    "}\n"

static void assert_found(const cJSON *json, double first, double second, double tolerance)
{
    g_assert_cmpfloat_with_epsilon(test_number(json, "position.0"), first, tolerance);
    g_assert_cmpfloat_with_epsilon(test_number(json, "position.1"), second, tolerance);
}

static void test_named_function(void)
{
    const char *command = "run swarm Rastrigin --dimensions 2 --json";
    const cJSON *json = test_run(0, "%s --verify", command)->json;
    assert_found(json, 0, 0, 1e-3);
    g_assert_cmpfloat(test_number(json, "value"), <, 1e-4);
    g_assert_cmpfloat(test_number(json, "evaluations"), ==, 256 * 1001);
    g_assert_cmpfloat(test_number(test_run(0, "%s", command)->json, "value"), ==, test_number(json, "value"));
    g_assert_cmpfloat(test_number(test_run(0, "%s --seed 1", command)->json, "value"), !=,
                      test_number(json, "value"));
    assert_found(test_run(0, "%s --method sso", command)->json, 0, 0, 1e-3);
    assert_found(test_run(0, "%s --method gsoa --serial", command)->json, 0, 0, 1e-6);
    assert_found(test_run(0, "%s --lower 0.6,-3 --upper 4,-3", command)->json, 0.995, -3, 1e-3);
}

static void test_own_function(void)
{
    test_write("plain.cl", "\xEF\xBB\xBF/* void gradient(...) is left out */\n#define turn 1\n" OBJECTIVE);
    const cJSON *json = test_run(0, "run swarm plain.cl --dimensions 2 --verify --json")->json;
    assert_found(json, 1, 2, 1e-2);
    g_assert_cmpfloat_with_epsilon(test_number(json, "value"), 3, 1e-5);

    const char *options =
        "--dimensions 2 --method gsoa --precision fp64 --particles 8 --generations 200 --verify --json";
    const cJSON *differenced = test_run(0, "run swarm plain.cl %s", options)->json;
    assert_found(differenced, 1, 2, 1e-6);
    test_write("sloped.cl",
               OBJECTIVE "void gradient(__global const real *x, int dimensions, __global real *slope) {\n"
                         "    slope[0] = 1 - rsqrt(x[0]), slope[1] = 2 * (x[1] - 2);\n}\n");
    const cJSON *sloped = test_run(0, "run swarm sloped.cl %s", options)->json;
    assert_found(sloped, 1, 2, 1e-6);
    g_assert_cmpfloat(test_number(sloped, "evaluations"), <, test_number(differenced, "evaluations"));

    test_assert_contains(test_run(1, "run swarm plain.cl --dimensions 2 --upper -1")->messages,
                         "no finite value");
    /* Values that single precision cannot hold give no answer, and are no wrong results. */
    test_assert_contains(
        test_run(1, "run swarm rosenbrock --dimensions 2 --lower 1e14 --upper 1e15 --verify")->messages,
        "no finite value");
}

static double refined_value(const char *function, const char *options)
{
    const char *small = "--method gsoa --precision fp64 --particles 8 --json";
    return test_number(test_run(0, "run swarm %s %s %s", function, small, options)->json, "value");
}

static void test_refines_valleys(void)
{
    g_assert_cmpfloat(refined_value("powell", "--dimensions 48"), <, 1e-8);
    g_assert_cmpfloat(refined_value("rosenbrock", "--dimensions 50 --serial"), <, 1e-12);
    g_assert_cmpfloat(refined_value("rosenbrock", "--dimensions 50 --serial --refinement 0"), >, 1);
    /* This swarm gathers in the valley of the local minimum, 3.99. */
    g_assert_cmpfloat(refined_value("rosenbrock", "--dimensions 50 --serial --seed 35"), <, 1e-12);
    /* The first variable ends at its bound, and the second at its square. */
    g_assert_cmpfloat_with_epsilon(
        refined_value("rosenbrock", "--dimensions 2 --upper 0.5 --serial --generations 3 --refinement 99"),
        0.25, 1e-12);
    test_write("valley.cl", "real objective(__global const real *x, int n) {\n"
                            "    real sum = 0;\n"
                            "    for (int i = 1; i < n; i++)\n"
                            "        sum += pown(x[i] - i, 2) + 1e4 * pown(x[i] - x[i - 1] - 1, 2);\n"
                            "    return sum;\n}\n");
    g_assert_cmpfloat(refined_value("valley.cl", "--dimensions 8 --generations 200"), <, 1e-12);
}

/* PoCL says when it is given a source. */
static void test_builds_once(void)
{
    test_write("plain.cl", OBJECTIVE);
    test_run(0, "run swarm plain.cl --dimensions 2");
    g_setenv("POCL_DEBUG", "llvm", true);
    g_assert_null(strstr(test_run(0, "run swarm plain.cl --dimensions 2")->messages, "all build options"));
    g_unsetenv("POCL_DEBUG");

    g_autofree char *header = g_canonicalize_filename("least.h", NULL);
    test_write("outer.cl",
               "#include \"%s\"\nreal objective(__global const real *x, int n) { return LEAST; }\n", header);
    for (int least = 1; least <= 2; least++) {
        test_write("least.h", "#define LEAST %d\n", least);
        g_assert_cmpfloat(test_number(test_run(0, "run swarm outer.cl --dimensions 1 --json")->json, "value"),
                          ==, least);
    }
}

static void test_bad_input(void)
{
    test_write("typo.cl", "real objective(__global const real *x, int n)\n{\n    return y[0];\n}\n");
    test_write("private.cl", "real objective(const real *x, int n) { return x[0]; }\n");
    test_write("other.cl", "real f(__global const real *x, int n) { return x[0]; }\n");
    static const char *const cases[][2] = {
        {"typo.cl --dimensions 2", "typo.cl:3"},
        {"private.cl --dimensions 2", "Define real objective(__global const real *x"},
        {"other.cl --dimensions 2", "other.cl: it must define real objective"},
        {"absent.cl --dimensions 2", "absent.cl: No such file"},
        {"typo.cl", "give the number of variables"},
        {"typo.cl --dimensions 2 --method sso", "takes no .cl file"},
        {"schwefel", "no function 'schwefel'; take sphere, hyper-ellipsoid"},
        {"powell --dimensions 3", "from 4 to"},
        {"sphere --method pso", "psso or gsoa or sso"},
        {"sphere --dimensions 3 --lower 1,2", "one for each of the 3 variables"},
        {"sphere --lower 6", "above the upper bound 5.12"},
        {"sphere --probabilities 0.3,0.6,0.8,1", "add up to 1"},
        {"sphere --dimensions 1000000 --particles 16000000", "largest buffer"},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++)
        test_assert_contains(test_run(2, "run swarm %s", cases[index][0])->messages, cases[index][1]);
}

static void test_uses_tuned_settings(void)
{
    test_write("plain.cl", OBJECTIVE);
    const cJSON *tuned =
        test_run(0, "tune swarm --input plain.cl --set dimensions=2 --set generations=20 --budget 2 --json")
            ->json;
    g_assert_cmpstr(test_text(tuned, "trials.1.status"), ==, "ok");
    const cJSON *json = test_run(0, "run swarm plain.cl --dimensions 2 --generations 20 --json")->json;
    g_assert_cmpstr(test_text(json, "source"), ==, "measured");
}

static void assert_source(const char *options, bool is_measured)
{
    const cJSON *json = test_run(0, "run swarm %s --dimensions 2 --generations 20 --json", options)->json;
    g_assert_cmpint(g_str_equal(test_text(json, "source"), "measured"), ==, is_measured);
}

static void test_results_need_the_defaults(void)
{
    const char *measure = "measure swarm --input rastrigin --set dimensions=2 --set generations=20";
    test_run(0, "%s --config VECTOR=4,GROUP_SIZE=4 --config VECTOR=8,GROUP_SIZE=4", measure);
    assert_source("rastrigin", false);
    test_run(0, "%s --config ''", measure);
    assert_source("rastrigin", true);
}

static void test_equal_jobs(void)
{
    const char *tune = "tune swarm --set dimensions=2 --set generations=20 --budget 1 --json";
    test_run(0, "%s --input Rastrigin --set lower=-.5 --set seed=0 --set method=PSSO", tune);
    assert_source("rastrigin --lower -0.50,-5e-1 --upper 5.12 --particles 256", true);
    assert_source("rastrigin --lower -0.4", false);
    assert_source("rastrigin --lower -0.5 --seed 1", false);
    g_assert_cmpfloat(test_number(test_run(0, "%s --set lower=-0.5", tune)->json, "measured"), ==, 0);
}

/* Stored results may have the key of their settings' spelling. */
static void test_results_keyed_by_spelling(void)
{
    const char *tune =
        "tune swarm --input rastrigin --set dimensions=2 --set generations=20 --budget 1 --json";
    test_run(0, "%s", tune);
    sqlite3 *database = NULL;
    g_assert_cmpint(sqlite3_open(g_getenv("SWARMTUNE_DB"), &database), ==, SQLITE_OK);
    g_assert_cmpint(sqlite3_exec(database,
                                 "UPDATE subjects SET input_key = 'a5f66578aa495d8067c9f505219a9994'", NULL,
                                 NULL, NULL),
                    ==, SQLITE_OK);
    sqlite3_close(database);
    assert_source("rastrigin", true);
    g_assert_cmpfloat(test_number(test_run(0, "%s", tune)->json, "measured"), ==, 0);
}

int main(int count, char **words)
{
    test_init(&count, &words);
    test_add("/swarm/command/named-function", test_named_function);
    test_add("/swarm/command/own-function", test_own_function);
    test_add("/swarm/command/refines-valleys", test_refines_valleys);
    test_add("/swarm/command/bad-input", test_bad_input);
    test_add("/swarm/command/uses-tuned-settings", test_uses_tuned_settings);
    test_add("/swarm/command/results-need-the-defaults", test_results_need_the_defaults);
    test_add("/swarm/command/equal-jobs", test_equal_jobs);
    test_add("/swarm/command/results-keyed-by-spelling", test_results_keyed_by_spelling);
    test_add("/swarm/command/builds-once", test_builds_once);
    return g_test_run();
}

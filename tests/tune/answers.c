/* What tuning and measuring answer, for problems and workloads, under objectives and limits. */
#include "tests/db/fixture.h"
#include "tests/tune/sample.h"

#include <glib/gstdio.h>

/* A series of 4^V terms that converges on x: each step is four times slower, and nearer. */
static const Sample series = {
    .body = "float y = 0; for (int k = 0; k < 64 << 2 * V; k++) y = 0.5f * (y + x); out[i] = y * (1 + 1e-2f "
            "/ (1 << 4 * V));",
    .values = "[3, 2, 1, 0]",
    .size = 4096,
};

static void test_the_answer(void)
{
    sample_write((Sample){
        .body = "float y = 0; for (int k = 0; k < (V == 2 ? 30 : 3000); k++) y = 0.5f * (y + x); out[i] = y;",
        .size = 4096});
    const cJSON *json = test_run(0, "tune p.json --json")->json;
    double time = test_number(json, "best.time_ms");
    g_assert_cmpint(test_number(json, "best.config.V"), ==, 2);
    g_assert_true(test_number(json, "best.interval_ms.0") <= time &&
                  time <= test_number(json, "best.interval_ms.1"));
    g_assert_cmpfloat(test_number(json, "best.speedup"), ==, test_number(json, "default_time_ms") / time);
    const char *text = test_run(0, "tune p.json")->output;
    test_assert_contains(text, "Best: V=2");
    test_assert_contains(text, ", the default.\n");
    test_assert_contains(text, "options = \"-DV=2\";\n  size_t global[] = {4096};\n  size_t local[] = {16};");

    /* The default is always a finalist. */
    fixture_assert_sql(NULL, "UPDATE trials SET time_ms = 1e-5 WHERE config = '{\"V\":0}'", "");
    test_assert_contains(test_run(0, "tune p.json")->output, "#2 looks better, but did not beat the winner");
}

/* The rows are ranked by an objective that keeps the slowest first, so their order is known. */
static void test_the_table(void)
{
    sample_write(
        (Sample){.prelude = "#if V == 0\n#error\n#endif",
                 .body = "float y = 0; for (int k = 0; k < (V == 7 ? 9000 : 30); k++) y = 0.5f * (y + x);"
                         "out[i] = y;",
                 .values = "[0, 1, 2, 3, 4, 5, 6, 7]",
                 .parameter = "{'Name': 'unused', 'Type': 'int', 'Values': [1, 2], 'Active': 'V == 0'}"});
    const char *text = test_run(0, "tune p.json --objective max:V")->output;
    test_assert_contains(text, "95% high  max:V  V\n#1 ");
    test_assert_contains(text,
                         "1  1\n\nThe baseline, whose results the others must match, is #6, as no default");
    test_assert_contains(text, "#2 is faster, but the objective is max:V.");
    sample_set_variable("COLUMNS", "36");
    text = test_run(0, "tune p.json --objective max:V")->output;
    g_assert_true(
        g_regex_match_simple("\n\n( +#1 +#2.*\ntime ms.*\n)((.{0,36})\n)+The baseline", text, 0, 0));
    g_assert_true(g_regex_match_simple("\nV +7 +6", text, 0, 0));
}

static void test_examples(void)
{
    static const char *const names[] = {"matmul", "reduction", "stencil2d", "transpose"};
    for (size_t index = 0; index < G_N_ELEMENTS(names); index++) {
        g_autofree char *path = g_strdup_printf("examples/%s/%s.json", names[index], names[index]);
        sample_assert_statuses(test_run(0, "tune '%s' --budget 4 --json", test_source_path(path)),
                               "ok ok ok ok");
    }
}

static void test_a_problem_without_parameters(void)
{
    test_write("k.cl", "__kernel void k(__global int *out) { out[get_global_id(0)] = 1; }");
    g_autofree char *json = g_strdup(
        "{'ConfigurationSpace': {'TuningParameters': []}, 'KernelSpecification': {'Language': 'OpenCL', "
        "'KernelName': 'k', 'KernelFile': 'k.cl', 'GlobalSize': {'X': '8'}, 'LocalSize': {'X': '8'}, "
        "'Arguments': [{'Type': 'int32', 'MemoryType': 'Vector', 'Size': 8}]}}");
    test_write("p.json", "%s", g_strdelimit(json, "'", '"'));
    sample_assert_statuses(test_run(0, "tune p.json --json"), "ok");
}

static void test_measure(void)
{
    sample_write((Sample){.body = "out[i] = V == 2 ? 0 : x;", .condition = "V != 3"});
    const TestResult *result =
        test_run(0, "measure p.json --config V=2 --config V=1 --config V=1 --rounds 3 --json");
    sample_assert_statuses(result, "wrong_result ok ok");
    g_assert_cmpint(test_number(result->json, "trials.0.config.V"), ==, 2);
    test_run(1, "measure p.json --config V=2");
    test_assert_contains(test_run(2, "measure p.json --config V=3")->messages, "V != 3");
    test_assert_contains(test_run(2, "measure p.json --config W=1")->messages, "'W'");
}

static void test_devices_and_sizes(void)
{
    sample_set_variable("POCL_DEVICES", "basic pthread");
    const cJSON *devices = test_run(0, "devices --json")->json;
    g_assert_cmpint(test_number(devices, "devices.1.index"), ==, 1);
    sample_write((Sample){.values = "[0]"});
    const cJSON *json = sample_tune("--device all --size 64 --size 128")->json;
    g_assert_cmpstr(test_text(json, "runs.1.input"), ==, "128");
    g_assert_cmpstr(test_text(json, "runs.2.device"), ==, test_text(devices, "devices.1.name"));
    g_assert_cmpint(cJSON_GetArraySize(test_item(test_run(0, "best --json")->json, "best")), ==, 4);
    sample_set_variable("OCL_ICD_VENDORS", "/nonexistent");
    test_assert_contains(test_run(1, "tune p.json")->messages, "pocl-opencl-icd");
}

static void test_flags(void)
{
    sample_write((Sample){.body = "#ifdef __FAST_RELAXED_MATH__\nout[i] = 0;\n#else\nout[i] = x;\n#endif",
                          .values = "[0]"});
    sample_assert_statuses(sample_tune(""), "ok");
    const TestResult *result = sample_tune("--flags fast");
    sample_assert_statuses(result, "ok ok ok ok ok ok wrong_result wrong_result");
    g_assert_cmpstr(test_text(result->json, "trials.6.config.cl_math"), ==, "-cl-fast-relaxed-math");
    g_assert_cmpint(test_number(result->json, "reused"), ==, 1);
}

static void test_fastest_within_an_error(void)
{
    sample_write(series);
    g_assert_cmpint(test_number(sample_tune("")->json, "best.config.V"), ==, 2);
    g_assert_cmpint(test_number(sample_tune("--limit 'error < 1e-3'")->json, "best.config.V"), ==, 1);
    const TestResult *strict = sample_tune("--limit 'error < 1e-9'");
    g_assert_cmpint(test_number(strict->json, "best.config.V"), ==, 3);
    g_assert_true(cJSON_IsFalse(test_item(strict->json, "trials.1.within_limits")));
    test_assert_contains(test_run(1, "tune p.json --limit 'V > 9'")->messages, "keeps the limits");
}

static void test_front(void)
{
    sample_write(series);
    const cJSON *json = sample_tune("--objective time,error --tolerance 1e-3")->json;
    g_assert_cmpint(cJSON_GetArraySize(test_item(json, "front")), ==, 3);
    g_assert_cmpint(test_number(json, "front.0.config.V"), ==, 1);
    g_assert_cmpfloat(test_number(json, "front.2.objectives.error"), ==, 0);
    g_assert_cmpint(cJSON_GetArraySize(test_item(test_run(0, "show 1 --json")->json, "front")), ==, 3);
}

static void test_failures_never_lead_a_maximum(void)
{
    sample_write((Sample){.prelude = "#if V % 2\n#error odd\n#endif"});
    const TestResult *result = sample_tune("--objective 'max:V + 0 / time,max(local_memory, 0),build_time'");
    sample_assert_statuses(result, "ok build_failed ok build_failed");
    g_assert_cmpint(test_number(result->json, "best.config.V"), ==, 2);
    g_assert_cmpfloat(test_number(result->json, "best.objectives.build_time"), >, 0);
}

static gpointer burn_fifty_watts(gpointer stop)
{
    while (!g_atomic_int_get((int *)stop)) {
        g_autofree char *count =
            g_strdup_printf("%" G_GINT64_FORMAT "\n", 50 * g_get_monotonic_time() % 10000000);
        g_file_set_contents_full("rapl/intel-rapl:0/energy_uj", count, -1, G_FILE_SET_CONTENTS_CONSISTENT,
                                 0600, NULL);
        g_usleep(2000);
    }
    return NULL;
}

static void test_energy(void)
{
    sample_write((Sample){.values = "[0]"});
    sample_set_variable("SWARMTUNE_POWERCAP", "rapl");
    test_assert_contains(test_run(2, "tune p.json --objective energy")->messages, "RAPL");
    test_write("rapl/intel-rapl:0/name", "package-0\n");
    test_write("rapl/intel-rapl:0/energy_uj", "0\n");
    test_write("rapl/intel-rapl:0/max_energy_range_uj", "10000000\n");
    int stop = 0;
    GThread *counter = g_thread_new("counter", burn_fifty_watts, &stop);
    const cJSON *json = sample_tune("--objective energy")->json;
    g_atomic_int_set(&stop, 1);
    g_thread_join(counter);
    g_assert_cmpfloat(test_number(json, "best.energy_j"), >, 0);
    g_assert_cmpfloat(test_number(json, "best.objectives.energy"), ==, test_number(json, "best.energy_j"));
}

static void test_priors_lead_the_search(void)
{
    sample_write((Sample){.values = "[0] + list(range(1, 400))"});
    g_autoptr(GString) table = g_string_new("V,time_ms\n");
    for (int value = 0; value < 400; value++)
        g_string_append_printf(table, "%d,%d\n", value, 1 + abs(value - 321));
    test_write("other.csv", "%s", table->str);
    g_assert_cmpint(test_number(test_run(0, "tune p.json --budget 2 --prior other.csv --json")->json,
                                "trials.1.config.V"),
                    ==, 321);
    test_run(0, "import other.csv --problem p --device elsewhere --db imported.db");
    g_assert_cmpint(
        test_number(test_run(0, "tune p.json --budget 2 --db imported.db --json")->json, "trials.1.config.V"),
        ==, 321);
}

static void test_the_example_workload(void)
{
    const char *library = g_test_get_filename(G_TEST_BUILT, "tests/tune/normalise.so", NULL);
    sample_mock("gpu");
    sample_set_variable("MOCK_LOG", "built.txt");
    const cJSON *json =
        test_run(0, "tune '%s' --set length=1001 --strategy exhaustive --workers 2 --json", library)->json;
    g_assert_cmpint(test_number(json, "measured"), ==, 18);
    g_assert_cmpstr(test_text(json, "input"), ==, "length=1001");
    g_assert_cmpstr(test_text(json, "trials.17.status"), ==, "ok");
    g_assert_cmpint(sample_count_built("__kernel"), ==, 3 + 3);
    test_assert_contains(test_run(2, "tune '%s' --set width=3", library)->messages, "length");
}

static void test_a_faulty_workload(void)
{
    const char *library = g_test_get_filename(G_TEST_BUILT, "tests/tune/faulty.so", NULL);
    const TestResult *result = test_run(0, "tune '%s' --strategy exhaustive --timeout 1 --json", library);
    sample_assert_statuses(result,
                           "ok build_failed wrong_result wrong_result crashed timed_out over_limit ok");
    test_assert_contains(test_text(result->json, "trials.3.reason"), "outside a buffer of 256 bytes");
    test_assert_contains(test_run(2, "tune '%s' --input a.txt", library)->messages, "a.txt: line 1");
    test_assert_contains(test_run(2, "tune missing.so")->messages, "missing.so");
}

static void test_run_uses_what_tune_stored(void)
{
    test_write("baskets.dat", "1 2 3\n1 2\n2 3\n1 2 3\n");
    g_assert_cmpstr(test_text(test_run(0, "run apriori baskets.dat --min-support 2 --json")->json, "source"),
                    ==, "default");
    const cJSON *tuned =
        test_run(0, "tune apriori --input baskets.dat --set min-support=2 --budget 3 --json")->json;
    const cJSON *ran = test_run(0, "run apriori baskets.dat --min-support 2 --json")->json;
    g_assert_cmpstr(test_text(ran, "source"), ==, "measured");
    g_assert_true(cJSON_Compare(test_item(ran, "config"), test_item(tuned, "best.config"), true));
}

int main(int count, char **words)
{
    test_init(&count, &words);
    test_add("/answers/answer", test_the_answer);
    test_add("/answers/table", test_the_table);
    test_add("/answers/examples", test_examples);
    test_add("/answers/no-parameters", test_a_problem_without_parameters);
    test_add("/answers/measure", test_measure);
    test_add("/answers/devices-and-sizes", test_devices_and_sizes);
    test_add("/answers/flags", test_flags);
    test_add("/objectives/error-limit", test_fastest_within_an_error);
    test_add("/objectives/front", test_front);
    test_add("/objectives/maximum", test_failures_never_lead_a_maximum);
    test_add("/objectives/energy", test_energy);
    test_add("/answers/priors", test_priors_lead_the_search);
    test_add("/workloads/example", test_the_example_workload);
    test_add("/workloads/faulty", test_a_faulty_workload);
    test_add("/workloads/run", test_run_uses_what_tune_stored);
    return g_test_run();
}

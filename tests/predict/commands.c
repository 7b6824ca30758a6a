/* `predict`, `train` and `sweep`, and how `tune` and `run` use predictions. */
#include "tests/predict/stored.h"
#include "tests/tune/sample.h"

/* Its last elements are only written when V divides the size. */
static const Sample WHOLE_TILES = {
    .body = "out[i] = i < n / V * V ? x : 0;", .values = "[1, 8]", .group = "1", .size = 64};

static const cJSON *predict(const char *arguments, const char *source)
{
    const cJSON *json = test_run(0, "predict %s --json", arguments)->json;
    g_assert_cmpstr(test_text(json, "source"), ==, source);
    return json;
}

static void tune_widths(const char *device_name)
{
    SwtDeviceInfo device = {.max_group_size = 256};
    g_strlcpy(device.name, device_name ?: test_text(test_run(0, "devices --json")->json, "devices.0.name"),
              sizeof device.name);
    stored_write_problem("True");
    for (unsigned width = 64; width <= 4096; width *= 4)
        stored_tune(&device, width, 64, 0);
}

static void test_without_results(void)
{
    stored_write_problem("GROUP == 32 or ProblemSize[1] > 1");
    g_assert_cmpfloat(test_number(predict("s.json", "default"), "config.GROUP"), ==, 16);
    g_assert_cmpfloat(test_number(predict("s.json --size 64x1", "default"), "config.GROUP"), ==, 32);
    test_run(1, "train");
    g_assert_false(g_file_test(g_getenv("SWARMTUNE_DB"), G_FILE_TEST_EXISTS));
    stored_write_problem("False");
    test_run(1, "predict s.json");
    test_run(2, "predict");
}

static void test_new_sizes(void)
{
    tune_widths(NULL);
    const cJSON *near = predict("s.json --size 1104x64", "predicted"),
                *far = predict("s.json --size 1048576x64", "predicted");
    g_assert_cmpfloat(test_number(near, "config.TILE"), ==, stored_best_tile(1104));
    g_assert_cmpstr(test_text(near, "nearest.input"), ==, "1024x64");
    g_assert_cmpint(cJSON_GetArraySize(test_item(near, "alternatives")), ==, 2);
    g_assert_true(cJSON_IsFalse(test_item(near, "verified")) && cJSON_IsFalse(test_item(near, "far")) &&
                  cJSON_IsTrue(test_item(far, "far")));
    g_assert_cmpfloat(test_number(far, "confidence"), <, test_number(near, "confidence"));
    g_assert_cmpfloat(test_number(predict("s.json --size 1102x64", "predicted"), "config.TILE"), ==, 2);
    g_assert_cmpfloat(test_number(test_run(0, "train s.json --json")->json, "models.0.inputs"), ==, 4);
    test_run(1, "train other");
    test_write("s.h", "#define FACTOR 3\n");
    predict("s.json --size 1104x64", "default");
}

static void test_other_device(void)
{
    tune_widths("elsewhere");
    const cJSON *json = predict("s.json --size 1024x64", "predicted");
    g_assert_cmpstr(test_text(json, "nearest.device"), ==, "elsewhere");
    g_assert_true(cJSON_IsTrue(test_item(json, "far")));
}

static void test_checking(void)
{
    sample_write(WHOLE_TILES);
    sample_tune("");
    g_assert_true(cJSON_IsTrue(test_item(predict("p.json", "measured"), "verified")));
    predict("p.json --size 61", "default");
    const cJSON *checked = predict("p.json --size 61 --check 2", "measured");
    g_assert_cmpfloat(test_number(checked, "config.V"), ==, 1);
    g_assert_cmpint(cJSON_GetArraySize(test_item(checked, "trials")), ==, 2);
    const cJSON *later = test_run(0, "predict p.json --size 63 --json")->json;
    g_assert_true(test_number(later, "config.V") == 1 && !test_item(later, "alternatives")->child);
}

static void test_tuning_starts_from_prediction(void)
{
    sample_write((Sample){.values = "[0, 1, 2, 3, 4, 5]"});
    test_run(0, "measure p.json --config V=4 --config V=5 --rounds 3");
    const cJSON *expected = test_item(predict("p.json --size 512", "predicted"), "config");
    g_assert_true(cJSON_Compare(
        test_item(test_run(0, "tune p.json --size 512 --budget 2 --json")->json, "trials.1.config"), expected,
        true));
    g_assert_cmpfloat(test_number(test_run(0, "tune p.json --size 512 --budget 2 --json")->json, "measured"),
                      ==, 0);
}

/* The first V is far faster, under any flags. */
static void test_alternatives_differ_in_more_than_flags(void)
{
    sample_write(
        (Sample){.body = "float y = x; for (int j = 0; j < V; j++) y = sin(y); out[i] = y > 1e9f ? y : x;",
                 .values = "[0, 200]",
                 .group = "1"});
    test_run(0, "tune p.json --flags fast --strategy exhaustive");
    const cJSON *json = predict("p.json --flags fast --size 512", "predicted");
    g_assert_cmpfloat(test_number(json, "config.V"), !=, test_number(json, "alternatives.0.V"));
    g_assert_cmpint(cJSON_GetArraySize(test_item(json, "alternatives")), ==, 2);
}

static void test_sweep(void)
{
    sample_write((Sample){.values = "[0]"});
    const cJSON *first = test_run(0, "sweep p.json --from 64 --to 1024 --count 3 --json")->json;
    g_assert_cmpstr(test_text(first, "runs.0.input"), ==, "64");
    g_assert_cmpstr(test_text(first, "runs.1.input"), ==, "1024");
    g_assert_cmpstr(test_text(first, "runs.2.input"), ==, "256");
    const cJSON *second = test_run(0, "sweep p.json --from 64 --to 256 --json")->json;
    g_assert_cmpint(cJSON_GetArraySize(test_item(second, "runs")), ==, 2);
    test_run(2, "sweep p.json --from 64 --to 64x64");
}

static void test_workload(void)
{
    test_write("a.dat", "1 2 3\n1 2\n2 3\n1 2 3\n");
    test_write("b.dat", "1 2 3\n1 2\n2 3\n1 3\n1 2 3\n");
    test_run(0, "tune apriori --input a.dat --set min-support=2 --budget 2");
    g_assert_cmpstr(test_text(test_run(0, "run apriori a.dat --min-support 2 --json")->json, "source"), ==,
                    "measured");
    const cJSON *ran = test_run(0, "run apriori b.dat --min-support 2 --verify --json")->json;
    g_assert_cmpstr(test_text(ran, "source"), ==, "predicted");
    g_assert_true(cJSON_Compare(
        test_item(ran, "config"),
        test_item(predict("apriori --input b.dat --set min-support=2", "predicted"), "config"), true));
}

/* What did well was the defaults, not the values that they had for the tuned input. */
static void test_workload_keeps_its_defaults(void)
{
    test_run(0, "tune swarm --input sphere --set dimensions=2 --set generations=2 --budget 1");
    const char *large = "swarm --input sphere --set dimensions=300 --set generations=2";
    g_autofree char *untuned = g_strconcat(large, " --db none.db", NULL);
    g_assert_true(cJSON_Compare(test_item(predict(large, "predicted"), "config"),
                                test_item(predict(untuned, "default"), "config"), true));
}

int main(int count, char **words)
{
    test_init(&count, &words);
    test_add("/predict/without-results", test_without_results);
    test_add("/predict/new-sizes", test_new_sizes);
    test_add("/predict/other-device", test_other_device);
    test_add("/predict/checking", test_checking);
    test_add("/predict/tuning-starts-from-prediction", test_tuning_starts_from_prediction);
    test_add("/predict/alternatives-differ-in-more-than-flags", test_alternatives_differ_in_more_than_flags);
    test_add("/predict/sweep", test_sweep);
    test_add("/predict/workload", test_workload);
    test_add("/predict/workload-keeps-its-defaults", test_workload_keeps_its_defaults);
    return g_test_run();
}

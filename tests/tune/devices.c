/* Several devices of one machine at once. */
#include "tests/tune/sample.h"

static void test_identical_devices_share_a_search(void)
{
    sample_set_variable("POCL_DEVICES", "pthread pthread");
    sample_set_variable("MOCK_WATCH", "1");
    sample_mock("none");
    sample_write((Sample){.body = "out[i] = V == 3 ? 0 : x;", .values = "[0, 1, 2, 3, 4, 5]"});
    const TestResult *result = sample_tune("--device all --device 1");
    sample_assert_statuses(result, "ok ok ok wrong_result ok ok");
    g_assert_cmpint(test_number(result->json, "device_count"), ==, 2);
    test_assert_contains(test_text(result->json, "finals_site"), "device ");
    sample_assert_undisturbed();
    g_assert_cmpint(test_number(sample_tune("--device 1")->json, "reused"), ==, 6);
    test_assert_contains(test_run(0, "tune p.json --strategy exhaustive --device 0 --device 1")->output,
                         "on 2 x ");
}

/* Every configuration gives another output, so each device's own first one would pass there. */
static void test_one_baseline_for_all(void)
{
    sample_set_variable("POCL_DEVICES", "pthread pthread");
    sample_write((Sample){.body = "#if V == 0\n#error no\n#endif\nout[i] = x + V;"});
    sample_assert_statuses(sample_tune("--device all --workers 1"),
                           "build_failed ok wrong_result wrong_result");
}

static void test_unlike_devices_take_turns(void)
{
    sample_set_variable("POCL_DEVICES", "pthread basic");
    sample_set_variable("MOCK_WATCH", "1");
    sample_mock("basic_gpu");
    sample_write((Sample){0});
    const cJSON *json = sample_tune("--device all")->json;
    sample_assert_undisturbed();
    g_assert_cmpstr(test_text(json, "runs.0.device"), !=, test_text(json, "runs.1.device"));
    g_assert_cmpint(test_number(json, "runs.0.measured") + test_number(json, "runs.1.measured"), ==, 8);
    const cJSON *overlap =
        test_run(0, "sql --json 'SELECT max(started_at) < min(ended_at) AS at_once FROM runs'")->json;
    g_assert_cmpint(test_number(overlap, "rows.0.at_once"), ==, 1);
}

int main(int count, char **words)
{
    test_init(&count, &words);
    test_add("/devices/identical", test_identical_devices_share_a_search);
    test_add("/devices/one-baseline", test_one_baseline_for_all);
    test_add("/devices/unlike", test_unlike_devices_take_turns);
    return g_test_run();
}

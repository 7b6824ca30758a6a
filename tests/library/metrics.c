/* Named metrics in problem files, and the best for each value of a parameter. */
#include "tests/tune/sample.h"

#define OPTIONS "--flags none --workers 1"

static void write_problem(const char *metrics)
{
    sample_write((Sample){.values = "[1, 2]", .parameter = "{'Name': 'W', 'Values': [16, 8]}", .group = "W"});
    g_autofree char *text = NULL, *list = g_strdelimit(g_strdup(metrics), "'", '"');
    g_assert_true(g_file_get_contents("p.json", &text, NULL, NULL));
    test_write("p.json", "{\"Metrics\": [%s], %s", list, text + 1);
}

static void test_stores_and_shows(void)
{
    write_problem("{'Name': 'GB/s', 'Expression': '8e-6 * ProblemSize[0] / time'}");
    const cJSON *tuned = sample_tune(OPTIONS " --size 512")->json;
    g_assert_cmpfloat_with_epsilon(
        test_number(tuned, "best.metrics.GB/s") * test_number(tuned, "best.time_ms"), 8e-6 * 512, 1e-12);

    /* Stored trials gain a new metric. */
    write_problem("{'Name': 'groups', 'Expression': 'ProblemSize[0] / W'},"
                  "{'Name': 'work/run', 'Expression': 'groups * V', 'Better': 'Higher'}");
    const TestResult *again = test_run(0, "tune p.json --strategy exhaustive --size 512 --objective work/run "
                                          "--limit 'work/run < 100' " OPTIONS);
    test_assert_contains(again->output, "0 measured and 4 reused");
    test_assert_contains(again->output, "max:work/run  groups");
    g_assert_cmpfloat(test_number(test_run(0, "best --json")->json, "best.0.metrics.work/run"), ==, 64);
    test_assert_contains(test_run(0, "best")->output, "64 work/run");
    test_assert_contains(test_run(0, "show")->output, "128 work/run");
    g_assert_cmpfloat(
        test_number(
            test_run(0, "sql --json \"SELECT max(json_extract(metrics, '$.groups')) AS most FROM results\"")
                ->json,
            "rows.0.most"),
        ==, 64);
    test_run(0, "report -o page.html");
    g_autofree char *page = NULL;
    g_assert_true(g_file_get_contents("page.html", &page, NULL, NULL));
    test_assert_contains(page, "{\"name\":\"work/run\",\"values\":[");

    const cJSON *winners = test_item(test_run(0, "best p.json --size 512 --per V --json")->json, "best");
    g_assert_cmpint(cJSON_GetArraySize(winners), ==, 2);
    g_assert_true(test_number(winners, "0.config.V") == 1 && test_number(winners, "0.config.W") == 8);
    g_assert_true(test_number(winners, "1.config.V") == 2 && test_number(winners, "1.config.W") == 16);
    winners = test_item(test_run(0, "best --per W --json")->json, "best");
    g_assert_true(test_number(winners, "0.config.W") == 8 && test_number(winners, "0.config.V") == 1);
    test_assert_contains(test_run(2, "best --per X")->messages, "no result has a parameter 'X'");
}

static void test_names_faults(void)
{
    static const char *const cases[][2] = {
        {"{'Name': 'a', 'Expression': 'tim'}", "Metrics[0].Expression: column 1"},
        {"{'Name': 'a', 'Expression': 'a'}", "Metrics[0].Expression"},
        {"{'Name': 'a'}, {'Name': 'a'}", "Metrics[1].Name: the name 'a' is taken"},
        {"{'Name': 'time'}", "is taken"},
        {"{'Name': 'a, b'}", "needs a name without"},
        {"{'Name': 'a', 'Expression': 'ProblemSize / time'}", "Metrics[0].Expression"},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
        write_problem(cases[index][0]);
        test_assert_contains(test_run(2, "space p.json")->messages, cases[index][1]);
    }
}

int main(int count, char **words)
{
    test_init(&count, &words);
    test_add("/metrics/stores-and-shows", test_stores_and_shows);
    test_add("/metrics/names-faults", test_names_faults);
    return g_test_run();
}

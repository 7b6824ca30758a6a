/* Campaign files. */
#include "tests/tune/sample.h"

/* From JSON with single quotes. It lies in another folder than the problem. */
static void write_campaign(const char *text)
{
    g_autofree char *json = g_strdelimit(g_strdup(text), "'", '"');
    test_write("plans/c.json", "%s", json);
}

static void test_runs_and_skips(void)
{
    sample_write((Sample){.values = "[0, 1, 2]"});
    write_campaign("{'Budget': 1, 'devices': [0], 'build_timeout': 99.5, 'problems': ['../p.json',"
                   "{'problem': '../p.json', 'sizes': [64, '256'], 'budget': 2, 'cold-cache': false}]}");
    test_run(0, "campaign plans/c.json --check");
    g_assert_false(g_file_test("results.db", G_FILE_TEST_EXISTS));
    const cJSON *json = test_run(0, "campaign plans/c.json --json")->json;
    g_assert_cmpint(test_number(json, "problems.0.measured"), ==, 1);
    g_assert_cmpstr(test_text(json, "problems.1.runs.0.input"), ==, "64");
    g_assert_cmpint(test_number(json, "problems.1.runs.0.measured"), ==, 2);
    g_assert_cmpint(test_number(json, "problems.1.runs.1.reused"), ==, 1);
    json = test_run(0, "campaign plans/c.json --json --device all")->json;
    g_assert_cmpint(test_number(json, "problems.0.measured") +
                        test_number(json, "problems.1.runs.0.measured") +
                        test_number(json, "problems.1.runs.1.measured"),
                    ==, 0);
}

static void test_time_is_spent_once(void)
{
    sample_write((Sample){.body = "out[i] = x + 0 * V;", .values = "[0] + list(range(1, 1000))"});
    test_run(0, "tune p.json --budget 1");
    write_campaign("{'problems': [{'problem': '../p.json', 'time': 0.5}]}");
    g_assert_cmpstr(test_text(test_run(0, "campaign plans/c.json --json")->json, "problems.0.ending"), ==,
                    "time");
    const cJSON *again = test_run(0, "campaign plans/c.json --json")->json;
    g_assert_cmpint(test_number(again, "problems.0.measured"), ==, 0);
    g_assert_cmpstr(test_text(again, "problems.0.ending"), ==, "time");
}

static void test_a_failure_stops_no_other(void)
{
    sample_write((Sample){.values = "[0]"});
    test_write("plans/empty.mtx", "not a matrix");
    write_campaign("{'problems': [{'problem': 'spgemm', 'input': 'empty.mtx'}, '../p.json']}");
    const cJSON *json = test_run(2, "campaign plans/c.json --json")->json;
    test_assert_contains(test_text(json, "problems.0.error"), "plans/empty.mtx");
    g_assert_cmpint(test_number(json, "problems.1.measured"), ==, 1);
}

static void test_bad_files_cost_no_time(void)
{
    static const char *const cases[][2] = {
        {"[]", "a campaign needs a list under the key 'problems'"},
        {"{'problems': ['../p.json', 3]}", "problems[1]: a problem's name is expected"},
        {"{'problems': ['../p.json', 'absent.json']}", "problems[1]: plans/absent.json"},
        {"{'problems': ['../p.json'], 'budgit': 3}", "budgit: unknown key; did you mean 'budget'?"},
        {"{'problems': ['../p.json'], 'db': 'other.db'}", "db: unknown key"},
        {"{'problems': ['../p.json'], 'budget': [1, 2]}", "budget: a text or a number is expected"},
        {"{'problems': ['../p.json'], 'cold_cache': 'yes'}", "true or false is expected"},
        {"{'problems': ['../p.json'], 'size': 1, 'sizes': [2]}", "sizes: the option is given twice"},
        {"{'problems': [{'problem': '../p.json', 'size': [64, 64]}]}", "problems[0].size: write one size as"},
        {"{'problems': ['../p.json', {'problem': '../p.json', 'budget': 0}]}", "problems[1]: --budget takes"},
        {"{'problems': ['../p.json', {'problem': '../p.json', 'device': 'abacus'}]}", "no device 'abacus'"},
        {"{'problems': [{'problem': 'spgemm', 'inputs': ['a.mtx']}]}",
         "inputs: there is no file plans/a.mtx"},
    };
    sample_write((Sample){0});
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
        write_campaign(cases[index][0]);
        const char *messages = test_run(2, "campaign plans/c.json")->messages;
        test_assert_contains(messages, "plans/c.json: ");
        test_assert_contains(messages, cases[index][1]);
    }
    g_assert_false(g_file_test("results.db", G_FILE_TEST_EXISTS));
}

int main(int count, char **words)
{
    test_init(&count, &words);
    test_add("/campaigns/runs-and-skips", test_runs_and_skips);
    test_add("/campaigns/time", test_time_is_spent_once);
    test_add("/campaigns/failure", test_a_failure_stops_no_other);
    test_add("/campaigns/bad-files", test_bad_files_cost_no_time);
    return g_test_run();
}

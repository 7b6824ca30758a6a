/* show and compare. */
#include "tests/db/fixture.h"

static void test_show(void)
{
    g_autoptr(SwtDatabase) database = fixture_open();
    SwtRunStart start = fixture_start;
    start.objectives = "[\"time\",\"error\"]";
    gint64 run = swt_database_start_run(database, &fixture_subject, &start, NULL);
    const double times[] = {4, FAILS, 1, 2, FAILS};
    for (int index = 0; index < 5; index++)
        fixture_trial(database, run, index + 1, SWT_STAGE_SEARCH, times[index]);
    fixture_trial(database, run, 3, SWT_STAGE_FINALIST, 5);
    SwtFrontPoint front[] = {{"{\"V\":1}", (double[]){4, 0}}, {"{\"V\":4}", (double[]){2, 0.125}}};
    g_assert_true(swt_database_end_run(database, run, &(SwtRunEnd){"budget", NULL, front, 2, 2}, NULL));

    /* With many more trials of the subject, the run is read by its own steps. */
    for (int pass = 0; pass < 2; pass++) {
        const cJSON *json = test_run(0, "show 1 --json")->json;
        g_assert_cmpint(cJSON_GetArraySize(test_item(json, "top")), ==, 3);
        g_assert_cmpfloat(test_number(json, "top.0.config.V"), ==, 4);
        g_assert_cmpfloat(test_number(json, "top.2.time_ms"), ==, 5);
        g_assert_cmpfloat(test_number(json, "failures.0.count"), ==, 2);
        g_assert_cmpfloat(test_number(json, "front.0.objectives.1"), ==, 0.125);
        gint64 later = fixture_run(database, &fixture_subject);
        for (int value = 0; pass == 0 && value < 70; value++)
            fixture_trial(database, later, value, SWT_STAGE_SEARCH, value % 2 ? 0.5 : FAILS);
    }
    const char *text = test_run(0, "show 1")->output;
    test_assert_contains(text, "2 x build_failed (build): no such type");
    test_assert_contains(text, "| line 3: no such type\n");
    test_assert_contains(text, "0.125  V=4");
    g_assert_null(strchr(text, '\033'));
    g_assert_cmpfloat(test_number(test_run(0, "show 1 --where V=1 --json")->json, "top.0.time_ms"), ==, 4);
    test_run(1, "show 9");
    test_run(2, "show first");
}

/* log(time) = 2 A + B: A explains four fifths of the variance, B a fifth, and C nothing. */
static void test_effects(void)
{
    g_autoptr(GString) table = g_string_new("C,A,B,time_ms\n");
    for (int row = 0; row < 20000; row++) {
        int a = row % 2, b = row / 2 % 2;
        g_string_append_printf(table, "%d,%d,%s,%.9f\n", row / 4, a, b ? "x" : "y", exp(2 * a + b));
    }
    test_write("table.csv", "%s", table->str);
    test_run(0, "import table.csv");
    for (int in_full = 0; in_full < 2; in_full++) {
        const cJSON *json = test_run(0, "show --json %s", in_full ? "--full" : "")->json;
        g_assert_cmpfloat(test_number(json, "effects_from"), ==, in_full ? 20000 : 5000);
        g_assert_cmpstr(test_text(json, "effects.0.name"), ==, "A");
        g_assert_cmpfloat_with_epsilon(test_number(json, "effects.0.importance"), 0.8, 0.02);
        g_assert_cmpfloat_with_epsilon(test_number(json, "effects.1.importance"), 0.2, 0.02);
        const cJSON *third = test_item(json, "effects.2.importance");
        g_assert_true(in_full ? third->valuedouble < 0.02 : cJSON_IsNull(third));
        g_assert_cmpstr(test_text(json, "effects.1.best_value"), ==, "y");
        g_assert_cmpfloat(test_number(json, "effects.0.values.0.best_ms"), ==, 1);
    }
}

static const char *verdict(const char *arguments)
{
    return test_text(test_run(0, "compare %s --json", arguments)->json, "comparisons.0.verdict");
}

static void test_compare_runs(void)
{
    FIXTURE_SEARCH(&fixture_subject, 1, 4);
    FIXTURE_SEARCH(&fixture_subject, 1.02, 4);
    FIXTURE_SEARCH(&fixture_subject, 2, 32);
    FIXTURE_SEARCH(&fixture_subject, 1, FAILS);
    g_assert_cmpstr(verdict("1 2"), ==, "same");
    g_assert_cmpstr(verdict("1 2 --threshold 1"), ==, "regression");
    g_assert_cmpstr(verdict("3 1"), ==, "improvement");
    g_assert_cmpstr(verdict("1 last"), ==, "regression");
    const cJSON *row = test_item(test_run(1, "compare 1 3 --check --json")->json, "comparisons.0");
    g_assert_cmpfloat(test_number(row, "ratio"), ==, 2);
    g_assert_cmpfloat_with_epsilon(test_number(row, "shared_ratio"), 4, 1e-9);
    fixture_assert_sql(NULL, "UPDATE runs SET input = '128' WHERE id = 4", "");
    g_assert_cmpstr(verdict("1 4 --check"), ==, "other input");
    fixture_assert_sql(NULL, "UPDATE trials SET low_ms = 0.5, high_ms = 2.5", "");
    g_assert_cmpstr(verdict("1 3 --check"), ==, "same");
}

static void test_compare_machines(void)
{
    SwtDeviceInfo upgraded = fixture_device, other = {.name = "Test GPU Max", .driver = "9"};
    g_strlcpy(upgraded.driver, "1.0.1", sizeof upgraded.driver);
    SwtSubject subject = fixture_subject;
    FIXTURE_SEARCH(&subject, 2);
    subject.device = &other;
    FIXTURE_SEARCH(&subject, 1);
    g_assert_cmpstr(verdict("--by device 'Test GPU' max"), ==, "other device");
    g_assert_cmpstr(verdict("--by device max 'Test GPU' --check"), ==, "other device");
    g_assert_cmpstr(verdict("2 1 --check"), ==, "other device");
    test_assert_contains(test_run(2, "compare --by device gpu max")->messages, "fits both");
    subject.device = &upgraded;
    FIXTURE_SEARCH(&subject, FAILS);
    g_assert_cmpstr(verdict("--by driver 1.0 1.0.1"), ==, "regression");
    test_assert_contains(test_run(1, "compare --by driver 1.0 9")->messages, "in common");
    test_run(1, "compare --by driver 1.0 7");
}

int main(int count, char **words)
{
    test_init(&count, &words);
    test_add("/show/sections", test_show);
    test_add("/show/effects", test_effects);
    test_add("/compare/runs", test_compare_runs);
    test_add("/compare/machines", test_compare_machines);
    return g_test_run();
}

/* best, list, sql and remove, as users run them. */
#include "problem/problem.h"
#include "tests/db/fixture.h"

static int count_of(const TestResult *result, const char *key)
{
    return cJSON_GetArraySize(test_item(result->json, key));
}

static void test_nothing_stored(void)
{
    g_assert_cmpint(count_of(test_run(1, "best --json"), "best"), ==, 0);
    test_assert_contains(test_run(1, "list")->messages, "has no runs");
    g_assert_false(g_file_test(g_getenv("SWARMTUNE_DB"), G_FILE_TEST_EXISTS));
    FIXTURE_SEARCH(&fixture_subject, FAILS, FAILS, 0);
    test_assert_contains(test_run(1, "best")->messages, "no valid results");
    test_assert_contains(test_run(1, "best .")->messages, "name one of its kernels");
}

static void test_best_evidence(void)
{
    gint64 run = FIXTURE_SEARCH(&fixture_subject, 6, FAILS, 1, 2);
    const cJSON *best = test_item(test_run(0, "best --json")->json, "best.0");
    g_assert_cmpstr(test_text(best, "problem"), ==, "scale");
    g_assert_cmpstr(test_text(best, "device"), ==, "Test GPU");
    g_assert_cmpstr(test_text(best, "input"), ==, "64");
    g_assert_cmpfloat(test_number(best, "config.V"), ==, 3);
    g_assert_cmpstr(test_text(best, "evidence"), ==, "searched");

    g_autoptr(SwtDatabase) database = fixture_open();
    fixture_trial(database, run, 4, SWT_STAGE_WINNER, 3);
    fixture_trial(database, run, 4, SWT_STAGE_MEASURE, 0.5);
    best = test_item(test_run(0, "best scale --json")->json, "best.0");
    g_assert_cmpfloat(test_number(best, "config.V"), ==, 4);
    g_assert_cmpfloat(test_number(best, "time_ms"), ==, 3);
    g_assert_cmpfloat(test_number(best, "speedup"), ==, 2);
    test_assert_contains(test_run(0, "best")->output, "2.00x  re-measured  V=4");

    fixture_trial(database, run, 4, SWT_STAGE_MEASURE, FAILS);
    g_assert_cmpfloat(test_number(test_run(0, "best --json")->json, "best.0.config.V"), ==, 3);
}

static void assert_best_times(const char *arguments, const char *expected)
{
    g_autoptr(GString) times = g_string_new(NULL);
    const cJSON *rows = test_item(test_run(*expected ? 0 : 1, "best --json %s", arguments)->json, "best");
    for (const cJSON *row = rows->child; row; row = row->next)
        g_string_append_printf(times, "%g", test_number(row, "time_ms"));
    g_assert_cmpstr(times->str, ==, expected);
    if (!*arguments)
        fixture_assert_sql(NULL, "SELECT ifnull(group_concat(CAST(time_ms AS INTEGER), ''), '') FROM best",
                           expected);
}

static void test_best_is_current(void)
{
    FIXTURE_SEARCH(&fixture_subject, 1);
    SwtSubject edited = fixture_subject;
    edited.problem_key = "source-2";
    FIXTURE_SEARCH(&edited, FAILS); /* a version that never worked outdates nothing */
    assert_best_times("", "1");
    FIXTURE_SEARCH(&edited, 2);
    assert_best_times("", "2");
    assert_best_times("--all", "21");
    test_assert_contains(test_run(0, "best --all")->output, "older kernel");

    SwtDeviceInfo upgraded = fixture_device;
    upgraded.driver[0] = '2';
    edited.device = &upgraded;
    FIXTURE_SEARCH(&edited, 3);
    assert_best_times("", "3");
    assert_best_times("--driver 1.0", "2");
    edited.input_key = "input-2";
    FIXTURE_SEARCH(&edited, 4);
    assert_best_times("", "4");

    /* A few measurements in another way do not replace a search. */
    g_autoptr(SwtDatabase) database = fixture_open();
    edited.method_key = "cold";
    gint64 run = swt_database_start_run(
        database, &edited, &(SwtRunStart){.command = "measure", .problem_path = "scale.json"}, NULL);
    fixture_trial(database, run, 1, SWT_STAGE_MEASURE, 5);
    assert_best_times("", "4");

    /* Another file of the same name is another problem. */
    SwtRunStart elsewhere = fixture_start;
    elsewhere.problem_path = "other/scale.json";
    edited.problem_key = "source-3";
    fixture_trial(database, swt_database_start_run(database, &edited, &elsewhere, NULL), 1, SWT_STAGE_SEARCH,
                  4);
    assert_best_times("", "44");
}

static void test_filters(void)
{
    SwtDeviceInfo processor = {.name = "Some CPU"};
    SwtSubject larger = fixture_subject, slower = fixture_subject;
    larger.input_label = larger.input_key = "128";
    slower.device = &processor;
    FIXTURE_SEARCH(&fixture_subject, 1, 2);
    FIXTURE_SEARCH(&larger, 3, 4);
    FIXTURE_SEARCH(&slower, 5);
    fixture_assert_sql(NULL, "UPDATE runs SET started_at = '2020-06-15T12:00:00.000Z' WHERE id = 2", "");
    assert_best_times("--device all", "513");
    assert_best_times("--device gpu", "13");
    assert_best_times("scale_kernel --size 128", "3");
    assert_best_times("--problem other", "");
    assert_best_times("--where V=2.0", "24");
    assert_best_times("--where V=2 --where W=1", "");
    assert_best_times("--since 7d", "51");
    assert_best_times("--since 2020-06-14 --until '2020-06-17 10:30'", "3");
    g_assert_cmpint(count_of(test_run(0, "list --where V=2 --json"), "runs"), ==, 2);
    test_assert_contains(test_run(2, "best --since 01/02/2024")->messages, "--since takes");
    test_assert_contains(test_run(2, "best --where V")->messages, "--where takes");
}

static void write_problem(const char *kernel_body, int fill)
{
    test_write("k.cl", "__kernel void k(__global float *o) { %s }", kernel_body);
    test_write("p.json",
               "{\"ConfigurationSpace\": {\"TuningParameters\": [{\"Name\": \"V\", \"Type\": \"int\", "
               "\"Values\": \"[1]\"}]},"
               " \"KernelSpecification\": {\"Language\": \"OpenCL\", \"KernelName\": \"k\", \"KernelFile\": "
               "\"k.cl\","
               " \"GlobalSize\": {\"X\": \"8\"}, \"LocalSize\": {\"X\": \"1\"}, \"Arguments\": "
               "[{\"MemoryType\": \"Vector\","
               " \"Type\": \"float\", \"Size\": 8, \"FillType\": \"Constant\", \"FillValue\": %d}]}}",
               fill);
}

static void store_problem(double time_ms)
{
    g_autoptr(SwtProblem) problem = swt_problem_load("p.json", &(SwtProblemOptions){0}, NULL);
    g_autofree char *path = g_canonicalize_filename("p.json", NULL);
    SwtSubject subject = {problem->name,      "k", problem->problem_key,      problem->input_label,
                          problem->input_key, "m", .device = &fixture_device, .identity.path = path};
    FIXTURE_SEARCH(&subject, time_ms, time_ms / 2); /* the file has no V = 2 */
}

static void test_best_of_file(void)
{
    write_problem("o[0] = V;", 0);
    store_problem(1);
    assert_best_times("p.json", "1");
    write_problem("o[1] = V;", 0);
    assert_best_times("p.json", "");
    store_problem(2);
    assert_best_times("p.json", "2");
    write_problem("o[0] = V;", 0);
    assert_best_times("p.json", "1");
    write_problem("o[0] = V;", 5);
    assert_best_times("p.json", "");
    store_problem(3);
    write_problem("o[0] = V;", 0);
    assert_best_times("p.json", "1");
    test_run(2, "best absent.json");
}

static void test_real_tuning(void)
{
    write_problem("o[get_global_id(0)] = V;", 0);
    double time_ms = test_number(test_run(0, "tune p.json --device 0 --json")->json, "best.time_ms");
    g_assert_cmpfloat(test_number(test_run(0, "best p.json --device 0 --json")->json, "best.0.time_ms"), ==,
                      time_ms);
    g_assert_cmpfloat(test_number(test_run(0, "show --json")->json, "top.0.time_ms"), ==, time_ms);
    test_run(2, "best --device 99");
    test_run(0, "import results.db --db other.db");
    g_assert_cmpfloat(test_number(test_run(0, "tune p.json --device 0 --db other.db --json")->json, "reused"),
                      ==, 0);
}

static void test_names_stay_text(void)
{
    SwtSubject odd = fixture_subject;
    odd.problem_name = "=cmd(\"x\"),'; --\033[2J\xff";
    FIXTURE_SEARCH(&odd, 1);
    test_assert_contains(test_run(0, "best --csv")->output, "\n\"'=cmd(\"\"x\"\"),'; --");
    g_assert_null(strchr(test_run(0, "list")->output, '\033'));
    g_assert_true(g_utf8_validate(test_run(0, "best --json")->output, -1, NULL));
    test_run(1, "best \"' OR 1 --\"");
}

static void test_list(void)
{
    g_autoptr(SwtDatabase) database = fixture_open();
    gint64 run = fixture_run(database, &fixture_subject);
    fixture_trial(database, run, 2, SWT_STAGE_SEARCH, 1);
    fixture_trial(database, run, 2, SWT_STAGE_WINNER, 1.5);
    g_assert_cmpstr(test_text(test_run(0, "list --json")->json, "runs.0.ending"), ==, "unfinished");
    SwtRunEnd end = {.ending = "budget", .best_config = "{\"V\":2}"};
    g_assert_true(swt_database_end_run(database, run, &end, NULL));
    const cJSON *row = test_item(test_run(0, "list --json")->json, "runs.0");
    g_assert_cmpfloat(test_number(row, "time_ms"), ==, 1.5);
    g_assert_cmpfloat(test_number(row, "trials"), ==, 2);
}

static void test_sql(void)
{
    FIXTURE_SEARCH(&fixture_subject, 0.1 + 0.2, FAILS);
    const char *query = "'SELECT config, time_ms, 9007199254740993 AS time_ms FROM measurements;'";
    g_assert_cmpstr(test_run(0, "sql %s --csv", query)->output, ==,
                    "config,time_ms,time_ms\n\"{\"\"V\"\":1}\",0.30000000000000004,9007199254740993\n"
                    "\"{\"\"V\"\":2}\",,9007199254740993\n");
    test_assert_contains(test_run(0, "sql %s --json", query)->output,
                         "{\"config\":{\"V\":2},\"time_ms\":null,\"time_ms:3\":9007199254740993}]");
    test_assert_contains(test_run(0, "sql 'SELECT name, max(value) FROM settings'")->output, "V");
    test_assert_contains(test_run(0, "sql 'PRAGMA table_info(trials)'")->output, "samples_ms");
    test_assert_contains(test_run(2, "sql 'SELECT \"tiem_ms\" FROM best'")->messages,
                         "no such column: tiem_ms");

    g_autoptr(GBytes) before = fixture_contents(NULL);
    const char *refused[] = {"DELETE FROM trials",         "DROP VIEW best",     "PRAGMA query_only = 0",
                             "PRAGMA journal_mode = WAL",  "VACUUM INTO 'copy'", "ATTACH 'copy' AS c",
                             "SELECT 1; DELETE FROM runs", "BEGIN EXCLUSIVE",    " "};
    for (size_t index = 0; index < G_N_ELEMENTS(refused); index++)
        test_run(2, "sql \"%s\"", refused[index]);
    fixture_assert_unchanged(NULL, before);
    g_assert_false(g_file_test("copy", G_FILE_TEST_EXISTS));
}

static void test_remove(void)
{
    FIXTURE_SEARCH(&fixture_subject, 1, 2);
    g_autoptr(SwtDatabase) database = fixture_open();
    gint64 second = fixture_run(database, &fixture_subject);
    g_assert_true(swt_database_add_steps(database, second, &(SwtRunStep){.reused_id = 2}, 1, NULL));
    g_autoptr(GBytes) before = fixture_contents(NULL);
    test_run(2, "remove");
    test_run(1, "remove 1 9");
    test_assert_contains(test_run(2, "remove --device '' --yes")->messages, "--device is empty");
    test_run(1, "remove --outdated --yes");
    test_assert_contains(test_run(2, "remove --device gpu")->messages, "--yes");
    fixture_assert_unchanged(NULL, before);

    test_assert_contains(test_run(0, "remove 1 1")->output, "Removed 1 run.");
    assert_best_times("", "2");
    fixture_assert_sound(NULL);
    test_run(0, "remove --device gpu --yes");
    fixture_assert_sql(NULL, "SELECT count(*) FROM devices", "0");
    g_autoptr(GError) error = NULL;
    g_assert_false(swt_database_add_steps(database, second, NULL, 0, &error));
    test_assert_contains(error->message, "removed while it ran");
    g_assert_cmpint(fixture_run(database, &fixture_subject), >, second);
}

int main(int count, char **words)
{
    test_init(&count, &words);
    test_add("/best/nothing-stored", test_nothing_stored);
    test_add("/best/evidence", test_best_evidence);
    test_add("/best/is-current", test_best_is_current);
    test_add("/best/filters", test_filters);
    test_add("/best/of-file", test_best_of_file);
    test_add("/best/real-tuning", test_real_tuning);
    test_add("/best/names-stay-text", test_names_stay_text);
    test_add("/list/runs", test_list);
    test_add("/sql/reads-only", test_sql);
    test_add("/remove/keeps-reused", test_remove);
    return g_test_run();
}

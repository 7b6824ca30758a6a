/* `tune` on a folder of captured problems. */
#include "config.h"

#include "capture/plan.h"
#include "tests/tune/sample.h"

#include <sqlite3.h>

static void write_json(const char *path, const char *single_quoted)
{
    g_autofree char *json = g_strdelimit(g_strdup(single_quoted), "'", '"');
    test_write(path, "%s", json);
}

static void write_launch(const char *kernel, const char *expected)
{
    g_autofree char *path = g_strdup_printf("work/%s.json", kernel);
    g_autofree char *json = g_strdup_printf(
        "{'ConfigurationSpace': {'TuningParameters': [{'Name': 'SWT_GROUP_X', 'Type': 'int', 'Default': 0,"
        " 'Values': [0, 2, 4, 8, 16, 32]}]},"
        " 'KernelSpecification': {'KernelName': '%s', 'KernelFile': 'program.cl', 'ProblemSize': [64],"
        " 'GlobalSize': {'X': 'ProblemSize[0]'}, 'LocalSize': {'X': 'SWT_GROUP_X'},"
        " 'Captured': {'Program': 'ab12'}, 'Tolerance': {'Identical': true},"
        " 'Arguments': [{'Name': 'out', 'MemoryType': 'Vector', 'Type': 'float', 'Size': 64}],"
        " 'ReferenceArguments': [{'TargetName': 'out', 'FillType': 'Generator', 'DataSource': '%s'}]}}",
        kernel, expected);
    write_json(path, json);
}

static void write_folder(void)
{
    test_write(
        "work/program.cl",
        "#define KERNEL(name, value) kernel void name(global float *out) { out[get_global_id(0)] = value; }\n"
        "KERNEL(plain, get_global_id(0))\n"
        "KERNEL(shaped, get_local_size(0) == 4)\n"
        "KERNEL(drifting, 1.0000002f)\n"
        "KERNEL(minor, 1)\n"
        "KERNEL(bound, get_local_size(0))\n"
        "float pick(int at) { float list[30000]; for (int i = 0; i < 99; i++) list[i] = i; return list[at]; "
        "}\n"
        "KERNEL(deep, pick(get_global_id(0)))\n");
    write_launch("plain", "i");
    write_launch("shaped", "0");
    write_launch("drifting", "1");
    write_launch("minor", "1");
    write_json("work/capture.json",
               "{'version': 1, 'kernels': ["
               "{'name': 'minor', 'problems': [{'file': 'minor.json', 'share': 0.0001}]},"
               "{'name': 'binary', 'not_captured': 'from a binary'},"
               "{'name': 'shaped', 'problems': [{'file': 'shaped.json', 'share': 0.6}]},"
               "{'name': 'plain', 'problems': [{'file': 'plain.json', 'share': 0.3}]},"
               "{'name': 'drifting', 'problems': [{'file': 'drifting.json', 'share': 0.01}]}]}");
}

static bool lacks_analyser(void)
{
    if (!*SWT_CLANG)
        g_test_skip("built without LLVM");
    return !*SWT_CLANG;
}

static void test_budget_goes_where_it_can_be_used(void)
{
    if (lacks_analyser())
        return;
    write_folder();
    const cJSON *json = test_run(0, "tune work --budget 5 --json")->json;
    test_assert_contains(test_text(json, "runs.0.shape_reason"), "work-group's ids or sizes");
    g_assert_false(cJSON_HasObjectItem(test_item(json, "runs.0"), "trials"));
    g_assert_cmpstr(test_text(json, "runs.1.kernel"), ==, "plain");
    g_assert_cmpfloat(test_number(json, "runs.1.measured"), ==, 5);
    test_assert_contains(test_text(json, "skipped.0.reason"), "spent");
    test_assert_contains(test_text(json, "skipped.1.reason"), "--min-share");
    g_assert_cmpfloat(test_number(test_run(0, "tune work --budget 5 --json")->json, "measured"), ==, 0);

    const char *output = test_run(0, "tune work")->output;
    test_assert_contains(output, "nothing to choose");
    test_assert_contains(output, "its own settings fail here: out[0] is 1.0000002");
}

/* An older analyser may have passed a kernel that this one does not. */
static void test_verdicts_are_renewed(void)
{
    if (lacks_analyser())
        return;
    write_folder();
    test_run(0, "tune work --budget 1 --db old.db");
    sqlite3 *database = NULL;
    sqlite3_open("old.db", &database);
    g_assert_cmpint(sqlite3_exec(database,
                                 "UPDATE features SET features = json_set(features, '$.uses_group_geometry', "
                                 "0, '$.may_race', 0, '$.depends_on_group_shape', 0) WHERE kind = 'static'",
                                 NULL, NULL, NULL),
                    ==, SQLITE_OK);
    sqlite3_close(database);
    const cJSON *json = test_run(0, "tune work --budget 1 --db old.db --json")->json;
    g_assert_true(cJSON_IsFalse(test_item(json, "runs.0.shape_is_free")));
    g_assert_cmpfloat(test_number(json, "measured"), ==, 0);
    json = test_run(0, "sql --db old.db --json \"SELECT total(json_extract(features, "
                       "'$.depends_on_group_shape')) AS n FROM features\"")
               ->json;
    g_assert_cmpfloat(test_number(json, "rows.0.n"), ==, 1);
}

static void test_limits_reach_apply(void)
{
    write_folder();
    const cJSON *json = test_run(0, "tune work --shapes checked --flags none --min-share 20 --limit "
                                    "SWT_GROUP_X>16 --workers 1 --db limited.db --json")
                            ->json;
    g_assert_cmpfloat(test_number(json, "runs.1.best.config.SWT_GROUP_X"), ==, 32);
    g_autoptr(SwtDatabase) database = swt_database_open("limited.db", SWT_DATABASE_READ, NULL);
    g_autoptr(GPtrArray) plan = swt_application_plan(
        database, (SwtPlanMode){SWT_SHAPES_CHECKED, SWT_FLAGS_NONE, NULL}, &(unsigned){0}, NULL);
    g_assert_cmpuint(plan->len, ==, 2);
    for (guint index = 0; index < plan->len; index++) {
        const GArray *launches = ((SwtPlannedKernel *)plan->pdata[index])->launches;
        const GArray *settings = g_array_index(launches, SwtPlannedLaunch, 0).settings;
        g_assert_cmpuint(settings->len, ==, 1);
        g_assert_cmpuint(g_array_index(settings, SwtPlannedSetting, 0).local[0], ==, 32);
    }
}

static void test_opting_in(void)
{
    write_folder();
    const cJSON *json =
        test_run(0, "tune work/shaped.json --shapes checked --strategy exhaustive --json")->json;
    g_assert_cmpstr(test_text(json, "trials.2.status"), ==, "wrong_result");
    g_assert_cmpstr(test_text(json, "trials.3.status"), ==, "ok");
    json = test_run(0, "tune work/drifting.json --flags fast --budget 1 --json")->json;
    g_assert_cmpstr(test_text(json, "trials.0.status"), ==, "ok");
}

/* A GPU's builders and its runner serve one problem after another, and none sees an earlier one's data. */
static void test_workers_carry_over(void)
{
    write_folder();
    sample_mock("gpu");
    const cJSON *json =
        test_run(0, "tune work --shapes checked --strategy exhaustive --min-share 0.001 --workers 3 --json")
            ->json;
    static const char *const expected[] = {"ok ok wrong_result ok ok ok", "ok ok ok ok ok ok", NULL,
                                           "ok ok ok ok ok ok"};
    for (size_t index = 0; index < G_N_ELEMENTS(expected); index++) {
        TestResult run = {.json = cJSON_GetArrayItem(test_item(json, "runs"), (int)index)};
        if (expected[index])
            sample_assert_statuses(&run, expected[index]);
        else
            test_assert_contains(test_text(run.json, "error"), "should be 1");
    }
}

static void test_flags_are_tried_on_the_own_group(void)
{
    write_folder();
    write_launch("bound", "1");
    g_autofree char *text = NULL;
    g_assert_true(g_file_get_contents("work/bound.json", &text, NULL, NULL));
    g_autoptr(GString) json = g_string_new(text);
    g_string_replace(json, "\"Default\": 0", "\"Default\": 1", 1);
    g_string_replace(json, "[0, 2,", "[1, 64, 2,", 1);
    test_write("work/bound.json", "%s", json->str);
    const cJSON *run =
        test_run(0, "tune work/bound.json --shapes checked --flags fast --budget 40 --json")->json;
    g_assert_cmpstr(test_text(run, "trials.1.config.cl_math"), ==, "-cl-fast-relaxed-math");
    g_assert_cmpstr(test_text(run, "trials.1.status"), ==, "ok");
    g_assert_cmpstr(test_text(run, "ending"), ==, "settled");
    g_assert_cmpfloat(test_number(run, "measured"), <, 30);
}

/* The first kernel is right only while its heading is as written. */
static void test_restrict_is_tried_where_it_holds(void)
{
    if (lacks_analyser())
        return;
    write_folder();
    test_write(
        "work/program.cl",
        "#define TEXT(words) #words\nconstant char heading[] = TEXT(kernel(*a));\n"
        "kernel void minor(global float *out) { out[get_global_id(0)] = sizeof heading == 11; }\n"
        "kernel void shaped(global float *out) { out[get_global_id(0)] = get_local_size(0) == 99; }\n");
    const cJSON *run = test_run(0, "tune work/minor.json --flags fast --budget 5 --workers 1 --json")->json;
    g_assert_cmpstr(test_text(run, "trials.3.config.cl_restrict"), ==, "-DSWT_RESTRICT");
    g_assert_cmpstr(test_text(run, "trials.3.status"), ==, "wrong_result");
    const char *output =
        test_run(0, "tune work/shaped.json --flags fast --strategy exhaustive --json")->output;
    g_assert_null(strstr(output, "SWT_RESTRICT"));
}

static void test_settled_loops_are_rearranged(void)
{
    if (lacks_analyser())
        return;
    write_folder();
    test_write("work/program.cl",
               "#define K(name, step) kernel void name(global float *out) { int x = get_global_id(0); "
               "for (int k = 0; k < 1 + x %% 2; k++) out[x] = step; }\n"
               "K(minor, 1) K(shaped, out[x] / (k + 3.0f) > 9)\n");
    const char *output = test_run(0, "tune work/minor.json --strategy exhaustive --json")->output;
    test_assert_contains(output, "\"cl_restrict\":\"-DSWT_RESTRICT\",\"cl_unroll\":\"-DSWT_UNROLL\"");
    g_assert_null(strstr(output, "failed"));
    const cJSON *late = test_item(
        test_run(0, "tune work/minor.json --db late.db --budget 7 --workers 1 --json")->json, "trials");
    g_autofree char *text = cJSON_PrintUnformatted(late);
    test_assert_contains(text, "\"cl_restrict\":\"-DSWT_RESTRICT\",\"cl_unroll\"");
    g_assert_null(
        strstr(test_run(0, "tune work/shaped.json --strategy exhaustive --json")->output, "-DSWT_"));
}

static void test_private_arrays_limit_the_group(void)
{
    if (lacks_analyser())
        return;
    write_folder();
    write_launch("deep", "i");
    const cJSON *json = test_run(0, "tune work/deep.json --flags none --strategy exhaustive --json")->json;
    g_assert_cmpfloat(test_number(json, "measured"), ==, 4);
    g_assert_cmpfloat(test_number(json, "trials.3.config.SWT_GROUP_X"), ==, 8);
}

static void test_refusals(void)
{
    write_folder();
    test_assert_contains(test_run(2, "tune work --size 8")->messages, "do not apply");
    test_assert_contains(test_run(2, "tune work/plain.json --size 8")->messages, "takes no --size");
    test_assert_contains(test_run(2, "tune work --device all")->messages, "one device");
    test_assert_contains(test_run(2, "tune work --shapes any")->messages, "proven or checked");
    test_assert_contains(test_run(2, "tune .")->messages, "without capture.json");
    write_json("work/capture.json",
               "{'version': 1, 'kernels': [{'name': 'a', 'problems': [{'file': 'a', 'share': 1}]}]}");
    test_assert_contains(test_run(2, "tune work")->messages,
                         "capture.json: kernels[0].problems[0].file: there is no file");
    write_json("work/capture.json", "{'version': 2, 'kernels': []}");
    test_assert_contains(test_run(2, "tune work")->messages, "version");
}

int main(int count, char **words)
{
    test_init(&count, &words);
    test_add("/folder/budget-goes-where-it-can-be-used", test_budget_goes_where_it_can_be_used);
    test_add("/folder/verdicts-are-renewed", test_verdicts_are_renewed);
    test_add("/folder/limits-reach-apply", test_limits_reach_apply);
    test_add("/folder/opting-in", test_opting_in);
    test_add("/folder/settled-loops-are-rearranged", test_settled_loops_are_rearranged);
    test_add("/folder/private-arrays-limit-the-group", test_private_arrays_limit_the_group);
    test_add("/folder/workers-carry-over", test_workers_carry_over);
    test_add("/folder/flags-are-tried-on-the-own-group", test_flags_are_tried_on_the_own_group);
    test_add("/folder/restrict-is-tried-where-it-holds", test_restrict_is_tried_where_it_holds);
    test_add("/folder/refusals", test_refusals);
    return g_test_run();
}

/* `train --kernels`, and `predict` for captured kernels, on PoCL. */
#include "config.h"

#include "kernels/training/launches.h"
#include "tests/support/command.h"

#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>

static bool lacks_analyser(void)
{
    if (!*SWT_CLANG)
        g_test_skip("built without LLVM");
    return !*SWT_CLANG;
}

/* The application's groups of one item are tens of times slower than large ones. */
static void write_launch(const char *folder, const char *kernel, int size, const char *sides)
{
    g_autofree char *path = g_strdup_printf("%s/%s/1.json", folder, kernel);
    g_autofree char *json = g_strdup_printf(
        "{'ConfigurationSpace': {'TuningParameters': [{'Name': 'SWT_GROUP_X', 'Type': 'int', 'Default': 1,"
        " 'Values': [%s]}]},"
        " 'KernelSpecification': {'KernelName': '%s', 'KernelFile': '../../program.cl', 'ProblemSize': [%d],"
        " 'GlobalSize': {'X': 'ProblemSize[0]'}, 'LocalSize': {'X': 'SWT_GROUP_X'},"
        " 'Captured': {'Program': 'ab12'}, 'Tolerance': {'Identical': true},"
        " 'Arguments': [{'Name': 'out', 'MemoryType': 'Vector', 'Type': 'int', 'Size': 'ProblemSize[0]'}],"
        " 'ReferenceArguments': [{'TargetName': 'out', 'FillType': 'Constant', 'FillValue': 1}]}}",
        sides, kernel, size);
    test_write(path, "%s", g_strdelimit(json, "'", '"'));
}

static void write_captures(void)
{
    test_write(
        "program.cl",
        "#define KERNEL(name, value) kernel void name(global int *out) { out[get_global_id(0)] = value; }\n"
        "KERNEL(tuned, 1) KERNEL(plain, 1) KERNEL(drifting, 2)\n"
        "KERNEL(shaped, get_local_size(0); barrier(CLK_GLOBAL_MEM_FENCE))\n");
    write_launch("old", "tuned", 1 << 19, "1, 4, 32, 1024");
    write_launch("work", "plain", 600000, "1, 3, 750");
    write_launch("work", "shaped", 600000, "1, 3, 750");
    write_launch("work", "drifting", 600000, "1, 3, 750");
    char index[] = "{'version': 1, 'kernels': ["
                   "{'name': 'plain', 'problems': [{'file': 'plain/1.json', 'share': 0.5}]},"
                   "{'name': 'shaped', 'problems': [{'file': 'shaped/1.json', 'share': 0.3}]},"
                   "{'name': 'drifting', 'problems': [{'file': 'drifting/1.json', 'share': 0.2}]}]}";
    test_write("work/capture.json", "%s", g_strdelimit(index, "'", '"'));
}

static void assert_answer(const cJSON *json, const char *outcome, const char *source, int side)
{
    g_assert_cmpstr(test_text(json, "outcome"), ==, outcome);
    g_assert_cmpstr(test_text(json, "source"), ==, source);
    g_assert_cmpfloat(test_number(json, "config.SWT_GROUP_X"), ==, side);
}

static void test_predicts_from_a_tuned_kernel(void)
{
    if (lacks_analyser())
        return;
    write_captures();
    const TestResult *result = test_run(0, "predict work/plain/1.json --json");
    assert_answer(result->json, "untrained", "default", 1);
    test_assert_contains(result->messages, "train --kernels");

    test_run(0, "tune old/tuned/1.json --strategy exhaustive");
    g_assert_cmpstr(test_text(test_run(0, "predict old/tuned/1.json --json")->json, "source"), ==,
                    "measured");
    const cJSON *json = test_run(0, "predict work --json")->json;
    assert_answer(test_item(json, "runs.0"), "stored", "predicted", 750);
    g_assert_cmpfloat(test_number(json, "runs.0.confidence"), >, 0);
    g_assert_cmpint(cJSON_GetArraySize(test_item(json, "runs.0.trials")), ==, 2);
    assert_answer(test_item(json, "runs.1"), "no_choice", "default", 1);
    test_assert_contains(test_text(json, "runs.2.error"), "wrong_result");

    json = test_run(0, "predict work --min-share 40 --json")->json;
    assert_answer(test_item(json, "runs.0"), "stored", "predicted", 750);
    g_assert_cmpint(cJSON_GetArraySize(test_item(json, "runs.0.trials")), ==, 0);
    g_assert_cmpint(cJSON_GetArraySize(test_item(json, "skipped")), ==, 2);

    json = test_run(0, "predict work/shaped/1.json --shapes checked --json")->json;
    assert_answer(json, "failed", "default", 1);
    g_assert_cmpstr(test_text(json, "trials.1.status"), ==, "wrong_result");
}

static void test_a_bad_flag_leaves_the_work_group(void)
{
    write_captures();
    test_write("program.cl", "#ifdef __FAST_RELAXED_MATH__\n#define FAST 1\n#else\n#define FAST 0\n#endif\n"
                             "kernel void tuned(global int *out) {\n"
                             "  for (volatile int step = 0; step < 100 * !FAST; step++);\n"
                             "  out[get_global_id(0)] = 1;\n}\n"
                             "kernel void plain(global int *out) { out[get_global_id(0)] = 1 + FAST; }\n"
                             "kernel void shaped(global int *out) { out[get_global_id(0)] = 1; }\n");
    write_launch("old", "shaped", 1 << 19, "1, 4, 32, 1024");
    test_run(0, "tune old/shaped/1.json --shapes checked --strategy exhaustive");
    test_run(0, "measure old/tuned/1.json --flags fast --rounds 1 --config SWT_GROUP_X=1 --config "
                "cl_math=-cl-fast-relaxed-math");
    const cJSON *json = test_run(0, "predict work/plain/1.json --shapes checked --flags fast --json")->json;
    g_assert_cmpstr(test_text(json, "trials.1.status"), ==, "wrong_result");
    assert_answer(json, "stored", "predicted", 750);
    g_assert_false(cJSON_HasObjectItem(test_item(json, "config"), "cl_math"));
}

/* One item does all the work, so that any lead of another work-group is noise. */
static void test_best_lists_no_refused_prediction(void)
{
    write_captures();
    test_run(0, "tune old/tuned/1.json --shapes checked --strategy exhaustive");
    test_write("program.cl", "kernel void serial(global int *out) {\n"
                             "  for (volatile int step = 0; step < 300000 * !get_global_id(0); step++);\n"
                             "  out[get_global_id(0)] = 1;\n}\n");
    for (int size = 32; size < 200; size += 32) {
        write_launch("work", "serial", size, "1, 32");
        const cJSON *json = test_run(0, "predict work/serial/1.json --shapes checked --json")->json;
        double side = test_number(json, "config.SWT_GROUP_X");
        g_autofree char *outcome = g_strdup(test_text(json, "outcome"));
        json = test_run(0, "best work/serial/1.json --json")->json;
        g_autofree char *label = g_strdup_printf("%d", size);
        int rows = 0;
        for (const cJSON *row = test_item(json, "best")->child; row; row = row->next)
            if (g_str_equal(test_text(row, "input"), label) && ++rows)
                g_assert_cmpfloat(test_number(row, "config.SWT_GROUP_X"), ==, side);
        g_assert_cmpint(rows, ==, g_str_equal(outcome, "no_gain") ? 0 : 1);
        json = test_run(0, "predict work/serial/1.json --shapes checked --json")->json;
        g_assert_cmpstr(test_text(json, "outcome"), ==, outcome);
    }
}

static void test_refusals(void)
{
    write_captures();
    test_assert_contains(test_run(2, "predict work --check 3")->messages, "always checked");
    test_assert_contains(test_run(2, "predict work --shapes any")->messages, "proven or checked");
    test_assert_contains(test_run(2, "train --kernels work")->messages, "without a PROBLEM");
    test_assert_contains(test_run(2, "train --device 0")->messages, "go with --kernels");
    test_assert_contains(test_run(2, "train --kernels --device nothing")->messages, "no device 'nothing'");
}

/* Their results must not depend on the work-group, or most of their trials would teach nothing. */
static void test_training_kernels_are_free_of_their_shape(void)
{
    if (lacks_analyser())
        return;
    g_autoptr(GString) source = g_string_new(NULL);
    int count = 0;
    for (const SwtTrainingLaunch *launch = swt_training_launches; launch->kernel; launch++) {
        g_autofree char *own = swt_training_source(launch);
        if (!strstr(source->str, strstr(own, "kernel void"))) {
            g_string_append(source, own);
            count++;
        }
    }
    test_write("all.cl", "%s", source->str);
    const cJSON *json = test_run(0, "features all.cl --json")->json;
    g_assert_cmpint(cJSON_GetArraySize(test_item(json, "kernels")), ==, count);
    for (const char *const *reason =
             (const char *const[]){"uses_group_geometry", "uses_local_memory", "synchronises", NULL};
         *reason; reason++)
        g_assert_cmpfloat(test_number(test_item(json, "static"), *reason), ==, 0);
}

/* Returns the JSON of a training that is interrupted when it comes to its second launch. */
static cJSON *train_briefly(void)
{
    g_auto(GStrv) words = test_command_line("train --kernels --json");
    GPid child = 0;
    int output = -1, messages = -1, status = 0;
    g_assert_true(g_spawn_async_with_pipes(NULL, words, NULL, G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL, &child,
                                           NULL, &output, &messages, NULL));
    FILE *progress = fdopen(messages, "r"), *answer = fdopen(output, "r");
    char line[4096];
    while (fgets(line, sizeof line, progress) && !g_str_has_prefix(line, "launch 2 of "))
        continue;
    kill(child, SIGINT);
    g_assert_nonnull(fgets(line, sizeof line, answer));
    waitpid(child, &status, 0);
    g_assert_cmpint(WEXITSTATUS(status), ==, 130);
    fclose(progress);
    fclose(answer);
    return cJSON_Parse(line);
}

static void test_training_carries_on(void)
{
    if (lacks_analyser())
        return;
    g_autoptr(cJSON) first = train_briefly(), second = train_briefly();
    g_assert_cmpfloat(test_number(first, "devices.0.launches.0.measured"), >, 8);
    g_assert_cmpfloat(test_number(first, "devices.0.launches.0.failed"), ==, 0);
    g_assert_cmpfloat(test_number(second, "devices.0.launches.0.measured"), ==, 0);
    write_captures();
    test_run(0, "import '%s' --db other.db", g_getenv("SWARMTUNE_DB"));
    assert_answer(test_run(0, "predict work/plain/1.json --db other.db --json")->json, "stored", "predicted",
                  750);
}

static void test_whole_training(void)
{
    if (!g_test_slow()) {
        g_test_skip("takes minutes; give -m slow");
        return;
    }
    const cJSON *device = test_item(test_run(0, "train --kernels --json")->json, "devices.0");
    for (const cJSON *launch = test_item(device, "launches")->child; launch; launch = launch->next)
        g_assert_cmpfloat(test_number(launch, "failed"), ==, 0);
    g_assert_cmpfloat(test_number(device, "held_out"), ==, cJSON_GetArraySize(test_item(device, "launches")));
}

int main(int count, char **words)
{
    test_init(&count, &words);
    test_add("/forecast/predicts-from-a-tuned-kernel", test_predicts_from_a_tuned_kernel);
    test_add("/forecast/a-bad-flag-leaves-the-work-group", test_a_bad_flag_leaves_the_work_group);
    test_add("/forecast/best-lists-no-refused-prediction", test_best_lists_no_refused_prediction);
    test_add("/forecast/refusals", test_refusals);
    test_add("/forecast/training-kernels-are-free-of-their-shape",
             test_training_kernels_are_free_of_their_shape);
    test_add("/forecast/training-carries-on", test_training_carries_on);
    test_add("/forecast/whole-training", test_whole_training);
    return g_test_run();
}

/* From an application or a bare kernel to a result, with no edit of the source. */
#include "tests/layer/launcher.h"
#include "tests/layer/support.h"

#include <glib/gstdio.h>
#include <sqlite3.h>

#define PROBLEM "work/01-k0/1.json"

static void write_problem(const char *values, const char *options)
{
    test_write(
        "k.json",
        "{\"ConfigurationSpace\": {\"TuningParameters\": [{\"Name\": \"V\", \"Type\": \"int\", "
        "\"Values\": %s}]}, \"KernelSpecification\": {\"KernelName\": \"k\", \"KernelFile\": \"k.cl\","
        "\"CompilerOptions\": [\"%s\"], \"GlobalSize\": {\"X\": \"8\"}, \"LocalSize\": {\"X\": \"8\"},"
        "\"Arguments\": [{\"Name\": \"o\", \"Type\": \"int32\", \"MemoryType\": \"Vector\", \"Size\": 8}]}}",
        values, options);
}

static void test_defined_parameters(void)
{
    static const char *const cases[][2] = {
        {"#define V 1", ""},
        {"#ifndef GUARD\n#define GUARD\n#if 0\n#define V 2\n#else\n#define V \\\n 1 // c\n#endif\n#endif",
         ""},
        {"", "-DV=1 -Werror"},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
        test_write("k.cl", "%s\nkernel void k(global int *o) { o[get_global_id(0)] = 8 / V * V; }\n",
                   cases[index][0]);
        write_problem("[1, 3]", cases[index][1]);
        const cJSON *json = test_run(0, "tune k.json --strategy exhaustive --workers 1 --json")->json;
        g_assert_cmpstr(test_text(json, "trials.0.status"), ==, "ok");
        g_assert_cmpstr(test_text(json, "trials.1.status"), ==, "wrong_result");
    }
}

static const cJSON *draft(const char *name, const char *source)
{
    g_autofree char *path = g_strconcat(name, ".cl", NULL), *problem = g_strconcat(name, ".json", NULL);
    test_write(path, "%s\n", source);
    test_run(0, "init %s", path);
    return test_item(layer_json(problem), "KernelSpecification");
}

static void test_drafts(void)
{
    if (!layer_has_analyser()) {
        g_test_skip("built without LLVM");
        return;
    }
    const cJSON *kernel = draft(
        "shuffle", "kernel void k(global float *a) { a[get_global_id(0)] += sub_group_shuffle_xor(*a, 1); }");
    g_assert_cmpstr(test_text(kernel, "CompilerOptions.0"), ==, "-cl-std=CL2.0");
    kernel = draft("sum", "kernel void k(global float *out, global const float *x, int n) { float s = 0;\n"
                          "for (int i = get_group_id(0) * block_size_x + get_local_id(0); i < n; i += "
                          "num_blocks * block_size_x)\n"
                          "s += x[i];\nout[get_global_id(0)] = s; }");
    g_assert_null(strstr(test_text(kernel, "Arguments.1.Size"), "**"));
    kernel = draft("untyped", "kernel void k(global void *s, global void *d, ulong offset) {\n"
                              "int i = get_global_id(0); s = (global char *)s + offset;\n"
                              "((global int *)d)[i] = ((global float4 *)s)[i].x * 99; }");
    g_assert_true(g_str_has_prefix(test_text(kernel, "Arguments.0.Type"), "float"));
    g_assert_cmpstr(test_text(kernel, "Arguments.1.Type"), ==, "int32");
    test_run(0, "measure untyped.json --rounds 1 --workers 1");
    kernel =
        draft("strided",
              "kernel void k(global char *d, ulong off_d, ulong nb0, ulong nb1, int dim) {\n"
              "float o[2] = {1, 2}; o[dim] = 3;\n"
              "*(global float *)(d + off_d + get_global_id(0) * nb0 + get_global_id(1) * nb1) += o[0]; }");
    g_assert_cmpstr(test_text(kernel, "Arguments.0.Type"), ==, "float");
    g_assert_cmpstr(test_text(kernel, "Arguments.3.DataSource"), ==, "4 * ProblemSize[0]");
    test_run(0, "measure strided.json --rounds 1 --workers 1");
    kernel = draft("volume", "kernel void k(global float *d, int a, int b, int c) {\n"
                             "int i = get_global_id(0); if (i < a * b * c) d[i] += 1; }");
    g_assert_cmpfloat(test_number(kernel, "ProblemSize.0"), ==, 1024);
    kernel =
        draft("table",
              "kernel void k(read_only image1d_buffer_t t, global float *d) { *d = read_imagef(t, 0).x; }");
    g_assert_cmpstr(test_text(kernel, "Arguments.0.Image.Type"), ==, "CL_MEM_OBJECT_IMAGE1D_BUFFER");
}

static void test_second_input(void)
{
    layer_capture("", "probes probe/1024/16 neighbour/1024/16");
    test_run(0, "capture --output work --add -- %s probes probe/2048/16", layer_application());
    double share = 0;
    for (const cJSON *kernel = test_item(layer_json("work/capture.json"), "kernels")->child; kernel;
         kernel = kernel->next)
        share += test_number(kernel, "problems.0.share");
    g_assert_cmpfloat_with_epsilon(share, 1, 1e-3);
    const cJSON *runs =
        test_item(test_run(0, "tune work --kernel probe --flags none --workers 1 --json")->json, "runs");
    g_assert_cmpint(cJSON_GetArraySize(runs), ==, 2);
    test_assert_contains(test_run(2, "tune work --kernel prob")->messages, "the nearest name is probe");
    test_assert_contains(test_run(2, "tune work/capture.json")->messages, "give its folder");
    test_assert_contains(test_run(2, "apply work -- true")->messages, "work is a folder");
    test_run(2, "capture --output elsewhere --add -- true");
}

static const char *write_launch(const char *file, Launch launch, const char *options)
{
    g_assert_true(g_file_set_contents(file, (char *)&launch, sizeof launch, NULL));
    g_autofree char *launcher =
        g_shell_quote(g_test_get_filename(G_TEST_BUILT, "tests/layer/launcher", NULL));
    char *command = g_strdup_printf("%s k.cl '%s' %s", launcher, options, file);
    g_test_queue_free(command);
    return command;
}

static const char *write_launches(const char *file, int columns, int group, const char *options)
{
    return write_launch(file, (Launch){.dimensions = 1, .columns = columns, .rows = 1, .group = group},
                        options);
}

static void edit_problem(const char *place, const char *key, const char *json)
{
    g_autoptr(cJSON) problem = cJSON_Duplicate(layer_json(PROBLEM), true);
    g_assert_true(cJSON_ReplaceItemInObject((cJSON *)test_item(problem, place), key, cJSON_Parse(json)));
    g_autofree char *text = cJSON_Print(problem);
    test_write(PROBLEM, "%s", text);
}

/* The kernel is faster in a larger work-group, which shows in its results at sizes beyond the captured one.
 * Only runs under the layer are short, so that no verdict rests on the machine's timing. */
static void test_prove(void)
{
    test_write("k.cl", "kernel void k0(global float *out, global float *in, int w, int s, int l, float f)\n"
                       "{ int x = get_global_id(0); out[x] = x < 262144 ? 2 : get_local_size(0); }\n");
    test_write("slow", "[ -n \"$SWARMTUNE_SHARED\" ] || sleep $1\nshift\n\"$@\" >digest\necho $$\n");
    const char *captured = write_launches("captured", 1 << 18, 1, ""),
               *larger = write_launches("larger", 1 << 19, 1, "");
    test_run(0, "capture --output work -- %s", captured);
    test_run(
        0, "tune work --kernel k0 --shapes checked --limit 'SWT_GROUP_X > 1' --kernel-budget 3 --workers 1");
    const cJSON *json =
        test_run(0, "prove --vouch k0 --rounds 1 --file digest --json -- sh slow 0 %s", larger)->json;
    g_assert_cmpstr(test_text(json, "kernels.0.verdict"), ==, "dropped: the results differ");
    test_assert_contains(test_text(json, "results.1.verdict"), "varies");
    g_assert_cmpstr(test_text(json, "results.2.verdict"), ==, "differs");
    g_assert_cmpfloat(test_number(json, "kernel_share"), >, 0);
    g_assert_cmpfloat(test_number(json, "kernel_share"), <, 1);
    test_assert_contains(test_run(0, "apply --vouch k0 --explain -- %s", captured)->messages, "dropped");
    json = test_run(0, "prove --vouch k0 --rounds 1 --file digest --json -- sh slow 3 %s", captured)->json;
    g_assert_cmpstr(test_text(json, "kernels.0.verdict"), ==, "kept");
    json = test_run(0, "apply --vouch k0 --json -- %s", larger)->json;
    g_assert_cmpstr(test_text(json, "changed.0.source"), ==, "predicted");
    g_assert_null(
        test_item(test_run(0, "apply --shapes checked --json -- %s", larger)->json, "changed")->child);
    test_assert_contains(test_run(2, "prove --file absent -- %s", captured)->messages, "--file absent");
}

static const cJSON *stored_best(void)
{
    return test_item(test_run(0, "best --json")->json, "best.0");
}

static void change_database(const char *statement)
{
    sqlite3 *connection = NULL;
    g_assert_cmpint(sqlite3_open(g_getenv("SWARMTUNE_DB"), &connection), ==, SQLITE_OK);
    g_assert_cmpint(sqlite3_exec(connection, statement, NULL, NULL, NULL), ==, SQLITE_OK);
    sqlite3_close(connection);
}

/* A busy machine is played by writing its times. The application's own work-group is the fastest by far. */
static void test_noise(void)
{
#define OWN "config = '{\"SWT_GROUP_X\":256}'"
#define ONE "config = '{\"SWT_GROUP_X\":1}'"
#define RIG(own_low)                                                                                  \
    "UPDATE trials SET stage = iif(" ONE ", 'winner', 'finalist'), time_ms = iif(" OWN ", 900, 300)," \
    " low_ms = iif(" OWN ", " own_low ", 290), high_ms = iif(" OWN ", 990, 400)"
    test_write("k.cl", "kernel void k0(global float *out, global float *in, int w, int s, int l, float f)\n"
                       "{ out[get_global_id(0)] = 2; }\n");
    const char *command = write_launches("captured", 1 << 18, 256, "");
    test_run(0, "capture --output work -- %s", command);
    edit_problem("ConfigurationSpace.TuningParameters.0", "Values", "\"[1, 256]\"");
    edit_problem("ConfigurationSpace", "Conditions", "[]");
    test_run(0, "tune work --shapes checked --workers 1");

    change_database(RIG("350"));
    test_run(0, "tune work --shapes checked --workers 1");
    g_assert_cmpfloat(test_number(stored_best(), "config.SWT_GROUP_X"), ==, 256);

    change_database(RIG("800"));
    g_assert_cmpfloat(test_number(stored_best(), "config.SWT_GROUP_X"), ==, 1);
    g_assert_nonnull(
        test_item(test_run(0, "apply --shapes checked --json -- %s", command)->json, "changed")->child);
    const cJSON *json = test_run(0, "measure " PROBLEM " --rounds 5 --workers 1 --json")->json;
    g_assert_cmpint(cJSON_GetArraySize(test_item(json, "trials")), ==, 1);
    g_assert_cmpfloat(test_number(stored_best(), "config.SWT_GROUP_X"), ==, 256);
    g_assert_cmpfloat(test_number(stored_best(), "time_ms"), <, 290);
    g_assert_null(
        test_item(test_run(0, "apply --shapes checked --json -- %s", command)->json, "changed")->child);
}

/* Of the first change, or NULL. */
static const char *applied_flags(const char *options, const char *command)
{
    const cJSON *first =
        test_item(test_run(0, "apply --always-build --json %s -- %s", options, command)->json, "changed")
            ->child;
    return first ? test_text(first, "flags") : NULL;
}

/* The macro costs time, and shows in the outputs only beyond the captured size. */
static void test_applied_macros(void)
{
    static const char *const cases[][2] = {{"#define IDLE 300", "-w"}, {"", "-DIDLE=300 -Werror"}};
    if (!layer_has_analyser()) {
        g_test_skip("built without LLVM");
        return;
    }
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
        test_write("k.cl",
                   "%s\nkernel void k0(global float *out, global float *in, int w, int s, int l, float f)\n"
                   "{ int x = get_global_id(0); volatile int n = 0; while (n < IDLE) n++; out[x] = x < 65536 "
                   "? 2 : n; }\n",
                   cases[index][0]);
        const char *captured = write_launches("captured", 1 << 16, 64, cases[index][1]),
                   *larger = write_launches("larger", 1 << 17, 64, cases[index][1]);
        test_run_words(0, g_strsplit("rm -rf work", " ", -1));
        test_run(0, "capture --output work -- %s", captured);
        edit_problem("ConfigurationSpace", "TuningParameters",
                     "[{\"Name\": \"SWT_GROUP_X\", \"Type\": \"int\", \"Values\": [64], \"Default\": 64},"
                     " {\"Name\": \"IDLE\", \"Type\": \"int\", \"Values\": [1, 300], \"Default\": 300}]");
        test_run(0, "tune work --workers 1");
        g_assert_cmpstr(applied_flags("", captured), ==, NULL);
        g_assert_cmpstr(applied_flags("--shapes checked", captured), ==, "-DSWT_DEFINE_IDLE=1");
        g_assert_cmpstr(applied_flags("--shapes checked", larger), ==, NULL);
        g_assert_cmpstr(test_run(0, "apply --always-build --vouch k0 -- %s", larger)->output, !=,
                        test_run(0, "apply -- %s", larger)->output);
    }
    g_remove(g_getenv("SWARMTUNE_DB"));
    edit_problem("KernelSpecification.LocalSize", "X", "\"SWT_GROUP_X // 2\"");
    test_assert_contains(test_run(0, "tune work --workers 1")->messages, "apply cannot use");
    g_assert_cmpstr(applied_flags("--shapes checked", write_launches("captured", 1 << 16, 64, cases[1][1])),
                    ==, NULL);
}

/* Each item of the padding costs time. Only the first kernel provably skips it. */
static void test_padding(void)
{
    static const char *const guards[] = {"x < l", "x < l || s", "x < l && get_global_size(0) > 99"};
    for (size_t index = 0; index < G_N_ELEMENTS(guards) && layer_has_analyser(); index++) {
        test_write("k.cl",
                   "kernel void k0(global float *out, global float *in, int w, int s, int l, float f)\n"
                   "{ int x = get_global_id(0); volatile int n = 0; while (n < 3000) n++; if (%s) out[x] = 2 "
                   "+ in[x]; }\n",
                   guards[index]);
        Launch launch = {.dimensions = 1, .columns = 1024, .rows = 1, .limit = 50, .group = 1024};
        test_run_words(0, g_strsplit("rm -rf work", " ", -1));
        test_run(0, "capture --output work -- %s", write_launch("captured", launch, ""));
        edit_problem("ConfigurationSpace.TuningParameters.0", "Values", "[16, 1024]");
        const cJSON *run =
            test_item(test_run(0, "tune work --flags none --workers 1 --json")->json, "runs.0");
        g_assert_cmpint(cJSON_GetArraySize(test_item(run, "trials")), ==, index == 0 ? 3 : 2);
        if (index == 1)
            test_run(0, "tune work --shapes checked --workers 1");
        static const int others[][3] = {
            {999, 0, 1}, {2000, 0, 1}, {50, 8, 0}, {0, 0, 0}}; /* limit, offset, is trimmed */
        for (size_t other = 0; other < G_N_ELEMENTS(others) && index < 2; other++) {
            launch.limit = others[other][0];
            launch.offset = others[other][1];
            launch.shift = 1;
            const char *command = write_launch("other", launch, "");
            const TestResult *applied = test_run(0, "apply --json -- %s", command);
            const cJSON *change = test_item(applied->json, "changed")->child;
            g_assert_cmpint(cJSON_IsTrue(cJSON_GetObjectItem(change, "trims_padding")), ==,
                            index == 0 && others[other][2]);
            test_assert_contains(applied->messages, test_run(0, "apply --db none.db -- %s", command)->output);
        }
    }
}

int main(int count, char **words)
{
    layer_test_init(&count, &words);
    test_add("/reach/defined-parameters", test_defined_parameters);
    test_add("/reach/drafts", test_drafts);
    test_add("/reach/second-input", test_second_input);
    test_add("/reach/noise", test_noise);
    test_add("/reach/applied-macros", test_applied_macros);
    test_add("/reach/padding", test_padding);
    test_add("/reach/prove", test_prove);
    return g_test_run();
}

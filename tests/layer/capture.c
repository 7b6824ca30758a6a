/* `capture`, on an application of our own. */
#include "tests/layer/support.h"

#include <ftw.h>
#include <glib/gstdio.h>
#include <signal.h>

/* The worker repeats the launch, and finds every bit of the application's results. */
static void assert_replays(const cJSON *index, const char *name)
{
    test_run(0, "measure %s --workers 1", layer_problem_path(index, name));
}

/* The first integer of the file that `json` is filled from. */
static int first_integer(const cJSON *json)
{
    g_autofree char *path = g_build_filename("work", test_text(json, "DataSource") + strlen("../"), NULL);
    g_autofree int *values = NULL;
    g_assert_true(g_file_get_contents(path, (char **)&values, NULL, NULL));
    return *values;
}

static off_t folder_bytes;

static int check_entry(G_GNUC_UNUSED const char *path, const struct stat *status, int kind,
                       G_GNUC_UNUSED struct FTW *walk)
{
    g_assert_cmpint(status->st_mode & 077, ==, 0);
    folder_bytes += kind == FTW_F ? status->st_size : 0;
    return 0;
}

/* Asserts that all in the capture is private. */
static off_t capture_bytes(void)
{
    folder_bytes = 0;
    g_assert_cmpint(nftw("work", check_entry, 8, FTW_PHYS), ==, 0);
    return folder_bytes;
}

static void test_ranking(void)
{
    umask(0);
    const cJSON *index = layer_capture("", "sizes"), *add = layer_kernel(index, "add");
    g_assert_cmpstr(test_text(index, "kernels.0.name"), ==, "churn");
    g_assert_cmpfloat(test_number(add, "launches"), ==, 100);
    g_assert_cmpint(cJSON_GetArraySize(test_item(add, "problems")), ==, 3);
    double shares = test_number(index, "kernels.0.problems.0.share"), largest = 0;
    for (const cJSON *problem = test_item(add, "problems.0"); problem; problem = problem->next) {
        g_autofree char *path = g_build_filename("work", test_text(problem, "file"), NULL);
        const cJSON *launch = test_item(layer_json(path), "KernelSpecification");
        double step = test_number(launch, "Arguments.2.FillValue");
        shares += test_number(problem, "share");
        largest = MAX(largest, step);
        g_assert_cmpfloat(test_number(launch, "ProblemSize.0"), ==, 16 * step);
        g_assert_cmpint(first_integer(test_item(launch, "Arguments.0")), ==, step - 1);
        g_assert_cmpint(first_integer(test_item(launch, "ReferenceArguments.0")), ==, step);
        g_assert_cmpstr(test_text(launch, "Arguments.1.AccessType"), ==, "ReadOnly");
    }
    g_assert_cmpfloat(largest, >=, 64);
    g_assert_cmpstr(test_text(layer_problem(index, "churn"), "Arguments.0.Type"), ==,
                    layer_has_analyser() ? "float" : "uint8");
    g_assert_cmpfloat_with_epsilon(shares, 1, 1e-9);
    g_assert_cmpint(capture_bytes(), <, 8 * 409600 + 65536); /* equal data is stored once */
}

static void test_disk_bound(void)
{
    const cJSON *index = layer_capture("--disk 1", "sizes");
    g_assert_cmpint(capture_bytes(), <=, 1 << 20);
    g_assert_cmpint(first_integer(test_item(layer_problem(index, "churn"), "Arguments.0")), ==, 0);
    test_assert_contains(test_text(layer_kernel(index, "add"), "not_captured"), "--disk");
}

static void test_arguments(void)
{
    const cJSON *index = layer_capture("", "arguments"), *launch = layer_problem(index, "everything");
    g_assert_true(cJSON_IsTrue(test_item(launch, "Captured.AliasedArguments")));
    g_assert_cmpfloat(test_number(launch, "GlobalOffset.0"), ==, 64);
    g_assert_cmpstr(test_text(launch, "Arguments.1.View.Of"), ==, test_text(launch, "Arguments.0.Name"));
    g_assert_cmpfloat(test_number(launch, "Arguments.3.View.Offset"), ==, 1536);
    g_assert_cmpint(first_integer(test_item(launch, "Arguments.12")), ==, 1024);
    g_assert_cmpint(cJSON_GetArraySize(test_item(launch, "ReferenceArguments")), ==, 3);
    assert_replays(index, "everything");
}

static void test_images(void)
{
    const cJSON *index = layer_capture("", "images");
    g_assert_cmpstr(test_text(layer_problem(index, "resample"), "Arguments.0.Type"), ==, "float");
    g_assert_cmpstr(test_text(layer_problem(index, "resample"), "Arguments.2.MemoryType"), ==, "Sampler");
    assert_replays(index, "resample");
}

static void test_threads_and_children(void)
{
    g_autofree char *arguments = g_strdup_printf("threads %s probes probe/1024/16", layer_application());
    const cJSON *index = layer_capture("", arguments);
    g_assert_cmpfloat(test_number(layer_kernel(index, "add"), "launches"), ==, 400);
    g_assert_cmpint(cJSON_GetArraySize(test_item(layer_kernel(index, "add"), "problems")), ==, 1);
    g_assert_cmpint(first_integer(test_item(layer_problem(index, "probe"), "ReferenceArguments.0")), ==, 16);
}

static void test_gated_launches(void)
{
    const cJSON *index = layer_capture("", "gated");
    g_assert_cmpint(first_integer(test_item(layer_problem(index, "add"), "Arguments.1")), ==, 9);
    g_assert_cmpint(first_integer(test_item(layer_problem(index, "fragile"), "Arguments.1")), ==, 10);
    g_assert_cmpstr(test_text(layer_problem(index, "add"), "Arguments.0.AccessType"), ==, "ReadWrite");
    g_assert_cmpfloat(test_number(layer_kernel(index, "fragile"), "time_ms"), >, 0);
}

static void test_view_is_unchanged(void)
{
    const cJSON *index = layer_capture("", "queries");
    g_assert_cmpfloat(test_number(index, "kernels.0.launches"), ==, 4);
    g_assert_cmpstr(test_text(layer_problem(index, "probe"), "CompilerOptions.0"), ==, "-DMARK=0");
}

static void test_binaries_and_shared_memory(void)
{
    const cJSON *index = layer_capture("", "cached unknown.bin");
    test_assert_contains(test_text(layer_kernel(index, "cached"), "not_captured"), "binary");
    test_assert_contains(test_text(layer_kernel(index, "add"), "not_captured"), "shared virtual memory");

    test_run(0, "capture --output first -- %s cached known.bin", layer_application());
    index = test_run(0, "capture --output second --json -- %s cached known.bin", layer_application())->json;
    test_item(layer_kernel(index, "cached"), "problems.0");
}

static void test_linked_program(void)
{
    assert_replays(layer_capture("", "linked"), "linked");
}

static void test_handles_and_kill(void)
{
    const char *expected = layer_plain_output("handles");
    g_assert_cmpstr(
        test_run(128 + SIGKILL, "capture --output work -- %s handles", layer_application())->output, ==,
        expected);
    const cJSON *index = layer_json("work/capture.json");
    g_assert_cmpint(cJSON_GetArraySize(test_item(index, "kernels")), ==, 3);
    for (const cJSON *kernel = test_item(index, "kernels.0"); kernel; kernel = kernel->next)
        g_assert_cmpfloat(test_number(kernel, "launches"), ==, kernel == layer_kernel(index, "add") ? 1 : 2);
    g_assert_cmpint(first_integer(test_item(layer_problem(index, "add"), "ReferenceArguments.0")), ==, 42);
}

static void test_no_layer(void)
{
    const TestResult *result = test_run(
        1, "capture --output work -- env -u OPENCL_LAYERS %s probes probe/1024/16", layer_application());
    test_assert_contains(result->messages, "never loaded");
    g_assert_cmpstr(result->output, ==, "16:0");
    g_assert_false(g_file_test("work", G_FILE_TEST_EXISTS));
    g_assert_cmpstr(test_run(7, "capture --output work -- sh -c 'echo $0 $1; exit 7' -- --help")->output, ==,
                    "-- --help\n");
    test_assert_contains(test_run(0, "apply -- true")->messages, "never loaded");
    test_run(128 + SIGTERM, "apply -- sh -c 'kill $$'");
    test_run(9, "apply -- sh -c 'trap \"exit 9\" TERM; (kill $PPID); while :; do sleep 0.05; done'");
}

static void test_bad_usage(void)
{
    test_assert_contains(test_run(2, "capture -- true")->messages, "--output");
    test_assert_contains(test_run(2, "capture --output work -- ./absent")->messages, "./absent");
    test_assert_contains(test_run(2, "apply --flags all -- true")->messages, "--flags");
    g_assert_cmpint(g_mkdir("empty", 0700), ==, 0);
    test_run(1, "capture --output empty -- true");
    g_assert_cmpint(g_rmdir("empty"), ==, 0);
    test_write("work/mine.txt", "kept");
    test_assert_contains(test_run(2, "capture --output work -- touch ran")->messages, "not empty");
    test_run(2, "capture --output work/mine.txt -- touch ran");
    g_assert_false(g_file_test("ran", G_FILE_TEST_EXISTS));
    g_assert_true(g_file_test("work/mine.txt", G_FILE_TEST_IS_REGULAR));
}

int main(int count, char **words)
{
    layer_test_init(&count, &words);
    test_add("/capture/ranking", test_ranking);
    test_add("/capture/disk-bound", test_disk_bound);
    test_add("/capture/arguments", test_arguments);
    test_add("/capture/images", test_images);
    test_add("/capture/threads-and-children", test_threads_and_children);
    test_add("/capture/gated-launches", test_gated_launches);
    test_add("/capture/view-is-unchanged", test_view_is_unchanged);
    test_add("/capture/binaries-and-shared-memory", test_binaries_and_shared_memory);
    test_add("/capture/linked-program", test_linked_program);
    test_add("/capture/handles-and-kill", test_handles_and_kill);
    test_add("/capture/no-layer", test_no_layer);
    test_add("/capture/bad-usage", test_bad_usage);
    return g_test_run();
}

#include "tests/layer/support.h"

void layer_test_init(int *count, char ***words)
{
    test_init(count, words);
    g_autofree char *cache = g_test_build_filename(G_TEST_BUILT, "tests/layer/cache", NULL);
    g_setenv("POCL_CACHE_DIR", cache, true);
    g_setenv("CUDA_CACHE_PATH", cache, true);
    g_setenv("XDG_CACHE_HOME", "cache", true);
}

static char *kept(char *text)
{
    g_test_queue_free(text);
    return text;
}

bool layer_has_analyser(void)
{
    return g_file_test(g_test_get_filename(G_TEST_BUILT, "swarmtune-analyse", NULL), G_FILE_TEST_EXISTS);
}

const char *layer_application(void)
{
    return kept(g_shell_quote(g_test_get_filename(G_TEST_BUILT, "tests/layer/application", NULL)));
}

const char *layer_plain_output(const char *arguments)
{
    char *output = NULL;
    g_assert_true(g_spawn_command_line_sync(kept(g_strjoin(" ", layer_application(), arguments, NULL)),
                                            &output, NULL, NULL, NULL));
    g_assert_cmpstr(output, !=, "");
    return kept(output);
}

const cJSON *layer_json(const char *path)
{
    g_autofree char *text = NULL;
    g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
    cJSON *json = cJSON_Parse(text);
    g_test_queue_destroy((GDestroyNotify)cJSON_Delete, json);
    return json;
}

const cJSON *layer_capture(const char *options, const char *arguments)
{
    const char *expected = layer_plain_output(arguments);
    g_assert_cmpstr(
        test_run(0, "capture --output work %s -- %s %s", options, layer_application(), arguments)->output, ==,
        expected);
    return layer_json("work/capture.json");
}

const cJSON *layer_kernel(const cJSON *index, const char *name)
{
    const cJSON *kernel = test_item(index, "kernels.0");
    while (kernel && !g_str_equal(test_text(kernel, "name"), name))
        kernel = kernel->next;
    g_assert_nonnull(kernel);
    return kernel;
}

const char *layer_problem_path(const cJSON *index, const char *name)
{
    return kept(g_build_filename("work", test_text(layer_kernel(index, name), "problems.0.file"), NULL));
}

const cJSON *layer_problem(const cJSON *index, const char *name)
{
    return test_item(layer_json(layer_problem_path(index, name)), "KernelSpecification");
}

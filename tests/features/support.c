#include "tests/features/support.h"

#include <glib/gstdio.h>
#include <sys/wait.h>
#include <unistd.h>

bool need_analyser(void)
{
    g_auto(GStrv) words = test_command_line("devices");
    g_autofree char *analyser = g_strconcat(words[0], "-analyse", NULL);
    if (!g_file_test(analyser, G_FILE_TEST_IS_EXECUTABLE))
        g_test_skip("built without LLVM");
    return !g_test_failed();
}

const cJSON *analyse(const char *source, const char *options)
{
    test_write("k.cl", "%s", source);
    return test_run(0, "features k.cl --json --options '%s'", options)->json;
}

double kernel_feature(const cJSON *answer, unsigned kernel, const char *name)
{
    g_autofree char *path = g_strdup_printf("kernels.%u.static.%s", kernel, name);
    return test_number(answer, path);
}

char *run_without_analyser(int expected_status, const char *arguments, cJSON **json)
{
    g_auto(GStrv) words = test_command_line(arguments);
    g_autofree char *program = NULL, *output = NULL;
    size_t size = 0;
    g_assert_true(g_file_get_contents(words[0], &program, &size, NULL));
    g_assert_true(
        g_file_set_contents_full("swarmtune", program, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0700, NULL));
    if (!g_file_test("swarmtune-worker", G_FILE_TEST_EXISTS))
        g_assert_no_errno(
            symlink(g_test_get_filename(G_TEST_BUILT, "swarmtune-worker", NULL), "swarmtune-worker"));
    g_free(words[0]);
    words[0] = g_strdup("./swarmtune");
    char *messages = NULL;
    int status = 0;
    g_assert_true(
        g_spawn_sync(NULL, words, NULL, G_SPAWN_DEFAULT, NULL, NULL, &output, &messages, &status, NULL));
    g_test_message("%s", messages);
    g_assert_true(WIFEXITED(status));
    g_assert_cmpint(WEXITSTATUS(status), ==, expected_status);
    *json = cJSON_Parse(output);
    return messages;
}

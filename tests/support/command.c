#include "tests/support/command.h"

#include "base/installation.h"

#include <ftw.h>
#include <glib/gstdio.h>
#include <sys/wait.h>

void test_init(int *count, char ***words)
{
    g_test_init(count, words, NULL);
    swt_private_folder = g_test_get_dir(G_TEST_BUILT);
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status, G_GNUC_UNUSED int kind,
                        G_GNUC_UNUSED struct FTW *walk)
{
    return remove(path);
}

static void run_in_scratch_folder(gconstpointer test)
{
    g_autofree char *previous = g_get_current_dir();
    g_autofree char *folder = g_dir_make_tmp("swarmtune-test-XXXXXX", NULL);
    g_autofree char *database = g_build_filename(folder, "results.db", NULL);
    g_assert_cmpint(g_chdir(folder), ==, 0);
    g_setenv("SWARMTUNE_DB", database, true);
    ((void (*)(void))test)();
    g_assert_cmpint(g_chdir(previous), ==, 0);
    nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

void test_add(const char *path, void (*test)(void))
{
    g_test_add_data_func(path, (gconstpointer)test, run_in_scratch_folder);
}

void test_write(const char *path, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *folder = g_path_get_dirname(path);
    g_assert_cmpint(g_mkdir_with_parents(folder, 0700), ==, 0);
    g_assert_true(g_file_set_contents(path, text, -1, NULL));
}

const char *test_source_path(const char *path)
{
    return g_test_get_filename(G_TEST_DIST, path, NULL);
}

GStrv test_command_line(const char *arguments)
{
    g_autofree char *program = g_shell_quote(g_test_get_filename(G_TEST_BUILT, "swarmtune", NULL));
    g_autofree char *line = g_strjoin(" ", program, arguments, NULL);
    GStrv words = NULL;
    g_assert_true(g_shell_parse_argv(line, NULL, &words, NULL));
    return words;
}

static void free_result(gpointer data)
{
    TestResult *result = data;
    g_free(result->output);
    g_free(result->messages);
    cJSON_Delete(result->json);
    g_free(result);
}

const TestResult *test_run(int expected_status, const char *format, ...)
{
    va_list list;
    va_start(list, format);
    g_autofree char *arguments = g_strdup_vprintf(format, list);
    va_end(list);
    return test_run_words(expected_status, test_command_line(arguments));
}

const TestResult *test_run_words(int expected_status, GStrv words)
{
    g_test_queue_destroy((GDestroyNotify)g_strfreev, words);
    g_autofree char *line = g_strjoinv(" ", words);
    TestResult *result = g_new0(TestResult, 1);
    g_test_queue_destroy(free_result, result);
    int status = 0;
    g_assert_true(g_spawn_sync(NULL, words, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &result->output,
                               &result->messages, &status, NULL));
    result->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    if (result->status != expected_status)
        g_printerr("%s\n%s%s", line, result->output, result->messages);
    g_assert_cmpint(result->status, ==, expected_status);
    if (g_strv_contains((const char *const *)words, "--json")) {
        result->json = cJSON_ParseWithOpts(result->output, NULL, true);
        g_assert_true(cJSON_IsObject(result->json));
    }
    return result;
}

const cJSON *test_item(const cJSON *json, const char *path)
{
    g_auto(GStrv) steps = g_strsplit(path, ".", -1);
    const cJSON *item = json;
    for (char **step = steps; *step; step++) {
        item = cJSON_IsArray(item) ? cJSON_GetArrayItem(item, (int)g_ascii_strtoll(*step, NULL, 10))
                                   : cJSON_GetObjectItemCaseSensitive(item, *step);
        if (!item)
            g_error("no %s in %s", path, cJSON_PrintUnformatted(json));
    }
    return item;
}

double test_number(const cJSON *json, const char *path)
{
    const cJSON *item = test_item(json, path);
    g_assert_true(cJSON_IsNumber(item));
    return item->valuedouble;
}

const char *test_text(const cJSON *json, const char *path)
{
    const cJSON *item = test_item(json, path);
    g_assert_true(cJSON_IsString(item));
    return item->valuestring;
}

void test_assert_contains(const char *text, const char *part)
{
    if (!strstr(text, part))
        g_error("no '%s' in: %s", part, text);
}

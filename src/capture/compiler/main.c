/* swarmtune-compiler: `build` and `measure` are a captured build's Build and Measure commands, and
 * `intercept` stands in for a compiler.
 */
#include "base/tree.h"
#include "capture/compiler/building.h"
#include "capture/compiler/functions.h"
#include "capture/compiler/preload.h"
#include "problem/commands.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

static bool build(GError **error)
{
    g_autoptr(cJSON) record = swt_recording_read(SWT_RECORD_NAME, error), config = cJSON_CreateObject();
    SWT_JSON_FOR_EACH(name, cJSON_GetObjectItem(record, "parameters"))
        if (*(g_getenv(name->valuestring ?: "") ?: ""))
            cJSON_AddStringToObject(config, name->valuestring, g_getenv(name->valuestring));
    g_autofree char *folder = g_get_current_dir();
    return record && swt_recording_check(record, error) &&
           swt_recording_build(record, config, g_getenv(SWT_CACHE_VARIABLE), folder, error);
}

/* One write, since a build may run many compilers at once. */
static bool log_call(const SwtCompilerCall *call, GError **error)
{
    const char *path = g_getenv(SWT_LOG_VARIABLE) ?: "/dev/null";
    g_autofree char *folder = realpath(".", NULL);
    g_autoptr(cJSON) json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "folder", folder ?: "");
    cJSON_AddItemToObject(
        json, "words",
        cJSON_CreateStringArray((const char *const *)call->words, (int)g_strv_length(call->words)));
    g_autofree char *text = cJSON_PrintUnformatted(json), *line = g_strconcat(text, "\n", NULL);
    int file = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
    bool is_written =
        file >= 0 && write(file, line, strlen(line)) == (ssize_t)strlen(line) && close(file) == 0;
    return is_written || swt_fail(error, SWT_ERROR_MACHINE, "%s: %s", path, g_strerror(errno));
}

/* Flags are known to be right only with the compiler and the options that were captured. */
static const cJSON *find_unit(const cJSON *record, const SwtCompilerCall *call, const char *source)
{
    g_autofree char *path = realpath(source, NULL), *compiler = realpath(call->words[0], NULL);
    g_autoptr(cJSON) options = swt_call_words(call, SWT_WORD_OPTION);
    bool is_hot = false;
    SWT_JSON_FOR_EACH(unit, cJSON_GetObjectItem(record, "units")) {
        if (g_strcmp0(path, swt_recording_text(unit, "path")) != 0)
            continue;
        g_autofree char *own = realpath(swt_recording_text(unit, "compiler"), NULL);
        if (g_strcmp0(own, compiler) == 0 &&
            cJSON_Compare(options, cJSON_GetObjectItem(unit, "options"), true))
            return unit;
        is_hot = true;
    }
    if (is_hot)
        fprintf(stderr,
                "swarmtune: %s is left as it is: its compiler or its options are not the captured ones\n",
                source);
    return NULL;
}

/* The tool's messages go to the user. */
static bool run_openly(GStrvBuilder *builder)
{
    g_auto(GStrv) words = g_strv_builder_end(builder);
    int status = 1;
    g_autoptr(GError) cause = NULL;
    if (!g_spawn_sync(NULL, words, NULL, G_SPAWN_LEAVE_DESCRIPTORS_OPEN, NULL, NULL, NULL, NULL, &status,
                      &cause))
        fprintf(stderr, "swarmtune: %s\n", cause->message);
    return status == 0;
}

static bool compile(const cJSON *record, const SwtCompilerCall *call, const cJSON *unit, const char *source,
                    const char *object)
{
    g_auto(GStrv) flags =
        unit ? swt_recording_flags(record, unit, cJSON_GetObjectItem(record, "config")) : NULL;
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add(words, flags ? flags[0] : call->words[0]);
    for (size_t index = 1; call->words[index]; index++)
        if (call->roles[index] == SWT_WORD_OPTION || call->roles[index] == SWT_WORD_SIDE_OUTPUT)
            g_strv_builder_add(words, call->words[index]);
    if (flags)
        g_strv_builder_addv(words, (const char **)flags + 1);
    g_strv_builder_add_many(words, "-c", source, "-o", object, NULL);
    return run_openly(words) && (!unit || log_call(call, NULL));
}

/* Each source is compiled alone, in its order, with its own flags. */
static bool call_tuned(const cJSON *record, const SwtCompilerCall *call, const cJSON *const *units)
{
    bool links = call->kind == SWT_CALL_LINKS;
    g_autofree char *scratch = links ? g_dir_make_tmp("swarmtune-XXXXXX", NULL) : NULL;
    g_autoptr(GStrvBuilder) link = g_strv_builder_new();
    bool is_going = !links || scratch;
    for (size_t index = 0; call->words[index] && is_going; index++) {
        g_autofree char *object = NULL;
        if (call->roles[index] == SWT_WORD_SOURCE) {
            object = links ? g_strdup_printf("%s/%zu.o", scratch, index)
                           : swt_call_object(call, call->words[index]);
            is_going = compile(record, call, units[index], call->words[index], object);
        }
        g_strv_builder_add(link, object ?: call->words[index]);
    }
    g_strv_builder_add_many(link, swt_recording_link_flag(record, cJSON_GetObjectItem(record, "config")),
                            NULL);
    is_going = is_going && (!links || run_openly(link));
    if (scratch)
        swt_tree_remove(scratch);
    return is_going;
}

static bool intercept(char **words, GError **error)
{
    g_unsetenv(SWT_INTERCEPTOR_VARIABLE);
    g_auto(SwtCompilerCall) call = swt_call_parse(g_strdupv(words));
    const char *path = call.kind == SWT_CALL_OTHER ? NULL : g_getenv(SWT_RECORD_VARIABLE);
    g_autoptr(cJSON) record = path ? swt_recording_read(path, error) : NULL;
    if (path ? !record : call.kind != SWT_CALL_OTHER && !log_call(&call, error))
        return false;
    g_autofree const cJSON **units = g_new0(const cJSON *, g_strv_length(words));
    bool is_tuned =
        call.kind == SWT_CALL_LINKS && swt_recording_link_flag(record, cJSON_GetObjectItem(record, "config"));
    for (size_t index = 0; record && words[index]; index++)
        if (call.roles[index] == SWT_WORD_SOURCE)
            is_tuned |= (units[index] = find_unit(record, &call, words[index])) != NULL;
    if (is_tuned)
        return call_tuned(record, &call, units);
    execv(call.words[0], call.words);
    return swt_fail(error, SWT_ERROR_MACHINE, "%s: %s", words[0], g_strerror(errno));
}

int main(int count, char **words)
{
    g_autoptr(GError) error = NULL;
    bool is_done = count == 2 && g_str_equal(words[1], "build")     ? build(&error)
                   : count == 2 && g_str_equal(words[1], "measure") ? swt_functions_print_metrics(&error)
                   : count > 2 && g_str_equal(words[1], "intercept")
                       ? intercept(words + 2, &error)
                       : swt_fail(&error, SWT_ERROR_INPUT, SWT_COMPILER_PROGRAM " is for swarmtune to start");
    if (error)
        fprintf(stderr, "swarmtune: %s\n", error->message);
    return is_done ? EXIT_SUCCESS : EXIT_FAILURE;
}

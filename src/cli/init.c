#include "cli/command.h"
#include "features/draft.h"

static char *default_output(const char *path)
{
    const char *dot = strrchr(path, '.');
    return g_strdup_printf("%.*s.json", (int)(dot && !strchr(dot, '/') ? (size_t)(dot - path) : strlen(path)),
                           path);
}

static void report(const SwtInvocation *invocation, const char *output, const GPtrArray *notes)
{
    swt_json_add_text(invocation->json, "output", output);
    cJSON *list = cJSON_AddArrayToObject(invocation->json, "notes");
    for (guint index = 0; index < notes->len; index++)
        cJSON_AddItemToArray(list, cJSON_CreateString(notes->pdata[index]));
    if (invocation->wants_json)
        return;
    g_autofree char *quoted = g_shell_quote(output);
    fprintf(stderr, "Wrote %s. Its sizes and data are made up: check them, then run\n  swarmtune tune %s\n",
            output, strpbrk(output, " '\"$&;()") ? quoted : output);
    for (guint index = 0; index < notes->len; index++)
        fprintf(stderr, "%s\n", (const char *)notes->pdata[index]);
}

static bool run(SwtInvocation *invocation, GError **error)
{
    g_autofree char *kernel = NULL, *given_options = NULL, *output = NULL;
    gboolean overwrites = false;
    const GOptionEntry entries[] = {
        {"kernel", 0, 0, G_OPTION_ARG_FILENAME, &kernel, "The kernel (default: the first)", "NAME"},
        {"options", 0, 0, G_OPTION_ARG_FILENAME, &given_options, "Build options; their macros are not tuned",
         "'-DN=8 -I DIR'"},
        {"output", 0, 0, G_OPTION_ARG_FILENAME, &output, "The problem file (default: KERNEL.json)", "FILE"},
        {"force", 0, 0, G_OPTION_ARG_NONE, &overwrites, "Replace the file if it exists", NULL},
        G_OPTION_ENTRY_NULL,
    };
    if (!swt_command_parse(invocation, entries, error))
        return false;
    const char *path = invocation->operands[0];
    output = output ?: default_output(path);
    if (!overwrites && g_file_test(output, G_FILE_TEST_IS_REGULAR))
        return swt_fail(error, SWT_ERROR_INPUT,
                        "%s exists; --output names another file, and --force replaces it", output);
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    if (!swt_draft_write(path, kernel, given_options ?: "", output, notes, error))
        return false;
    report(invocation, output, notes);
    return true;
}

const SwtCommand swt_init_command = {
    .name = "init",
    .operands = "KERNEL.cl|KERNEL.cu",
    .summary = "Write a starting problem from a kernel's signature and macros",
    .example = "swarmtune init saxpy.cl && swarmtune tune saxpy.json",
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};

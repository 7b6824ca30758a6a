#include "cli/command.h"

#include <math.h>
#include <stdio.h>

const char *swt_command_word(const SwtCommand *command)
{
    const char *space = strrchr(command->name, ' ');
    return space ? space + 1 : command->name;
}

const SwtCommand *swt_command_find(const SwtCommand *const *commands, const char *word)
{
    while (*commands && !g_str_equal(word, swt_command_word(*commands)))
        commands++;
    return *commands;
}

void swt_command_visit_options(const SwtCommand *command, SwtOptionVisitor *visitor, void *data)
{
    g_autoptr(cJSON) json = cJSON_CreateObject();
    g_autoptr(GError) error = NULL;
    char *words[] = {(char *)command->name, NULL};
    SwtInvocation invocation = {command, words, .json = json, .visitor = visitor, .visitor_data = data};
    command->run(&invocation, &error);
}

static void append_options(GArray *all, const GOptionEntry *options)
{
    for (; options && options->long_name; options++)
        g_array_append_vals(all, options, 1);
}

bool swt_command_parse(SwtInvocation *invocation, const GOptionEntry *options, GError **error)
{
    return swt_command_parse_both(invocation, options, NULL, error);
}

bool swt_command_parse_both(SwtInvocation *invocation, const GOptionEntry *own, const GOptionEntry *shared,
                            GError **error)
{
    const SwtCommand *command = invocation->command;
    const GOptionEntry common[] = {
        {"db", 0, 0, G_OPTION_ARG_FILENAME, &invocation->database_path,
         "The results database (default: $SWARMTUNE_DB, else swarmtune/results.db in the XDG data folder)",
         "FILE"},
        {"json", 0, 0, G_OPTION_ARG_NONE, &invocation->wants_json, "Print one JSON object", NULL},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GArray) options = g_array_new(true, true, sizeof(GOptionEntry));
    append_options(options, own);
    append_options(options, shared);
    append_options(options, common);
    if (invocation->visitor) {
        invocation->visitor(command, (const GOptionEntry *)options->data, invocation->visitor_data);
        return swt_fail(error, SWT_ERROR_INTERRUPTED, "only the options were asked for");
    }
    const GOptionEntry operands[] = {
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &invocation->operands, NULL,
         command->operands},
        G_OPTION_ENTRY_NULL,
    };
    g_autofree char *program = g_strconcat("swarmtune ", command->name, NULL);
    g_autofree char *example = g_strconcat("Example:\n  ", command->example, "\n", NULL);
    g_set_prgname(program);
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_summary(context, command->summary);
    g_option_context_set_description(context, example);
    g_option_context_add_main_entries(context, (const GOptionEntry *)options->data, NULL);
    g_option_context_add_main_entries(context, operands, NULL);

    g_auto(GStrv) words = g_strdupv(invocation->words);
    g_autoptr(GError) cause = NULL;
    if (!g_option_context_parse_strv(context, &words, &cause))
        return swt_fail(error, SWT_ERROR_INPUT, "%s; see '%s --help'", cause->message, program);
    if (!invocation->operands)
        invocation->operands = g_new0(char *, 1);
    guint count = g_strv_length(invocation->operands);
    if (count < command->min_operands)
        return swt_fail(error, SWT_ERROR_INPUT, "%s needs %s; see '%s --help'", command->name,
                        command->operands, program);
    if (count > command->max_operands)
        return swt_fail(error, SWT_ERROR_INPUT, "unexpected argument '%s'; see '%s --help'",
                        invocation->operands[command->max_operands], program);
    return true;
}

void swt_command_note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fprintf(stderr, "swarmtune: %s\n", text);
}

static void show_note(const char *text, G_GNUC_UNUSED void *data)
{
    swt_command_note("%s", text);
}

const SwtNotes swt_command_notes = {.show = show_note};

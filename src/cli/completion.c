#include "cli/completion.h"

typedef struct {
    const char *previous, *current;
} Cursor;

static void offer(const Cursor *cursor, const char *candidate)
{
    if (g_str_has_prefix(candidate, cursor->current))
        puts(candidate);
}

/* Those of a value described as "N|all" are the words in lower case. */
static void offer_choices(const Cursor *cursor, const char *description)
{
    g_auto(GStrv) choices = g_strsplit(description, "|", -1);
    for (char **choice = choices; *choice; choice++)
        if (g_ascii_islower(**choice))
            offer(cursor, *choice);
}

static void offer_options(G_GNUC_UNUSED const SwtCommand *command, const GOptionEntry *options, void *data)
{
    const Cursor *cursor = data;
    for (; options->long_name; options++) {
        g_autofree char *name = g_strconcat("--", options->long_name, NULL);
        if (*cursor->current == '-' && !(options->flags & G_OPTION_FLAG_HIDDEN))
            offer(cursor, name);
        else if (options->arg_description && g_str_equal(name, cursor->previous))
            offer_choices(cursor, options->arg_description);
    }
}

void swt_completion_print(const SwtCommand *const *commands, char **words)
{
    guint last = g_strv_length(words) - 1;
    Cursor cursor = {"", words[last]};
    for (guint index = 0; index < last; index++) {
        if (g_str_equal(words[index], "--"))
            return;
        if (!g_str_equal(words[index], "=")) /* bash makes three words of --name=value */
            cursor.previous = words[index];
    }
    const SwtCommand *command = last > 0 ? swt_command_find(commands, words[0]) : NULL;
    if (last > 0 && !command)
        return;
    if (command && command->subcommands) {
        swt_completion_print(command->subcommands, words + 1);
        return;
    }
    if (command)
        swt_command_visit_options(command, offer_options, &cursor);
    for (; !command && *commands; commands++)
        offer(&cursor, swt_command_word(*commands));
    if (*cursor.current == '-')
        offer(&cursor, "--help");
}

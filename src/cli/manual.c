#include "config.h"

#include "cli/manual.h"

static const char GENERAL_SECTIONS[] =
    ".SH EXIT STATUS\n"
    ".TP\n.B 0\nDone.\n"
    ".TP\n.B 1\nNo valid configuration, no answer, or a failure of the machine.\n"
    ".TP\n.B 2\nBad usage or bad input.\n"
    ".TP\n.B 130\nInterrupted. All that was measured is kept.\n"
    ".SH ENVIRONMENT\n"
    ".TP\n.B SWARMTUNE_DB\nThe results database, unless\n.B \\-\\-db\nnames one.\n"
    ".TP\n.B XDG_DATA_HOME\nHolds the default database,\n.IR swarmtune/results.db .\n"
    ".TP\n.B XDG_CACHE_HOME\nHolds built programs, analyses and the folders of runs, under\n.IR swarmtune .\n"
    ".SH SEE ALSO\n"
    "The manual, which starts at\n.I share/doc/swarmtune/README.md\nunder the installation's prefix.\n";

/* Appends a macro's line or, with an empty `macro`, a line of text. Roff acts on nothing in the text. */
static G_GNUC_PRINTF(3, 4) void add_line(GString *page, const char *macro, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_string_append_printf(page, "%s%s\\&", macro, *macro ? " " : "");
    static const char special[] = "\\-'\"";
    static const char *const escapes[] = {"\\e", "\\-", "\\(aq", "\\(dq"};
    for (const char *letter = text; *letter; letter++) {
        const char *found = strchr(special, *letter);
        if (found)
            g_string_append(page, escapes[found - special]);
        else
            g_string_append_c(page, *letter);
    }
    g_string_append_c(page, '\n');
}

static char *page_name(const SwtCommand *command)
{
    return g_strdelimit(g_strconcat("swarmtune ", command->name, NULL), " ", '-');
}

static GString *start_page(const char *name, const char *summary)
{
    GString *page = g_string_new(NULL);
    g_autofree char *title = g_ascii_strup(name, -1);
    g_string_printf(page, ".TH %s 1 \"\" \"" PACKAGE_STRING "\"\n.nh\n.ad l\n.SH NAME\n", title);
    g_string_append_printf(page, "%s \\- ", name);
    add_line(page, "", "%c%s", g_ascii_tolower(*summary), summary + 1);
    g_string_append(page, ".SH SYNOPSIS\n");
    return page;
}

static bool save_page(const GString *page, const char *name, const char *folder, GError **error)
{
    g_autofree char *path = g_strdup_printf("%s/%s.1", folder, name);
    return g_file_set_contents(path, page->str, page->len, error);
}

static void add_options(G_GNUC_UNUSED const SwtCommand *command, const GOptionEntry *options, void *page)
{
    g_string_append(page, ".SH OPTIONS\n");
    for (; options->long_name; options++) {
        if (options->flags & G_OPTION_FLAG_HIDDEN)
            continue;
        const char letter[] = {'-', options->short_name, ',', ' ', 0};
        g_string_append(page, ".TP\n");
        add_line(page, ".B", "%s--%s%s%s", options->short_name ? letter : "", options->long_name,
                 options->arg_description ? " " : "", options->arg_description ?: "");
        add_line(page, "", "%s.", options->description);
    }
}

static void add_commands(GString *page, const SwtCommand *const *commands)
{
    g_string_append(page, ".SH COMMANDS\n");
    for (; *commands; commands++) {
        g_autofree char *name = page_name(*commands);
        g_string_append(page, ".TP\n");
        add_line(page, ".BR", "%s (1)", name);
        add_line(page, "", "%s.", (*commands)->summary);
    }
}

static bool write_pages(const SwtCommand *const *commands, const char *folder, GError **error)
{
    for (; commands && *commands; commands++) {
        const SwtCommand *command = *commands;
        g_autofree char *name = page_name(command);
        g_autoptr(GString) page = start_page(name, command->summary);
        add_line(page, ".B", "swarmtune %s", command->name);
        add_line(page, "", "%s[OPTION...]%s%s", command->subcommands ? "COMMAND " : "",
                 command->operands ? " " : "", command->operands ?: "");
        if (command->subcommands)
            add_commands(page, command->subcommands);
        else
            swt_command_visit_options(command, add_options, page);
        g_string_append(page, ".SH EXAMPLE\n.EX\n");
        add_line(page, "", "%s", command->example);
        g_string_append(page, ".EE\n.SH SEE ALSO\n.BR swarmtune (1)\n");
        if (!save_page(page, name, folder, error) || !write_pages(command->subcommands, folder, error))
            return false;
    }
    return true;
}

bool swt_manual_write(const SwtCommand *const *commands, const char *folder, GError **error)
{
    g_autoptr(GString) page = start_page("swarmtune", SWT_PROGRAM_SUMMARY);
    g_string_append(page, ".B swarmtune\nCOMMAND [OPTION...]\n.br\n"
                          "mpirun \\-n N\n.B swarmtune\\-mpi\nCOMMAND [OPTION...]\n");
    add_commands(page, commands);
    g_string_append(page, GENERAL_SECTIONS);
    g_autoptr(GString) alias = g_string_new(".so man1/swarmtune.1\n");
    return write_pages(commands, folder, error) && save_page(alias, "swarmtune-mpi", folder, error) &&
           save_page(page, "swarmtune", folder, error);
}

#include "config.h"

#include "base/expression/suggest.h"
#include "base/terminal.h"
#include "capture/run.h"
#include "cli/completion.h"
#include "cli/main.h"
#include "cli/manual.h"

#include <errno.h>
#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

/* In the order that --help lists them; X(name) stands for swt_name_command. */
// clang-format off
#define COMMANDS(X) \
    /* Tuning */ \
    X(devices) \
    X(init) \
    X(tune) \
    X(campaign) \
    X(measure) \
    X(space) \
    /* Applications */ \
    X(capture) \
    X(apply) \
    X(prove) \
    /* Settings without tuning */ \
    X(predict) \
    X(train) \
    X(sweep) \
    X(features) \
    /* Searching without a device */ \
    X(replay) \
    /* Workloads */ \
    X(run) \
    /* Results */ \
    X(best) \
    X(list) \
    X(show) \
    X(compare) \
    X(sql) \
    X(report) \
    X(import) \
    X(export) \
    X(remove)

// clang-format on

#define DECLARE(name) extern const SwtCommand swt_##name##_command;
#define LIST(name) &swt_##name##_command,
COMMANDS(DECLARE)
static const SwtCommand *const commands[] = {COMMANDS(LIST) NULL};

enum { EXIT_NO_ANSWER = 1, EXIT_BAD_INPUT = 2, EXIT_INTERRUPTED = 130 };

static void print_usage(FILE *stream)
{
    fputs("Usage: swarmtune COMMAND [OPTION...]\n\n" SWT_PROGRAM_SUMMARY ".\n\n", stream);
    for (const SwtCommand *const *command = commands; *command; command++)
        fprintf(stream, "  %-9s %s\n", (*command)->name, (*command)->summary);
    fputs("\n'swarmtune COMMAND --help' gives a command's options and an example.\n", stream);
}

static int exit_status(const GError *error)
{
    if (!error)
        return EXIT_SUCCESS;
    if (g_error_matches(error, SWT_ERROR, SWT_ERROR_INTERRUPTED))
        return EXIT_INTERRUPTED;
    if (error->domain != SWT_ERROR || error->code != SWT_ERROR_INPUT)
        return EXIT_NO_ANSWER;
    return EXIT_BAD_INPUT;
}

static int run_command(const SwtCommand *command, char **words, struct SwtCluster *cluster)
{
    SwtInvocation invocation = {
        .command = command, .words = words, .json = cJSON_CreateObject(), .cluster = cluster};
    g_autoptr(GError) error = NULL;
    if (!command->run(&invocation, &error)) {
        invocation.wants_json |=
            g_strv_contains((const char *const *)words, "--json"); /* also for bad usage */
        fflush(stdout);
        swt_command_note("%s", error->message);
        swt_json_add_text(invocation.json, "error", error->message);
    }
    if (invocation.wants_json)
        swt_json_print(invocation.json);
    cJSON_Delete(invocation.json);
    g_strfreev(invocation.operands);
    g_free(invocation.database_path);
    FILE *data = swt_data_stream(stdout);
    if (fflush(data) != 0 || ferror(data) || ferror(stdout)) {
        swt_command_note("standard output: %s", g_strerror(errno));
        return EXIT_NO_ANSWER;
    }
    return invocation.child_status ? swt_imitate_status(invocation.child_status) : exit_status(error);
}

/* GLib ends the program when memory runs out. Committed results are safe, so that needs no core dump. */
static void print_log(const char *domain, GLogLevelFlags level, const char *message, G_GNUC_UNUSED void *data)
{
    if (strstr(message, "failed to allocate")) {
        fputs("swarmtune: out of memory\n", stderr);
        _exit(EXIT_NO_ANSWER);
    }
    if (!g_log_writer_default_would_drop(level, domain))
        swt_command_note("%s", message);
}

/* A write past `ulimit -f` then fails like one to a full disk. Unlike SIG_IGN, no child inherits this. */
static void ignore_signal(G_GNUC_UNUSED int number)
{
}

static int refuse_command(const char *name)
{
    const char *names[G_N_ELEMENTS(commands) - 1];
    for (size_t index = 0; index < G_N_ELEMENTS(names); index++)
        names[index] = commands[index]->name;
    const char *nearest = swt_nearest_name(name, names, G_N_ELEMENTS(names));
    if (nearest)
        swt_command_note("unknown command '%s'; did you mean '%s'?", name, nearest);
    else
        swt_command_note("unknown command '%s'; see 'swarmtune --help'", name);
    return EXIT_BAD_INPUT;
}

static int write_manual(const char *folder)
{
    g_autoptr(GError) error = NULL;
    if (!swt_manual_write(commands, folder, &error))
        swt_command_note("%s", error->message);
    return exit_status(error);
}

int swt_main(int count, char **words, struct SwtCluster *cluster)
{
    setlocale(LC_CTYPE, ""); /* numbers stay in the C locale */
    /* GLib's first parse takes a lock, and beside other threads mistakes the wait's errno for a bad number.
     */
    (void)g_ascii_strtoull("0", NULL, 10);
    if (count < 2) {
        print_usage(stderr);
        return EXIT_BAD_INPUT;
    }
    if (count > 2 && g_str_equal(words[1], "help")) {
        memmove(words + 1, words + 2, (count - 2) * sizeof *words);
        words[count - 1] = "--help";
    }
    const char *name = words[1];
    if (g_str_equal(name, "--help") || g_str_equal(name, "-h") || g_str_equal(name, "help")) {
        print_usage(stdout);
        return EXIT_SUCCESS;
    }
    if (g_str_equal(name, "--version")) {
        puts(PACKAGE_STRING);
        return EXIT_SUCCESS;
    }
    /* The build and the shells' completion scripts call these two. */
    if (count == 3 && g_str_equal(name, "--write-manual"))
        return write_manual(words[2]);
    if (count > 2 && g_str_equal(name, "--complete")) {
        swt_completion_print(commands, words + 2);
        return EXIT_SUCCESS;
    }
    swt_terminal_protect();
    g_log_set_default_handler(print_log, NULL);
    if (signal(SIGXFSZ, ignore_signal) == SIG_IGN)
        signal(SIGXFSZ, SIG_IGN);
    const SwtCommand *command = swt_command_find(commands, name);
    return command ? run_command(command, words + 1, cluster) : refuse_command(name);
}

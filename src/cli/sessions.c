#include "cli/sessions.h"

#include "cli/progress.h"

#include <signal.h>

enum { MAX_WORKERS = 256 };

static atomic_bool is_interrupted;

static void note_interruption(G_GNUC_UNUSED int number)
{
    is_interrupted = true;
}

static void show_event(const SwtSession *session, SwtSessionEvent event, void *data)
{
    const SwtCommandRun *run = data;
    flockfile(stdout);
    if (event == SWT_EVENT_START) {
        /* A second signal ends the program at once. */
        struct sigaction action = {.sa_handler = note_interruption, .sa_flags = SA_RESETHAND | SA_RESTART};
        sigaction(SIGINT, &action, NULL);
        sigaction(SIGTERM, &action, NULL);
    } else if (event == SWT_EVENT_PROGRESS) {
        swt_progress_show(session);
    } else {
        swt_progress_forget(session);
    }
    if (event == SWT_EVENT_RESULT) {
        if (run->print && !run->json)
            run->print(session);
        fflush(stdout);
        for (guint index = 0; index < session->warnings->len; index++)
            swt_command_note("warning: %s", (char *)session->warnings->pdata[index]);
    }
    funlockfile(stdout);
}

void swt_command_run_clear(SwtCommandRun *run)
{
    const SwtRunSetup *setup = &run->setup;
    const char *const *lists[] = {setup->devices,
                                  setup->sizes,
                                  setup->inputs,
                                  setup->target.settings,
                                  setup->options.baseline_per,
                                  setup->options.objectives,
                                  setup->options.limits};
    for (size_t index = 0; index < G_N_ELEMENTS(lists); index++)
        g_strfreev((char **)lists[index]);
}

bool swt_sessions_set_up(const SwtInvocation *invocation, const char *flags, const char *workers,
                         SwtCommandRun *run, GError **error)
{
    SwtRunSetup *setup = &run->setup;
    run->json = invocation->wants_json ? invocation->json : NULL;
    setup->target.name = invocation->operands[0];
    setup->database_path = invocation->database_path;
    setup->cluster = invocation->cluster;
    setup->observer = (SwtObserver){swt_command_notes, show_event, run, .is_cancelled = &is_interrupted};
    guint64 count = 0;
    bool is_read = swt_flags_option(flags, &setup->options.flags, error) &&
                   swt_option_integer("--workers", workers, 1, MAX_WORKERS, &count, error);
    setup->options.max_workers = count;
    return is_read;
}

bool swt_sessions_parse(SwtInvocation *invocation, const GOptionEntry *own, SwtCommandRun *run,
                        GError **error)
{
    SwtRunSetup *setup = &run->setup;
    SwtSessionOptions *options = &setup->options;
    *setup = swt_run_setup(NULL);
    g_autofree char *flags = NULL, *timeout = NULL, *build_timeout = NULL, *tolerance = NULL, *workers = NULL;
    gboolean cold_cache = false;
    const GOptionEntry common[] = {
        {"device", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &setup->devices,
         "An index, part of a name, or all (default: the problem's Device, else the first GPU)", "DEVICE"},
        {"size", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &setup->sizes, "Replaces ProblemSize, as in 4096x4096",
         "SIZE"},
        {"input", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &setup->inputs,
         "A workload's data; commas join the files of one input", "FILE"},
        {"set", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &setup->target.settings, "A workload's setting",
         "NAME=VALUE"},
        {"flags", 0, 0, G_OPTION_ARG_FILENAME, &flags,
         "The device's build flags to search: none, safe (the default; they keep results) or fast", "LEVEL"},
        {"objective", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->objectives,
         "What to minimise: time (the default), error, energy, build_time, local_memory, one of the "
         "problem's Metrics or an expression",
         "LIST"},
        {"limit", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->limits,
         "A limit to keep, as in 'error < 1e-4'", "LIMIT"},
        {"tolerance", 0, 0, G_OPTION_ARG_FILENAME, &tolerance,
         "The error up to which results are right (default: 1e-4 for floats)", "ERROR"},
        {"baseline-per", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->baseline_per,
         "Give each value of this parameter a baseline of its own", "NAME"},
        {"cold-cache", 0, 0, G_OPTION_ARG_NONE, &cold_cache, "Flush the data caches before each launch",
         NULL},
        {"timeout", 0, 0, G_OPTION_ARG_FILENAME, &timeout,
         "The deadline of a launch (default: 20 times the baseline's time, at least 5)", "SECONDS"},
        {"build-timeout", 0, 0, G_OPTION_ARG_FILENAME, &build_timeout,
         "The deadline of a build (default: 120)", "SECONDS"},
        {"workers", 0, 0, G_OPTION_ARG_FILENAME, &workers, "The most worker processes (default: one a core)",
         "N"},
        G_OPTION_ENTRY_NULL,
    };
    if (!swt_command_parse_both(invocation, own, common, error))
        return false;
    options->cold_cache = cold_cache;
    return swt_option_positive("--timeout", timeout, &options->launch_timeout_s, error) &&
           swt_option_positive("--build-timeout", build_timeout, &options->build_timeout_s, error) &&
           swt_option_positive("--tolerance", tolerance, &options->tolerance, error) &&
           swt_sessions_set_up(invocation, flags, workers, run, error);
}

#include "capture/verdict.h"
#include "cli/sessions.h"
#include "cli/trials.h"
#include "problem/space/config.h"
#include "tune/baselines.h"
#include "tune/tasks.h"

enum { MAX_ROUNDS = 10000 };

static void print_result(const SwtSession *session)
{
    swt_entries_print(session, session->entries);
    for (guint index = 0; index < session->entries->len; index++) {
        const SwtEntry *entry = session->entries->pdata[index];
        g_autofree char *text = swt_config_text(session->problem->space, entry->config);
        if (entry->trial.status == SWT_STATUS_OK && !swt_session_is_verified(session, entry->config))
            printf("Not verified, since there is nothing to compare it with: %s\n", text);
    }
    g_autofree char *failures = swt_session_failures(session);
    if (*failures && session->failed < session->entries->len)
        printf("%s\n", failures);
}

static bool run_measure(SwtInvocation *invocation, GError **error)
{
    g_auto(GStrv) configs = NULL;
    g_autofree char *rounds = NULL;
    const GOptionEntry entries[] = {
        {"config", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &configs,
         "A configuration; parameters that it leaves out keep their defaults", "A=1,B=2"},
        {"rounds", 0, 0, G_OPTION_ARG_FILENAME, &rounds,
         "Rounds of launches (default: 25, or as many as fit in 5 s)", "N"},
        G_OPTION_ENTRY_NULL,
    };
    g_auto(SwtCommandRun) run = {.print = print_result};
    guint64 count = 0;
    return swt_sessions_parse(invocation, entries, &run, error) &&
           swt_option_integer("--rounds", rounds, 1, MAX_ROUNDS, &count, error) &&
           swt_sessions_run(&run.setup, swt_measure_and_correct_task,
                            &(SwtMeasureOptions){(const char *const *)configs, count}, run.json, error);
}

const SwtCommand swt_measure_command = {
    .name = "measure",
    .operands = "PROBLEM",
    .summary = "Verify and time the given configurations, interleaved",
    .example = "swarmtune measure matmul.json --config block_size_x=8 --config block_size_x=16,tile_k=32",
    .min_operands = 1,
    .max_operands = 1,
    .run = run_measure,
};

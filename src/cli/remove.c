#include "cli/results.h"
#include "tune/run.h"

static bool run_remove(SwtInvocation *invocation, GError **error)
{
    gboolean only_outdated = false, is_confirmed = false;
    const GOptionEntry options[] = {
        {"outdated", 0, 0, G_OPTION_ARG_NONE, &only_outdated, "Only runs that 'list' marks as out of date",
         NULL},
        {"yes", 0, 0, G_OPTION_ARG_NONE, &is_confirmed,
         "Remove the runs that the filters choose; without it they are only listed", NULL},
        G_OPTION_ENTRY_NULL,
    };
    g_auto(SwtQuestion) question = {0};
    if (!swt_question_parse(&question, invocation, SWT_OPTION_FILTERS, options, error))
        return false;
    bool by_number = invocation->operands[0] != NULL;
    if (by_number == (question.is_filtered || only_outdated))
        return swt_fail(error, SWT_ERROR_INPUT, "give either runs or filters; see 'swarmtune remove --help'");
    cJSON *runs = by_number ? swt_question_named_runs(&question, invocation->operands, error)
                            : swt_question_runs(&question, only_outdated, error);
    if (!runs)
        return false;
    swt_question_answer(&question, invocation, "runs", runs, swt_run_columns);
    if (!by_number && !is_confirmed)
        return swt_fail(error, SWT_ERROR_INPUT, "nothing was removed; add --yes to remove these runs");

    g_autoptr(SwtDatabase) database = swt_database_open(invocation->database_path, SWT_DATABASE_WRITE, error);
    if (!database || !swt_database_remove(database, runs, error))
        return false;
    swt_retrain(database, swt_command_notes);
    int count = cJSON_GetArraySize(runs);
    swt_json_add_number(invocation->json, "removed", count);
    if (!invocation->wants_json)
        printf("Removed %d run%s.\n", count, count == 1 ? "" : "s");
    return true;
}

const SwtCommand swt_remove_command = {
    .name = "remove",
    .operands = "[RUN...]",
    .summary = "Remove runs, and the trials that no other run uses",
    .example = "swarmtune remove --until 90d --yes",
    .max_operands = G_MAXUINT,
    .run = run_remove,
};

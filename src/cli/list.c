#include "cli/results.h"

static bool run_list(SwtInvocation *invocation, GError **error)
{
    g_auto(SwtQuestion) question = {0};
    SwtQuestionOptions shared = SWT_OPTION_FILTERS | SWT_OPTION_PROBLEM | SWT_OPTION_WHERE | SWT_OPTION_CSV;
    if (!swt_question_parse(&question, invocation, shared, NULL, error))
        return false;
    cJSON *runs = swt_database_runs(question.database, &question.filter, error);
    if (!runs)
        return false;
    swt_question_answer(&question, invocation, "runs", runs, swt_run_columns);
    return runs->child || swt_question_fail_empty(&question, "runs", error);
}

const SwtCommand swt_list_command = {
    .name = "list",
    .operands = "[PROBLEM]",
    .summary = "List the stored runs",
    .example = "swarmtune list gemm --device A100 --since 7d",
    .max_operands = 1,
    .run = run_list,
};

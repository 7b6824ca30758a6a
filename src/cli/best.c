#include "cli/results.h"

static bool run_best(SwtInvocation *invocation, GError **error)
{
    static const SwtColumn columns[] = {
        {"problem", "problem", SWT_SHOW_PLAIN},
        {"device", "device", SWT_SHOW_PLAIN},
        {"input", "input", SWT_SHOW_PLAIN},
        {"time (ms)", "time_ms", SWT_SHOW_NUMBER},
        {"speed-up", "speedup", SWT_SHOW_FACTOR},
        {"evidence", "evidence", SWT_SHOW_PLAIN},
        {"objectives", "objectives", SWT_SHOW_PLAIN},
        {"limits", "limits", SWT_SHOW_PLAIN},
        {"out of date", "outdated", SWT_SHOW_PLAIN},
        {"configuration", "config", SWT_SHOW_PLAIN},
        {0},
    };
    g_auto(SwtQuestion) question = {0};
    SwtQuestionOptions shared =
        SWT_OPTION_FILTERS | SWT_OPTION_PROBLEM | SWT_OPTION_WHERE | SWT_OPTION_ALL | SWT_OPTION_CSV;
    if (!swt_question_parse(&question, invocation, shared, NULL, error))
        return false;
    cJSON *rows = swt_question_current(&question, swt_database_best, error);
    swt_question_answer(&question, invocation, "best", rows ? rows : cJSON_CreateArray(), columns);
    return rows != NULL;
}

const SwtCommand swt_best_command = {
    .name = "best",
    .operands = "[PROBLEM]",
    .summary = "Print the best stored configuration for each problem, device and input",
    .example = "swarmtune best gemm.json --size 4096x4096",
    .max_operands = 1,
    .run = run_best,
};

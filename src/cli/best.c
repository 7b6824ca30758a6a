#include "cli/results.h"
#include "predict/winners.h"

static bool run_best(SwtInvocation *invocation, GError **error)
{
    static const SwtColumn columns[] = {
        {"problem", "problem", SWT_SHOW_PLAIN},      {"device", "device", SWT_SHOW_PLAIN},
        {"input", "input", SWT_SHOW_PLAIN},          {"time (ms)", "time_ms", SWT_SHOW_NUMBER},
        {"speed-up", "speedup", SWT_SHOW_FACTOR},    {"metrics", "metrics", SWT_SHOW_METRICS},
        {"evidence", "evidence", SWT_SHOW_PLAIN},    {"objectives", "objectives", SWT_SHOW_PLAIN},
        {"limits", "limits", SWT_SHOW_PLAIN},        {"out of date", "outdated", SWT_SHOW_PLAIN},
        {"configuration", "config", SWT_SHOW_PLAIN}, {0},
    };
    g_autofree char *parameter = NULL;
    const GOptionEntry options[] = {
        {"per", 0, 0, G_OPTION_ARG_FILENAME, &parameter, "The best for each value of this parameter", "NAME"},
        G_OPTION_ENTRY_NULL,
    };
    g_auto(SwtQuestion) question = {0};
    SwtQuestionOptions shared =
        SWT_OPTION_FILTERS | SWT_OPTION_PROBLEM | SWT_OPTION_WHERE | SWT_OPTION_ALL | SWT_OPTION_CSV;
    if (!swt_question_parse(&question, invocation, shared, options, error))
        return false;
    cJSON *rows = swt_question_current(&question, swt_database_best, error);
    if (rows && parameter)
        rows = swt_winners_per_value(&question, rows, parameter, error);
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

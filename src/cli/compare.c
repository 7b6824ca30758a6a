#include "cli/results.h"
#include "results/comparison.h"

static const SwtColumn columns[] = {
    {"problem", "problem", SWT_SHOW_PLAIN},
    {"device", "device", SWT_SHOW_PLAIN},
    {"input", "input", SWT_SHOW_PLAIN},
    {"before (ms)", "before_ms", SWT_SHOW_NUMBER},
    {"after (ms)", "after_ms", SWT_SHOW_NUMBER},
    {"ratio", "ratio", SWT_SHOW_FACTOR},
    {"shared", "shared", SWT_SHOW_PLAIN},
    {"their ratio", "shared_ratio", SWT_SHOW_FACTOR},
    {"newly failing", "newly_failing", SWT_SHOW_PLAIN},
    {"verdict", "verdict", SWT_SHOW_PLAIN},
    {0},
};

static bool run_compare(SwtInvocation *invocation, GError **error)
{
    g_autofree char *kind = NULL, *threshold = NULL;
    gboolean is_check = false;
    const GOptionEntry options[] = {
        {"by", 0, 0, G_OPTION_ARG_FILENAME, &kind, "What BEFORE and AFTER are (default: run)",
         "run|device|driver"},
        {"threshold", 0, 0, G_OPTION_ARG_FILENAME, &threshold, "The smallest change that counts (default: 5)",
         "PERCENT"},
        {"check", 0, 0, G_OPTION_ARG_NONE, &is_check, "Exit with status 1 when there is a regression", NULL},
        G_OPTION_ENTRY_NULL,
    };
    g_auto(SwtQuestion) question = {0};
    double percent = 5;
    if (!swt_question_parse(&question, invocation, SWT_OPTION_FILTERS | SWT_OPTION_WHERE | SWT_OPTION_CSV,
                            options, error) ||
        !swt_option_positive("--threshold", threshold, &percent, error))
        return false;
    const char *by = kind ? kind : "run";
    int regressions = 0;
    cJSON *rows = swt_compare_named(&question, by, invocation->operands[0], invocation->operands[1],
                                    percent / 100, &regressions, error);
    if (!rows)
        return false;
    swt_question_answer(&question, invocation, "comparisons", rows, columns);
    swt_json_add_number(invocation->json, "regressions", regressions);
    return !is_check || !regressions ||
           swt_fail(error, SWT_ERROR_NO_ANSWER, "%d regression%s", regressions, regressions == 1 ? "" : "s");
}

const SwtCommand swt_compare_command = {
    .name = "compare",
    .operands = "BEFORE AFTER",
    .summary = "Compare two runs, devices or drivers, and flag regressions",
    .example = "swarmtune compare --by driver 570 580 --check",
    .min_operands = 2,
    .max_operands = 2,
    .run = run_compare,
};

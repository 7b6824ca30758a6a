#include "cli/results.h"
#include "results/summary.h"

static bool run_show(SwtInvocation *invocation, GError **error)
{
    g_autofree char *top_text = NULL;
    gboolean in_full = false;
    const GOptionEntry options[] = {
        {"top", 0, 0, G_OPTION_ARG_FILENAME, &top_text,
         "How many of the fastest configurations (default: 10)", "N"},
        {"full", 0, 0, G_OPTION_ARG_NONE, &in_full,
         "Shorten nothing: all reasons, whole logs, effects from all trials", NULL},
        G_OPTION_ENTRY_NULL,
    };
    g_auto(SwtQuestion) question = {0};
    guint64 limit = 10;
    if (!swt_question_parse(&question, invocation, SWT_OPTION_WHERE | SWT_OPTION_CSV, options, error) ||
        !swt_option_integer("--top", top_text, 1, 100000, &limit, error))
        return false;
    return swt_summary_show(&question, invocation->operands[0] ?: "last", limit, in_full, invocation->json,
                            error);
}

const SwtCommand swt_show_command = {
    .name = "show",
    .operands = "[RUN]",
    .summary = "Show a run's fastest configurations, failures, Pareto front and which parameters matter",
    .example = "swarmtune show last --top 20",
    .max_operands = 1,
    .run = run_show,
};

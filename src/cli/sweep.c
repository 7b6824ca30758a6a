#include "tune/sweep.h"
#include "cli/sessions.h"
#include "problem/space/config.h"

enum { USUAL_COUNT = 8, USUAL_BUDGET = 50, MAX_COUNT = 10000, MAX_BUDGET = 100000000 };

static bool read_size(const char *option, const char *text, guint64 *extents, guint *axes, GError **error)
{
    g_auto(GStrv) parts = g_strsplit_set(text ?: "", "xX", -1);
    guint count = g_strv_length(parts);
    if (count < 1 || count > 3 || (*axes && count != *axes))
        return swt_fail(error, SWT_ERROR_INPUT,
                        "sweep needs --from and --to with one to three numbers each, as in --from 256x256 "
                        "--to 4096x4096");
    *axes = count;
    for (guint axis = 0; axis < count; axis++)
        if (!swt_option_integer(option, parts[axis], 1, UINT64_C(1) << 48, &extents[axis], error))
            return false;
    return true;
}

static void print_best(const SwtSession *session)
{
    g_autofree char *config = swt_config_text(session->problem->space, session->best->config);
    printf("%-18s %#10.4g ms  %s\n", session->target_words.size,
           session->best->trial.metrics[SWT_METRIC_TIME], config);
}

static bool run_sweep(SwtInvocation *invocation, GError **error)
{
    g_autofree char *from = NULL, *to = NULL, *step = NULL, *count_text = NULL, *budget_text = NULL;
    const GOptionEntry entries[] = {
        {"from", 0, 0, G_OPTION_ARG_FILENAME, &from, "One end of the range", "SIZE"},
        {"to", 0, 0, G_OPTION_ARG_FILENAME, &to, "The other end", "SIZE"},
        {"step", 0, 0, G_OPTION_ARG_FILENAME, &step,
         "Sizes between are multiples of this (default: the power of two that the ends share)", "N"},
        {"count", 0, 0, G_OPTION_ARG_FILENAME, &count_text, "How many new sizes to tune (default: 8)", "N"},
        {"budget", 0, 0, G_OPTION_ARG_FILENAME, &budget_text,
         "How many configurations to try at each (default: 50)", "N"},
        G_OPTION_ENTRY_NULL,
    };
    g_auto(SwtCommandRun) run = {.print = print_best};
    SwtSweep sweep = {.count = USUAL_COUNT, .tuning = SWT_TUNE_DEFAULTS};
    guint64 budget = USUAL_BUDGET;
    if (!swt_sessions_parse(invocation, entries, &run, error) ||
        !read_size("--from", from, sweep.from, &sweep.axes, error) ||
        !read_size("--to", to, sweep.to, &sweep.axes, error) ||
        !swt_option_integer("--step", step, 1, G_MAXUINT32, &sweep.step, error) ||
        !swt_option_integer("--count", count_text, 1, MAX_COUNT, &sweep.count, error) ||
        !swt_option_integer("--budget", budget_text, 1, MAX_BUDGET, &budget, error))
        return false;
    if (run.setup.sizes)
        return swt_fail(error, SWT_ERROR_INPUT,
                        "sweep chooses the sizes, so it takes --from and --to, not --size");
    sweep.tuning.budget = (double)budget;
    return swt_sweep_run(&run.setup, &sweep, run.json, error);
}

const SwtCommand swt_sweep_command = {
    .name = "sweep",
    .operands = "PROBLEM",
    .summary = "Tune a range of sizes, choosing each where predictions are least sure",
    .example = "swarmtune sweep matmul.json --from 256x256 --to 4096x4096 --count 8",
    .min_operands = 1,
    .max_operands = 1,
    .run = run_sweep,
};

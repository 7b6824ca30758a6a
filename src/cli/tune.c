#include "cli/tune.h"

#include "base/text_table.h"
#include "capture/compiler/record.h"
#include "capture/tune.h"
#include "cli/builds.h"
#include "cli/sessions.h"
#include "cli/trials.h"
#include "db/query.h"
#include "problem/space/config.h"
#include "tune/baselines.h"
#include "tune/tasks.h"

enum { TABLE_ROWS = 5, FRONT_ROWS = 20, MAX_BUDGET = 100000000 };

/* Why the winner goes before the first of the other rows that looks better. */
static void explain_lead(const SwtSession *session, const GPtrArray *rows)
{
    const SwtEntry *best = session->best;
    for (guint row = 0; row < rows->len; row++) {
        const SwtEntry *entry = rows->pdata[row];
        bool is_ahead = swt_entry_is_feasible(entry) && swt_entry_compare(entry, best) < 0;
        if (!is_ahead && !(entry->trial.metrics[SWT_METRIC_TIME] < best->trial.metrics[SWT_METRIC_TIME]))
            continue;
        if (!swt_entry_is_feasible(entry))
            printf("#%u is faster, but does not keep the limits.\n", row + 1);
        else if (!is_ahead)
            printf("#%u is faster, but the objective is %s.\n", row + 1,
                   swt_goal_objectives(session->goal)[0]);
        else if (entry->stage == SWT_STAGE_SEARCH)
            printf("#%u looks better, but only in the search's few launches. The winner was re-measured.\n",
                   row + 1);
        else
            printf("#%u looks better, but did not beat the winner in launches side by side, which decide.\n",
                   row + 1);
        return;
    }
}

static void print_baseline(const SwtSession *session, const SwtEntry *baseline, guint number)
{
    if (baseline)
        printf("The baseline, whose results %s must match, is #%u%s.\n",
               swt_session_in_default_class(session, session->best->config)
                   ? "the others"
                   : "those with its BaselinePer values",
               number, baseline == session->default_entry ? ", the default" : ", as no default works");
    else if (swt_session_is_verified(session, session->best->config))
        puts("Results were checked against the problem's reference, so there is no baseline.");
}

static void print_table(const SwtSession *session)
{
    bool shows_front = swt_goal_objective_count(session->goal) > 1;
    g_autoptr(GPtrArray) rows = shows_front ? swt_session_front(session) : swt_session_ranking(session);
    if (shows_front) {
        printf("The Pareto front has %u configuration%s:\n", rows->len, rows->len == 1 ? "" : "s");
    } else {
        g_ptr_array_remove(rows, session->best);
        g_ptr_array_insert(rows, 0, session->best);
    }
    g_ptr_array_set_size(rows, MIN((int)rows->len, shows_front ? FRONT_ROWS : TABLE_ROWS));
    SwtEntry *baseline = swt_session_baseline(session);
    guint place = rows->len;
    if (baseline && !g_ptr_array_find(rows, baseline, &place))
        g_ptr_array_add(rows, baseline);
    swt_entries_print(session, rows);
    puts("");
    print_baseline(session, baseline, place + 1);
    explain_lead(session, rows);
}

static void print_answer(const SwtSession *session)
{
    if (!session->best)
        return;
    const SwtProblem *problem = session->problem;
    const SwtTrial *trial = &session->best->trial;
    g_autofree char *failures = swt_session_failures(session);
    g_autofree char *config = swt_config_text(problem->space, session->best->config);
    printf("%s (%s) on ", problem->name, problem->input_label);
    if (session->device_count > 1)
        printf("%zu x ", session->device_count);
    printf("%s: %zu measured and %zu reused in %.1f s%s\n\n", session->device.name, session->measured,
           session->reused, swt_session_elapsed_s(session), failures);
    print_table(session);

    printf("\nBest: %s\n  %s ms", config, swt_time_text(trial->metrics[SWT_METRIC_TIME]).text);
    if (isfinite(trial->low_ms))
        printf(" (%s - %s)", swt_time_text(trial->low_ms).text, swt_time_text(trial->high_ms).text);
    else
        printf(" (not re-measured)");
    double default_ms = swt_session_default_ms(session),
           speed_up = default_ms / trial->metrics[SWT_METRIC_TIME];
    if (isfinite(speed_up))
        printf(", %.2fx the speed of the default (%s ms)", speed_up, swt_time_text(default_ms).text);
    printf("\n");
    swt_launch_print(session, session->best->config);
}

static bool tune_folder(const SwtInvocation *invocation, const SwtRunSetup *setup,
                        const SwtCapturedTuning *tuning, double least_share, GStrv kernels, GError **error)
{
    g_autoptr(SwtTextTable) table = swt_text_table_new();
    g_auto(SwtFolder)
        folder = {setup, tuning->shapes, least_share, invocation->json, .table = table, .kernels = kernels};
    if (!swt_folder_open(&folder, error) || setup->only_checks)
        return !*error;
    bool finished = swt_folder_tune(&folder, tuning, error);
    double measured = swt_row_number(folder.json, "measured"), reused = swt_row_number(folder.json, "reused");
    if (!invocation->wants_json && (finished || measured + reused > 0)) {
        swt_text_table_print(table, stdout);
        printf("\n%.0f measured and %.0f reused. With these settings the kernels together should be %.2fx as "
               "fast.\n",
               measured, reused, swt_row_number(folder.json, "speedup"));
    }
    return finished;
}

bool swt_tune_run(SwtInvocation *invocation, SwtTuneMode mode, GError **error)
{
    g_autofree char *budget = NULL, *seconds = NULL, *seed = NULL, *strategy = NULL;
    g_autofree char *shapes = NULL, *kernel_budget = NULL, *least_share = NULL;
    g_auto(GStrv) priors = NULL, kernels = NULL;
    const GOptionEntry entries[] = {
        {"budget", 0, 0, G_OPTION_ARG_FILENAME, &budget,
         "How many configurations to try, failed and reused ones included (default: until more is unlikely "
         "to pay)",
         "N"},
        {"time", 0, 0, G_OPTION_ARG_FILENAME, &seconds, "How long the run may take", "SECONDS"},
        {"strategy", 0, 0, G_OPTION_ARG_FILENAME, &strategy,
         "swarm (the default), pso, sso, random or exhaustive", "NAME"},
        {"seed", 0, 0, G_OPTION_ARG_FILENAME, &seed, "Another seed starts another search (default: 1)", "N"},
        {"prior", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &priors,
         "Times of this kernel from elsewhere, to start from", "TABLE"},
        {"shapes", 0, 0, G_OPTION_ARG_FILENAME, &shapes,
         "Captured kernels whose work-group is searched: proven (the default; it cannot change results) or "
         "checked (all)",
         "LEVEL"},
        {"kernel", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &kernels, "Tune only this kernel of a folder", "NAME"},
        {"kernel-budget", 0, 0, G_OPTION_ARG_FILENAME, &kernel_budget,
         "A folder's configurations for each kernel, without --budget and --time (default: 30)", "N"},
        {"min-share", 0, 0, G_OPTION_ARG_FILENAME, &least_share,
         "Leave a folder's kernels below this share of the time alone (default: 0.1)", "PERCENT"},
        G_OPTION_ENTRY_NULL,
    };
    g_auto(SwtCommandRun) run = {0};
    SwtTuneOptions options = SWT_TUNE_DEFAULTS;
    guint64 count = 0, kernel_count = 0;
    double least_percent = SWT_LEAST_PERCENT;
    SwtShapeLevel shape_level = SWT_SHAPES_PROVEN;
    if (!swt_sessions_parse(invocation, entries, &run, error) ||
        !swt_option_integer("--budget", budget, 1, MAX_BUDGET, &count, error) ||
        !swt_option_integer("--seed", seed, 0, G_MAXUINT64, &options.seed, error) ||
        !swt_option_integer("--kernel-budget", kernel_budget, 2, MAX_BUDGET, &kernel_count, error) ||
        !swt_option_positive("--min-share", least_share, &least_percent, error) ||
        !swt_shapes_parse(shapes, &shape_level, error) ||
        !swt_option_positive("--time", seconds, &options.seconds, error))
        return false;
    options.budget = budget ? (double)count : NAN;
    options.strategy = strategy;
    options.prior_tables = (const char *const *)priors;
    const char *path = invocation->operands[0];
    bool is_folder = swt_target_is_folder(path);
    if (kernels && !is_folder)
        return swt_fail(error, SWT_ERROR_INPUT, "--kernel picks from a captured folder, which %s is not",
                        path);
    run.print = is_folder ? NULL : print_answer;
    run.setup.spreading = is_folder ? SWT_FIRST_KIND_AT_ONCE : SWT_ALL_AT_ONCE;
    run.setup.only_checks = mode == SWT_TUNE_CHECK_ONLY;
    options.counts_earlier_runs = mode == SWT_TUNE_IN_CAMPAIGN && !is_folder;
    if (is_folder && swt_recording_is_in(path))
        return swt_builds_tune(invocation, &run.setup, &options, error);
    SwtCapturedTuning tuning = {options, kernel_budget ? (double)kernel_count : NAN, shape_level};
    return is_folder ? tune_folder(invocation, &run.setup, &tuning, least_percent / 100, kernels, error)
                     : swt_sessions_run(&run.setup, swt_narrow_and_tune_task, &tuning, run.json, error);
}

static bool run_tune(SwtInvocation *invocation, GError **error)
{
    return swt_tune_run(invocation, SWT_TUNE_AS_TYPED, error);
}

const SwtCommand swt_tune_command = {
    .name = "tune",
    .operands = "PROBLEM",
    .summary = "Search for a problem's best configuration, verify it and store the results",
    .example = "swarmtune tune matmul.json --size 4096x4096 --budget 100",
    .min_operands = 1,
    .max_operands = 1,
    .run = run_tune,
};

#include "tune/tune.h"
#include "base/text_table.h"
#include "cli/progress.h"
#include "cli/sessions.h"
#include "cli/trials.h"
#include "cli/tune.h"
#include "cli/tune_folder.h"
#include "problem/space/config.h"
#include "tune/baselines.h"
#include "tune/disagreement.h"

#include <math.h>

enum { TABLE_ROWS = 5, FRONT_ROWS = 20, MAX_BUDGET = 100000000 };

static double default_time_ms(const SwtSession *session)
{
    return session->default_entry ? session->default_entry->trial.metrics[SWT_METRIC_TIME] : NAN;
}

static double speed_up(const SwtSession *session)
{
    return default_time_ms(session) / session->best->trial.metrics[SWT_METRIC_TIME];
}

static cJSON *best_json(const SwtSession *session)
{
    if (!session->best)
        return cJSON_CreateNull();
    cJSON *json = swt_entry_json(session, session->best);
    swt_json_add_number(json, "speedup", speed_up(session));
    cJSON_AddBoolToObject(json, "verified", swt_session_is_verified(session, session->best->config));
    swt_launch_add_json(session, session->best->config, json);
    return json;
}

static void add_json(const SwtSession *session, const GPtrArray *warnings, cJSON *json)
{
    cJSON_AddItemToObject(json, "best", best_json(session));
    swt_json_add_number(json, "default_time_ms", default_time_ms(session));
    swt_json_add_number(json, "measured", (double)session->measured);
    swt_json_add_number(json, "reused", (double)session->reused);
    swt_json_add_text(json, "ending", session->ending);
    cJSON *texts = cJSON_AddArrayToObject(json, "warnings");
    for (guint index = 0; index < warnings->len; index++)
        cJSON_AddItemToArray(texts, cJSON_CreateString(warnings->pdata[index]));
    if (swt_goal_objective_count(session->goal) > 1) {
        g_autoptr(GPtrArray) front = swt_session_front(session);
        cJSON *points = cJSON_AddArrayToObject(json, "front");
        for (guint index = 0; index < front->len; index++)
            cJSON_AddItemToArray(points, swt_entry_json(session, front->pdata[index]));
    }
    swt_session_add_json(session, json);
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
    swt_entries_print(session, rows);
}

static void print_answer(const SwtSession *session)
{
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
    if (isfinite(speed_up(session)))
        printf(", %.2fx the speed of the default (%s ms)", speed_up(session),
               swt_time_text(default_time_ms(session)).text);
    printf("\n");
    swt_launch_print(session, session->best->config);
}

static GPtrArray *gather_warnings(const SwtSession *session)
{
    const SwtProblem *problem = session->problem;
    GPtrArray *warnings = g_ptr_array_new_with_free_func(g_free);
    const SwtEntry *standard = session->default_entry;
    if (session->best && problem->has_default && !standard)
        g_ptr_array_add(warnings,
                        g_strdup_printf("the default configuration breaks the condition '%s'",
                                        swt_space_broken_condition(problem->space, problem->start)));
    if (session->best && standard && standard->trial.status != SWT_STATUS_OK)
        g_ptr_array_add(warnings,
                        g_strdup_printf("the default configuration fails: %s", standard->trial.reason));
    if (session->best && standard && !standard->is_done)
        g_ptr_array_add(
            warnings,
            g_strdup("the run ended before the default configuration was measured, which may be faster"));
    if (session->best && session->best != standard &&
        !swt_session_is_verified(session, session->best->config))
        g_ptr_array_add(
            warnings,
            g_strdup(
                "the best is not verified: it was compared with no reference, and not with the default"));
    size_t suspects = 0;
    for (guint index = 0; index < session->entries->len; index++)
        suspects += ((SwtEntry *)session->entries->pdata[index])->is_suspect;
    if (suspects)
        g_ptr_array_add(
            warnings,
            g_strdup_printf(
                "the time ran out before %zu configurations were checked for the races that others have",
                suspects));
    char *dissent = swt_dissent_describe(session);
    if (dissent)
        g_ptr_array_add(warnings, dissent);
    return warnings;
}

static bool fail_for_no_answer(const SwtSession *session, GError **error)
{
    size_t tried = session->measured + session->reused;
    const char *path = session->problem->path;
    if (tried == 0)
        return swt_fail(error, SWT_ERROR_NO_ANSWER, "%s: the time ran out before any configuration was tried",
                        path);
    if (session->failed < tried && *swt_goal_limits(session->goal))
        return swt_fail(error, SWT_ERROR_NO_ANSWER,
                        "%s: none of the %zu configurations that ran keeps the limits", path,
                        tried - session->failed);
    g_autofree char *failures = swt_session_failures(session);
    return swt_fail(error, SWT_ERROR_NO_ANSWER, "%s: none of the %zu configurations tried works:%s%s%s", path,
                    tried, failures, session->failure_log ? "\n" : "", session->failure_log ?: "");
}

static void report(const SwtSession *session, cJSON *json)
{
    g_autoptr(GPtrArray) warnings = gather_warnings(session);
    if (json)
        add_json(session, warnings, json);
    else if (session->best)
        print_answer(session);
    fflush(stdout);
    for (guint index = 0; index < warnings->len; index++)
        swt_command_note("warning: %s", (char *)warnings->pdata[index]);
}

static bool tune_session(SwtSession *session, cJSON *json, const void *options, GError **error)
{
    bool finished = swt_tune(session, options, error);
    flockfile(stdout);
    swt_progress_end();
    if (session->run)
        report(session, json);
    funlockfile(stdout);
    return finished && (session->best || fail_for_no_answer(session, error));
}

typedef struct {
    const SwtTuneOptions *options;
    SwtShapeLevel shapes;
} Request;

static bool tune_problem(SwtSession *session, cJSON *json, const void *data, GError **error)
{
    const Request *request = data;
    SwtFreedom freedom = {0};
    if (session->problem->captured.program && !swt_captured_narrow(session, request->shapes, &freedom, error))
        return false;
    if (freedom.reason && request->shapes == SWT_SHAPES_PROVEN)
        swt_command_note("the work-group stays as it is, since the kernel %s; see --shapes", freedom.reason);
    return tune_session(session, json, request->options, error);
}

bool swt_tune_run(SwtInvocation *invocation, SwtTuneMode mode, GError **error)
{
    g_autofree char *budget = NULL, *seconds = NULL, *seed = NULL, *strategy = NULL;
    g_autofree char *shapes = NULL, *kernel_budget = NULL, *least_share = NULL;
    g_auto(GStrv) priors = NULL;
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
        {"kernel-budget", 0, 0, G_OPTION_ARG_FILENAME, &kernel_budget,
         "A folder's configurations for each kernel, without --budget and --time (default: 30)", "N"},
        {"min-share", 0, 0, G_OPTION_ARG_FILENAME, &least_share,
         "Leave a folder's kernels below this share of the time alone (default: 0.1)", "PERCENT"},
        G_OPTION_ENTRY_NULL,
    };
    g_auto(SwtSessionWords) words = {0};
    SwtTuneOptions options = {.seed = 1, .seconds = NAN};
    guint64 count = 0, kernel_count = 0;
    double least_percent = SWT_LEAST_PERCENT;
    Request request = {&options, SWT_SHAPES_PROVEN};
    if (!swt_sessions_parse(invocation, entries, &words, error) ||
        !swt_option_integer("--budget", budget, 1, MAX_BUDGET, &count, error) ||
        !swt_option_integer("--seed", seed, 0, G_MAXUINT64, &options.seed, error) ||
        !swt_option_integer("--kernel-budget", kernel_budget, 2, MAX_BUDGET, &kernel_count, error) ||
        !swt_option_positive("--min-share", least_share, &least_percent, error) ||
        !swt_shapes_parse(shapes, &request.shapes, error) ||
        !swt_option_positive("--time", seconds, &options.seconds, error))
        return false;
    options.budget = budget ? (double)count : NAN;
    options.strategy = strategy;
    options.prior_tables = (const char *const *)priors;
    const char *path = invocation->operands[0];
    bool is_folder = swt_target_is_folder(path);
    words.spreading = is_folder ? SWT_FIRST_KIND_AT_ONCE : SWT_ALL_AT_ONCE;
    words.only_checks = mode == SWT_TUNE_CHECK_ONLY;
    options.counts_earlier_runs = mode == SWT_TUNE_IN_CAMPAIGN && !is_folder;
    if (!is_folder)
        return swt_sessions_run(invocation, &words, tune_problem, &request, error);
    g_auto(SwtFolder) folder = {invocation, &words, request.shapes, .least_share = least_percent / 100};
    SwtFolderTuning tuning = {options, kernel_budget ? (double)kernel_count : NAN, tune_session};
    return swt_folder_open(&folder, path, error) &&
           (words.only_checks || swt_folder_tune(&folder, &tuning, error));
}

static bool run(SwtInvocation *invocation, GError **error)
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
    .run = run,
};

#include "tune/session.h"

#include "advice/description.h"
#include "eval/pool.h"
#include "search/pareto.h"
#include "space/config.h"
#include "worker/tolerance.h"
#include "workload/equal_jobs.h"

#include <math.h>

enum { PROGRESS_INTERVAL_US = 100000 };

static void free_entry(gpointer data)
{
    SwtEntry *entry = data;
    g_free(entry->config);
    swt_trial_clear(&entry->trial);
    g_free(entry);
}

static bool mark_dividers(const SwtSpace *space, const char *const *names, bool *divides, GError **error)
{
    for (; names && *names; names++) {
        size_t parameter = 0, count = swt_space_parameter_count(space);
        while (parameter < count && !g_str_equal(swt_space_parameters(space)[parameter].name, *names))
            parameter++;
        if (parameter == count)
            return swt_fail(error, SWT_ERROR_INPUT, "--baseline-per: there is no parameter '%s'", *names);
        divides[parameter] = true;
    }
    return true;
}

/* A limit on the error is the user's word on what is right, so the tolerance rises to it. NAN where it need
 * not. */
static double tolerance_for_limit(const SwtProblem *problem, const SwtGoal *goal)
{
    double limit = swt_goal_error_limit(goal);
    for (const SwtArgument *argument = problem->arguments;
         argument < problem->arguments + problem->argument_count; argument++)
        if (swt_argument_is_result(argument) && argument->type.scalar->kind == SWT_NUMBER_REAL &&
            swt_tolerance_for(argument, NAN).relative < limit)
            return limit;
    return NAN;
}

/* Names all that decides a trial's verdict and time, beside the problem, its input and the device. */
static char *make_method_key(const SwtSession *session)
{
    const SwtEvaluatorSettings *settings = &session->settings;
    const SwtSpace *space = session->problem->space;
    GString *key = g_string_new(session->problem->reference_key);
    if (settings->worker.cold_cache)
        g_string_append(key, " cold_cache");
    if (settings->builds_singly)
        g_string_append(key, " single_builds");
    if (isfinite(settings->worker.tolerance))
        g_string_append_printf(key, " tolerance=%.15g", settings->worker.tolerance);
    for (size_t parameter = 0; parameter < swt_space_parameter_count(space); parameter++)
        if (settings->divides_classes[parameter])
            g_string_append_printf(key, " baseline_per=%s", swt_space_parameters(space)[parameter].name);
    return g_string_free(key, false);
}

bool swt_session_open(SwtSession *session, const SwtSessionOptions *options, GError **error)
{
    const SwtProblem *problem = session->problem = session->target->problem;
    if (session->target->workload &&
        (options->cold_cache || options->baseline_per || isfinite(options->tolerance)))
        return swt_fail(error, SWT_ERROR_INPUT,
                        "%s: a workload resets and verifies itself, so --cold-cache, --baseline-per and "
                        "--tolerance do not apply",
                        problem->path);
    if (!swt_target_open(session->target, session->evaluator, &session->device, options->flags, error))
        return false;
    session->entries = g_ptr_array_new_with_free_func(free_entry);
    session->expected_trials = session->time_limit_s = INFINITY;
    bool *divides = g_new0(bool, swt_space_parameter_count(problem->space));
    session->settings.divides_classes = divides;
    if (!mark_dividers(problem->space, problem->baseline_per, divides, error) ||
        !mark_dividers(problem->space, options->baseline_per, divides, error))
        return false;
    SwtGoal *goal = session->goal = swt_goal_new(problem->space, options->objectives, options->limits, error);
    if (!goal)
        return false;

    session->settings = (SwtEvaluatorSettings){
        .worker = {.device = session->device,
                   .tolerance =
                       isnan(options->tolerance) ? tolerance_for_limit(problem, goal) : options->tolerance,
                   .flags = options->flags,
                   .is_workload = session->target->workload,
                   .cold_cache = options->cold_cache,
                   .measures_error = swt_goal_needs(goal, SWT_METRIC_ERROR),
                   .measures_energy = swt_goal_needs(goal, SWT_METRIC_ENERGY)},
        .divides_classes = divides,
        .launch_timeout_s = options->launch_timeout_s,
        .build_timeout_s = options->build_timeout_s,
        .max_workers = options->max_workers,
        .builds_singly = swt_goal_needs(goal, SWT_METRIC_BUILD_TIME),
    };
    g_autoptr(GBytes) packed = swt_target_pack(session->target);
    session->evaluator->open(session->evaluator, problem, packed, &session->settings);
    session->subject = (SwtSubject){
        .problem_name = problem->name,
        .kernel_name = problem->kernel_name,
        .problem_key = problem->problem_key,
        .input_label = problem->input_label,
        .input_key = problem->input_key,
        .method_key = make_method_key(session),
        .device = &session->device,
    };
    return swt_subject_join_equals(&session->subject, session->target->workload, session->database, error);
}

void swt_session_clear(SwtSession *session)
{
    g_clear_pointer(&session->evaluator, swt_evaluator_free);
    g_clear_pointer(&session->known, g_hash_table_unref);
    g_clear_pointer(&session->stored, g_array_unref);
    g_clear_pointer(&session->entries, g_ptr_array_unref);
    g_clear_pointer(&session->goal, swt_goal_free);
    g_clear_pointer(&session->target, swt_target_free);
    g_free((char *)session->subject.method_key);
    g_free((bool *)session->settings.divides_classes);
    g_free(session->failure_log);
}

static bool can_reuse(const SwtSession *session, const SwtTrial *trial)
{
    if (trial->status == SWT_STATUS_TIMED_OUT)
        return !(trial->deadline_s < swt_pool_least_timeout_s(&session->settings, trial->phase));
    for (size_t metric = 0; metric < SWT_METRIC_COUNT && trial->status == SWT_STATUS_OK; metric++)
        if (isnan(trial->metrics[metric]) && swt_goal_needs(session->goal, metric))
            return false;
    return true;
}

bool swt_session_recall(SwtSession *session, const char *search_key, GError **error)
{
    SwtSpace *space = session->problem->space;
    g_clear_pointer(&session->known, g_hash_table_unref);
    g_clear_pointer(&session->stored, g_array_unref);
    session->stored = swt_database_known(session->database, &session->subject, search_key, error);
    if (!session->stored)
        return false;
    session->known = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    g_autofree SwtChoice *config = swt_config_copy(space, session->problem->start);
    bool lost_a_baseline = false;
    /* A result that disagreed with a baseline stands only while that baseline, or its like, is in the space.
     * So the right results go first. */
    for (int wants_right = 1; wants_right >= 0; wants_right--) {
        for (guint index = 0; index < session->stored->len; index++) {
            SwtStoredTrial *stored = &g_array_index(session->stored, SwtStoredTrial, index);
            SwtStatus status = stored->trial.status;
            if ((status == SWT_STATUS_OK) != wants_right)
                continue;
            if (!swt_config_from_key(space, stored->config, true, config) ||
                !swt_space_valid(space, config)) {
                lost_a_baseline |= wants_right;
                continue;
            }
            if (wants_right)
                session->evaluator->adopt_baseline(session->evaluator, config,
                                                   stored->trial.metrics[SWT_METRIC_TIME]);
            bool is_orphan = status == SWT_STATUS_WRONG_RESULT && lost_a_baseline &&
                             !session->evaluator->has_baseline(session->evaluator, config);
            if (!is_orphan && can_reuse(session, &stored->trial))
                g_hash_table_insert(session->known, swt_config_bytes(space, config), stored);
        }
    }
    return true;
}

const SwtStoredTrial *swt_session_known(const SwtSession *session, const SwtChoice *config)
{
    g_autoptr(GBytes) key = swt_config_bytes(session->problem->space, config);
    return g_hash_table_lookup(session->known, key);
}

const SwtStoredTrial *swt_session_champion(const SwtSession *session)
{
    const SwtStoredTrial *champion = NULL, *stored = NULL;
    GHashTableIter known;
    g_hash_table_iter_init(&known, session->known);
    while (g_hash_table_iter_next(&known, NULL, (gpointer *)&stored))
        if (swt_stored_trial_beats(stored, champion))
            champion = stored;
    return champion;
}

static char *print_and_delete(cJSON *item)
{
    char *text = cJSON_PrintUnformatted(item);
    cJSON_Delete(item);
    return text;
}

char *swt_session_parameters(const SwtSession *session)
{
    return print_and_delete(swt_space_json(session->problem->space));
}

static char *texts_as_json(const char *const *texts)
{
    return print_and_delete(cJSON_CreateStringArray(texts, (int)g_strv_length((char **)texts)));
}

bool swt_session_start_run(SwtSession *session, SwtRunStart start, GError **error)
{
    const SwtProblem *problem = session->problem;
    g_autofree char *path =
        session->target->workload ? g_strdup(problem->path) : g_canonicalize_filename(problem->path, NULL);
    g_autofree char *parameters = swt_session_parameters(session);
    g_autofree char *default_config =
        problem->has_default ? swt_config_key(problem->space, problem->start) : NULL;
    g_autofree char *objectives = texts_as_json(swt_goal_objectives(session->goal));
    g_autofree char *limits = texts_as_json(swt_goal_limits(session->goal));
    g_autofree char *recipe =
        print_and_delete(swt_describe_recipe(problem, session->target->plan, &session->device));
    g_autofree char *features = print_and_delete(swt_describe_features(problem, session->target->plan));
    start.recipe = recipe;
    start.features = features;
    start.problem_path = path;
    start.parameters = parameters;
    start.default_config = default_config;
    start.objectives = objectives;
    start.limits = limits;
    session->run = swt_database_start_run(session->database, &session->subject, &start, error);
    if (session->run)
        session->recorder = swt_recorder_new(session->database, session->run);
    return session->run;
}

static bool record_end(SwtSession *session, GError **error)
{
    if (!swt_recorder_finish(g_steal_pointer(&session->recorder), error))
        return false;
    const SwtSpace *space = session->problem->space;
    size_t objective_count = swt_goal_objective_count(session->goal);
    g_autoptr(GPtrArray) front = swt_session_front(session), blocks = g_ptr_array_new_with_free_func(g_free);
    g_autofree SwtFrontPoint *points = g_new(SwtFrontPoint, front->len);
    for (guint index = 0; index < front->len; index++) {
        const SwtEntry *entry = front->pdata[index];
        double *values = g_new(double, objective_count);
        for (size_t objective = 0; objective < objective_count; objective++)
            values[objective] = swt_goal_shown_value(session->goal, &entry->outcome, objective);
        char *key = swt_config_key(space, entry->config);
        points[index] = (SwtFrontPoint){key, values};
        g_ptr_array_add(blocks, key);
        g_ptr_array_add(blocks, values);
    }
    g_autofree char *best = session->best ? swt_config_key(space, session->best->config) : NULL;
    SwtRunEnd end = {session->ending, best, points, objective_count > 1 ? front->len : 0, objective_count};
    return swt_database_end_run(session->database, session->run, &end, error);
}

bool swt_session_end_run(SwtSession *session, bool finished, GError **error)
{
    if (!finished)
        session->ending = *session->is_interrupted ? "interrupted" : "failed";
    return record_end(session, finished ? error : NULL) && finished;
}

SwtEntry *swt_session_add(SwtSession *session, const SwtChoice *config)
{
    SwtEntry *entry = g_new(SwtEntry, 1);
    *entry =
        (SwtEntry){.config = swt_config_copy(session->problem->space, config), .trial = swt_trial_empty()};
    g_ptr_array_add(session->entries, entry);
    return entry;
}

static void complete(SwtSession *session, SwtEntry *entry, SwtTrial trial, SwtStage stage)
{
    session->failed += trial.status != SWT_STATUS_OK;
    swt_trial_clear(&entry->trial);
    entry->trial = trial;
    entry->outcome = swt_goal_outcome(session->goal, entry->config, &trial);
    entry->stage = stage;
    entry->is_done = true;
}

bool swt_session_settle(SwtSession *session, SwtEntry *entry, SwtTrial *trial, SwtStage stage, GError **error)
{
    session->measured += !entry->is_done;
    complete(session, entry, *trial, stage);
    *trial = swt_trial_empty();
    g_autofree char *key = swt_config_key(session->problem->space, entry->config);
    SwtRunStep step = {
        .config = key, .stage = stage, .trial = &entry->trial, .elapsed_s = swt_session_elapsed_s(session)};
    bool is_recorded = swt_recorder_add(session->recorder, &step, error);
    if (!session->failure_log)
        session->failure_log = g_strdup(entry->trial.log);
    g_clear_pointer(&entry->trial.log, free);
    return is_recorded;
}

bool swt_session_reuse(SwtSession *session, SwtEntry *entry, const SwtStoredTrial *stored, GError **error)
{
    session->reused++;
    entry->stored_id = stored->id;
    complete(session, entry, swt_trial_copy(&stored->trial), stored->stage);
    SwtRunStep step = {.reused_id = stored->id, .elapsed_s = swt_session_elapsed_s(session)};
    return swt_recorder_add(session->recorder, &step, error);
}

bool swt_session_work(SwtSession *session, gint64 until_us, GError **error)
{
    if (*session->is_interrupted)
        return swt_fail(error, SWT_ERROR_INTERRUPTED, "interrupted; what was measured is kept");
    session->on_progress(session, session->progress_data);
    return session->evaluator->work(session->evaluator,
                                    MIN(until_us, g_get_monotonic_time() + PROGRESS_INTERVAL_US), error);
}

SwtCapacity swt_session_capacity(const SwtSession *session)
{
    return session->evaluator->capacity(session->evaluator);
}

double swt_session_elapsed_s(const SwtSession *session)
{
    return 1e-6 * (double)(g_get_monotonic_time() - session->start_us);
}

bool swt_entry_is_feasible(const SwtEntry *entry)
{
    return entry->is_done && !entry->outcome.failed && entry->outcome.violation == 0;
}

int swt_entry_compare(const SwtEntry *left, const SwtEntry *right)
{
    for (size_t objective = 0; objective < SWT_MAX_OBJECTIVES; objective++)
        if (left->outcome.objectives[objective] != right->outcome.objectives[objective])
            return left->outcome.objectives[objective] < right->outcome.objectives[objective] ? -1 : 1;
    double difference = left->trial.metrics[SWT_METRIC_TIME] - right->trial.metrics[SWT_METRIC_TIME];
    return (difference > 0) - (difference < 0);
}

static int compare_entry_pointers(gconstpointer left, gconstpointer right)
{
    return swt_entry_compare(*(SwtEntry *const *)left, *(SwtEntry *const *)right);
}

GPtrArray *swt_session_ranking(const SwtSession *session)
{
    GPtrArray *ranking = g_ptr_array_new();
    for (guint index = 0; index < session->entries->len; index++)
        if (swt_entry_is_feasible(session->entries->pdata[index]))
            g_ptr_array_add(ranking, session->entries->pdata[index]);
    g_ptr_array_sort(ranking, compare_entry_pointers);
    return ranking;
}

GPtrArray *swt_session_front(const SwtSession *session)
{
    g_autoptr(GPtrArray) ranking = swt_session_ranking(session);
    g_autofree SwtOutcome *outcomes = g_new(SwtOutcome, ranking->len);
    g_autofree bool *on_front = g_new(bool, ranking->len);
    for (guint index = 0; index < ranking->len; index++)
        outcomes[index] = ((SwtEntry *)ranking->pdata[index])->outcome;
    swt_pareto_front(outcomes, ranking->len, swt_goal_objective_count(session->goal), on_front);
    GPtrArray *front = g_ptr_array_new();
    for (guint index = 0; index < ranking->len; index++)
        if (on_front[index])
            g_ptr_array_add(front, ranking->pdata[index]);
    return front;
}

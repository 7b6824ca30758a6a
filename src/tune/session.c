#include "tune/session.h"

#include "backend/workload/equal_jobs.h"
#include "db/identity.h"
#include "db/models.h"
#include "measure/worker/tolerance.h"
#include "problem/space/config.h"

#include <math.h>

enum { PROGRESS_INTERVAL_US = 100000 };

static void free_entry(gpointer data)
{
    SwtEntry *entry = data;
    cJSON_Delete(entry->analysis ? g_thread_join(entry->analysis) : entry->findings);
    g_free(entry->config);
    g_free(entry->metrics);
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
    if (settings->worker.shown_outputs)
        g_string_append(key, " inspected");
    if (isfinite(settings->worker.tolerance))
        g_string_append_printf(key, " tolerance=%.15g", settings->worker.tolerance);
    for (size_t parameter = 0; parameter < swt_space_parameter_count(space); parameter++)
        if (settings->divides_classes[parameter])
            g_string_append_printf(key, " baseline_per=%s", swt_space_parameters(space)[parameter].name);
    return g_string_free(key, false);
}

static SwtGoal *choose_goal(const SwtSession *session, const SwtSessionOptions *options, GError **error)
{
    if (!options->recalls_goal || options->objectives || options->limits)
        return swt_goal_new(session->problem, options->objectives, options->limits, error);
    g_auto(SwtStoredGoal) stored = {0};
    if (!swt_database_goal(session->database, &session->subject, &stored, error))
        return NULL;
    g_auto(GStrv) objectives = swt_goal_texts(stored.objectives), limits = swt_goal_texts(stored.limits);
    return swt_goal_new(session->problem, (const char *const *)objectives, (const char *const *)limits,
                        error);
}

/* Where the options say nothing of how to verify and time, takes that from the method key of the model that
 * the library would answer from. `names` keeps the list that `options` gets. */
static bool recall_method(const SwtSession *session, SwtSessionOptions *options, GPtrArray *names,
                          GError **error)
{
    if (!options->recalls_goal || options->limits || options->cold_cache || options->baseline_per ||
        isfinite(options->tolerance))
        return true;
    g_autoptr(GArray) models =
        swt_database_model_entries(session->database, session->subject.problem_key, error);
    gint64 problem = swt_database_find_problem(session->database, &session->subject);
    const char *method = NULL;
    for (guint index = models ? models->len : 0; index-- > 0;) {
        const SwtModelKey *key = &g_array_index(models, SwtModelEntry, index).key;
        if (key->problem == problem && g_str_equal(key->device, session->device.name))
            method = key->options;
    }
    g_auto(GStrv) words = g_strsplit(method ?: "", " ", -1);
    for (char **word = words; *word; word++) {
        options->cold_cache |= g_str_equal(*word, "cold_cache");
        if (g_str_has_prefix(*word, "tolerance="))
            options->tolerance = g_ascii_strtod(strchr(*word, '=') + 1, NULL);
        if (g_str_has_prefix(*word, "baseline_per="))
            g_ptr_array_add(names, g_strdup(strchr(*word, '=') + 1));
    }
    g_ptr_array_add(names, NULL);
    options->baseline_per = (const char *const *)names->pdata;
    return models;
}

bool swt_session_open(SwtSession *session, const SwtSessionOptions *given, GError **error)
{
    SwtSessionOptions *options = (SwtSessionOptions[]){*given};
    const SwtProblem *problem = session->problem = session->target->problem;
    if (session->target->workload &&
        (options->cold_cache || options->baseline_per || isfinite(options->tolerance)))
        return swt_fail(error, SWT_ERROR_INPUT,
                        "%s: a workload resets and verifies itself, so --cold-cache, --baseline-per and "
                        "--tolerance do not apply",
                        problem->path);
    if (session->observer->inspector.arguments && !problem->has_launch_sizes)
        return swt_fail(error, SWT_ERROR_INPUT, "%s has no kernel whose outputs could be read",
                        problem->path);
    if (!swt_target_open(session->target, session->evaluator, &session->device, options->flags, error))
        return false;
    session->entries = g_ptr_array_new_with_free_func(free_entry);
    session->warnings = g_ptr_array_new_with_free_func(g_free);
    session->expected_trials = session->time_limit_s = session->finals_s = INFINITY;
    SwtInspector inspector = session->observer->inspector;
    session->is_fresh = options->is_fresh || inspector.arguments;
    bool *divides = g_new0(bool, swt_space_parameter_count(problem->space));
    session->settings.divides_classes = divides;
    session->subject = (SwtSubject){
        .problem_name = problem->name,
        .kernel_name = problem->kernel_name,
        .problem_key = problem->problem_key,
        .input_label = problem->input_label,
        .input_key = problem->input_key,
        .device = &session->device,
        .identity = session->target->identity,
    };
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    if (!recall_method(session, options, names, error) ||
        !mark_dividers(problem->space, problem->baseline_per, divides, error) ||
        !mark_dividers(problem->space, options->baseline_per, divides, error))
        return false;
    SwtGoal *goal = session->goal = choose_goal(session, options, error);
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
                   .measures_energy = swt_goal_needs(goal, SWT_METRIC_ENERGY),
                   .shown_outputs = inspector.arguments,
                   .samples = options->samples},
        .inspector = inspector,
        .divides_classes = divides,
        .launch_timeout_s = options->launch_timeout_s,
        .build_timeout_s = options->build_timeout_s,
        .max_workers = options->max_workers,
        .builds_singly = swt_goal_needs(goal, SWT_METRIC_BUILD_TIME),
    };
    g_autoptr(GBytes) packed = swt_target_pack(session->target);
    session->evaluator->open(session->evaluator, problem, packed, &session->settings);
    session->subject.method_key = make_method_key(session);
    return swt_subject_join_equals(&session->subject, session->target->workload, session->database, error);
}

void swt_session_clear(SwtSession *session)
{
    g_clear_pointer(&session->evaluator, swt_evaluator_free);
    g_clear_pointer(&session->known, g_hash_table_unref);
    g_clear_pointer(&session->stored, g_array_unref);
    g_clear_pointer(&session->entries, g_ptr_array_unref);
    g_clear_pointer(&session->warnings, g_ptr_array_unref);
    swt_advice_clear(&session->advice);
    g_clear_pointer(&session->goal, swt_goal_free);
    g_clear_pointer(&session->target, swt_target_free);
    g_free((char *)session->subject.method_key);
    g_free((bool *)session->settings.divides_classes);
    g_free(session->failure_log);
}

SwtEntry *swt_session_add(SwtSession *session, const SwtChoice *config)
{
    SwtEntry *entry = g_new(SwtEntry, 1);
    *entry =
        (SwtEntry){.config = swt_config_copy(session->problem->space, config), .trial = swt_trial_empty()};
    entry->metrics = g_new(double, session->problem->metric_count);
    for (size_t index = 0; index < session->problem->metric_count; index++)
        entry->metrics[index] = NAN;
    g_ptr_array_add(session->entries, entry);
    return entry;
}

SwtEntry *swt_session_find(const SwtSession *session, const SwtChoice *config)
{
    size_t bytes = swt_space_parameter_count(session->problem->space) * sizeof *config;
    for (guint index = 0; index < session->entries->len; index++)
        if (memcmp(((SwtEntry *)session->entries->pdata[index])->config, config, bytes) == 0)
            return session->entries->pdata[index];
    return NULL;
}

/* Returns the named metrics as they are stored. */
static char *complete(SwtSession *session, SwtEntry *entry, SwtTrial trial, SwtStage stage, bool is_new)
{
    const SwtObserver *observer = session->observer;
    session->failed += trial.status != SWT_STATUS_OK;
    swt_trial_clear(&entry->trial);
    entry->trial = trial;
    entry->stage = stage;
    entry->is_done = true;
    if (is_new && trial.status == SWT_STATUS_OK && trial.log && session->problem->commands) {
        for (size_t index = 0; index < session->problem->metric_count; index++)
            entry->metrics[index] = swt_metric_in_json(trial.log, session->problem->metrics[index].name);
        g_clear_pointer(&entry->trial.log, free);
    }
    if (is_new && trial.status == SWT_STATUS_OK && observer->on_timed)
        observer->on_timed(session, entry, observer->data);
    swt_metrics_evaluate(session->problem, entry->config, &trial, entry->metrics);
    entry->outcome = swt_goal_outcome(session->goal, entry->config, &trial, entry->metrics);
    if (observer->on_trial)
        observer->on_trial(session, entry, !is_new, observer->data);
    return trial.status == SWT_STATUS_OK ? swt_metrics_json(session->problem, entry->metrics) : NULL;
}

bool swt_session_settle(SwtSession *session, SwtEntry *entry, SwtTrial *trial, SwtStage stage, GError **error)
{
    if (session->target->workload && session->measured == 0 && !entry->is_done)
        session->restart_s =
            fmax(swt_session_elapsed_s(session) - 1e-3 * fmax(trial->metrics[SWT_METRIC_BUILD_TIME], 0), 0);
    session->measured += !entry->is_done;
    g_autofree char *extra = complete(session, entry, *trial, stage, true);
    *trial = swt_trial_empty();
    g_autofree char *key = swt_config_key(session->problem->space, entry->config);
    SwtRunStep step = {.config = key,
                       .stage = stage,
                       .trial = &entry->trial,
                       .elapsed_s = swt_session_elapsed_s(session),
                       .extra = extra};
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
    for (size_t index = 0; index < session->problem->metric_count; index++)
        entry->metrics[index] = swt_metric_in_json(stored->extra, session->problem->metrics[index].name);
    g_autofree char *extra = complete(session, entry, swt_trial_copy(&stored->trial), stored->stage, false);
    SwtRunStep step = {.reused_id = stored->id, .elapsed_s = swt_session_elapsed_s(session), .extra = extra};
    return swt_recorder_add(session->recorder, &step, error);
}

bool swt_session_work(SwtSession *session, gint64 until_us, GError **error)
{
    if (swt_session_is_cancelled(session))
        return swt_fail(error, SWT_ERROR_INTERRUPTED, "interrupted; what was measured is kept");
    swt_session_tell(session, SWT_EVENT_PROGRESS);
    return session->evaluator->work(session->evaluator,
                                    MIN(until_us, g_get_monotonic_time() + PROGRESS_INTERVAL_US), error);
}

static bool work_for_prober(void *session, GError **error)
{
    return swt_session_work(session, G_MAXINT64, error);
}

SwtProber swt_session_prober(SwtSession *session)
{
    return (SwtProber){session->target,   session->evaluator, session->database,
                       &session->subject, work_for_prober,    session};
}

void swt_session_tell(const SwtSession *session, SwtSessionEvent event)
{
    if (session->observer->on_event)
        session->observer->on_event(session, event, session->observer->data);
}

bool swt_session_is_cancelled(const SwtSession *session)
{
    return session->observer->is_cancelled && *session->observer->is_cancelled;
}

SwtCapacity swt_session_capacity(const SwtSession *session)
{
    return session->evaluator->capacity(session->evaluator);
}

double swt_session_elapsed_s(const SwtSession *session)
{
    return 1e-6 * (double)(g_get_monotonic_time() - session->start_us);
}

double swt_session_end_s(const SwtSession *session)
{
    return session->time_limit_s - swt_session_capacity(session).closing_s;
}

gint64 swt_session_clock_us(const SwtSession *session, double elapsed_s)
{
    return isfinite(elapsed_s) ? session->start_us + (gint64)(1e6 * elapsed_s) : G_MAXINT64;
}

#include "tune/tasks.h"

#include "features/cuda_source.h"
#include "problem/space/config.h"
#include "tune/baselines.h"
#include "tune/disagreement.h"
#include "tune/measure.h"
#include "tune/result.h"

enum { USUAL_SUGGESTIONS = 3 };

static cJSON *best_json(const SwtSession *session)
{
    if (!session->best)
        return cJSON_CreateNull();
    cJSON *json = swt_entry_json(session, session->best);
    swt_json_add_number(json, "speedup",
                        swt_session_default_ms(session) / session->best->trial.metrics[SWT_METRIC_TIME]);
    cJSON_AddBoolToObject(json, "verified", swt_session_is_verified(session, session->best->config));
    swt_launch_add_json(session, session->best->config, json);
    return json;
}

static void add_tuning_json(const SwtSession *session, cJSON *json)
{
    cJSON_AddItemToObject(json, "best", best_json(session));
    swt_json_add_number(json, "default_time_ms", swt_session_default_ms(session));
    swt_json_add_number(json, "measured", (double)session->measured);
    swt_json_add_number(json, "reused", (double)session->reused);
    swt_json_add_text(json, "ending", session->ending);
    cJSON *texts = cJSON_AddArrayToObject(json, "warnings");
    for (guint index = 0; index < session->warnings->len; index++)
        cJSON_AddItemToArray(texts, cJSON_CreateString(session->warnings->pdata[index]));
    if (swt_goal_objective_count(session->goal) > 1) {
        g_autoptr(GPtrArray) front = swt_session_front(session);
        cJSON *points = cJSON_AddArrayToObject(json, "front");
        for (guint index = 0; index < front->len; index++)
            cJSON_AddItemToArray(points, swt_entry_json(session, front->pdata[index]));
    }
    swt_session_add_json(session, json);
}

G_GNUC_PRINTF(2, 3) static void warn(const SwtSession *session, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(session->warnings, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

static void gather_warnings(const SwtSession *session)
{
    const SwtProblem *problem = session->problem;
    const SwtEntry *best = session->best, *standard = session->default_entry;
    if (best && problem->has_default && !standard)
        warn(session, "the default configuration breaks the condition '%s'",
             swt_space_broken_condition(problem->space, problem->start));
    if (best && standard && standard->trial.status != SWT_STATUS_OK)
        warn(session, "the default configuration fails: %s", standard->trial.reason);
    if (best && standard && !standard->is_done)
        warn(session, "the run ended before the default configuration was measured, which may be faster");
    if (best && best != standard && !swt_session_is_verified(session, best->config))
        warn(session,
             "the best is not verified: it was compared with no reference, and not with the default");
    size_t suspects = 0;
    for (guint index = 0; index < session->entries->len; index++)
        suspects += ((SwtEntry *)session->entries->pdata[index])->is_suspect;
    if (suspects)
        warn(session,
             "the time ran out before %zu configurations were checked for the races that others have",
             suspects);
    char *disagreement = swt_disagreement_describe(session);
    if (disagreement)
        g_ptr_array_add(session->warnings, disagreement);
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

static gpointer find_short_buffer(gpointer problem)
{
    return swt_cuda_find_short_buffer(problem);
}

bool swt_tune_task(SwtSession *session, cJSON *json, const void *options, GError **error)
{
    GThread *analysis = swt_problem_is_cuda(session->problem)
                            ? g_thread_new("analysis", find_short_buffer, (gpointer)session->problem)
                            : NULL;
    bool finished = swt_tune(session, options, error);
    g_autofree char *shortage = analysis ? g_thread_join(analysis) : NULL;
    if (shortage)
        warn(session, "%s", shortage);
    if (session->run) {
        gather_warnings(session);
        if (json)
            add_tuning_json(session, json);
        swt_session_tell(session, SWT_EVENT_RESULT);
    }
    return finished && (session->best || fail_for_no_answer(session, error));
}

SwtChoice *swt_config_given(const SwtProblem *problem, const char *text, GError **error)
{
    g_autofree SwtChoice *config = swt_config_copy(problem->space, problem->start);
    if (*text && !swt_config_parse(problem->space, text, config, error)) {
        g_prefix_error(error, "--config %s: ", text);
        return NULL;
    }
    const char *broken = swt_space_broken_condition(problem->space, config);
    if (!broken)
        return g_steal_pointer(&config);
    g_set_error(error, SWT_ERROR, SWT_ERROR_INPUT, "--config %s: breaks the condition '%s' of %s", text,
                broken, problem->path);
    return NULL;
}

bool swt_measure_task(SwtSession *session, cJSON *json, const void *options, GError **error)
{
    static const char *const only_default[] = {"", NULL};
    const SwtMeasureOptions *wishes = options;
    g_autoptr(GPtrArray) configs = g_ptr_array_new_with_free_func(g_free);
    for (const char *const *text = wishes->configs ?: only_default; *text; text++) {
        SwtChoice *config = swt_config_given(session->problem, *text, error);
        if (!config)
            return false;
        g_ptr_array_add(configs, config);
    }
    if (!swt_measure(session, configs, wishes->rounds, true, error))
        return false;
    if (json)
        swt_session_add_json(session, json);
    swt_session_tell(session, SWT_EVENT_RESULT);
    g_autofree char *failures = swt_session_failures(session);
    return session->failed < configs->len ||
           swt_fail(error, SWT_ERROR_NO_ANSWER, "%s: no configuration given works:%s", session->problem->path,
                    failures);
}

static void add_advice_json(const SwtSession *session, cJSON *json)
{
    const SwtAdvice *advice = &session->advice;
    const SwtSpace *space = session->problem->space;
    const SwtSuggestion *first = swt_advice_at(advice, 0);
    cJSON_AddItemToObject(json, "config", swt_config_json(space, first->config));
    swt_json_add_text(json, "source", swt_origin_names[advice->source]);
    swt_json_add_share(json, "confidence", first->confidence);
    cJSON_AddBoolToObject(json, "verified", swt_advice_is_verified(session));
    swt_json_add_number(json, "time_ms", first->time_ms);
    cJSON_AddBoolToObject(json, "far", advice->source == SWT_PREDICTED && advice->is_far);
    cJSON *alternatives = cJSON_AddArrayToObject(json, "alternatives");
    for (guint place = 1; place < advice->suggestions->len; place++)
        cJSON_AddItemToArray(alternatives, swt_config_json(space, swt_advice_at(advice, place)->config));
    if (advice->nearest_config) {
        cJSON *nearest = cJSON_AddObjectToObject(json, "nearest");
        swt_json_add_text(nearest, "input", advice->nearest->label);
        swt_json_add_text(nearest, "device", advice->lender ?: session->device.name);
        cJSON_AddItemToObject(nearest, "config", swt_config_json(space, advice->nearest_config));
    }
    swt_launch_add_json(session, first->config, json);
}

/* Measures the suggestions, and keeps those that work within the limits, the best first. */
static bool check(SwtSession *session, SwtAdvice *advice, GError **error)
{
    g_autoptr(GPtrArray) configs = g_ptr_array_new();
    for (guint place = 0; place < advice->suggestions->len; place++)
        g_ptr_array_add(configs, swt_advice_at(advice, place)->config);
    bool finished = swt_measure(session, configs, 0, true, error);
    g_autoptr(GPtrArray) ranking = swt_session_ranking(session);
    double confidence = 0;
    for (guint place = 0; finished && place < configs->len; place++)
        if (swt_entry_is_feasible(session->entries->pdata[place]))
            confidence = MAX(confidence, swt_advice_at(advice, place)->confidence);
    g_array_set_size(advice->suggestions, 0);
    for (guint place = 0; place < ranking->len; place++) {
        const SwtEntry *entry = ranking->pdata[place];
        SwtSuggestion suggestion = {.config = swt_config_copy(session->problem->space, entry->config),
                                    .time_ms = entry->trial.metrics[SWT_METRIC_TIME]};
        g_array_append_val(advice->suggestions, suggestion);
    }
    for (guint place = 0; place < advice->suggestions->len; place++) {
        SwtSuggestion *suggestion = &g_array_index(advice->suggestions, SwtSuggestion, place);
        suggestion->confidence =
            confidence * fmin(swt_advice_at(advice, 0)->time_ms / suggestion->time_ms, 1);
    }
    advice->source = SWT_MEASURED;
    return finished;
}

bool swt_predict_task(SwtSession *session, cJSON *json, const void *checked_count, GError **error)
{
    size_t count = *(const size_t *)checked_count;
    const SwtProblem *problem = session->problem;
    SwtAdviceRequest request = {session->database,       &session->subject,          problem,
                                session->target->plan,   count ?: USUAL_SUGGESTIONS, .borrows = true,
                                .will_verify = count > 0};
    SwtAdvice *advice = &session->advice;
    if (!swt_advice_make(advice, &request, error))
        return false;
    if (advice->suggestions->len == 0)
        return swt_fail(error, SWT_ERROR_NO_ANSWER,
                        "%s: found no configuration that is valid for %s and has not failed", problem->path,
                        problem->input_label);
    if (count ? !check(session, advice, error) : !swt_session_recall(session, NULL, error))
        return false;
    g_autofree char *failures = swt_session_failures(session);
    if (json)
        swt_session_add_json(session, json);
    if (advice->suggestions->len == 0)
        return swt_fail(error, SWT_ERROR_NO_ANSWER,
                        "%s: nothing that was checked works; ask again for others:%s", problem->path,
                        failures);
    if (json)
        add_advice_json(session, json);
    swt_session_tell(session, SWT_EVENT_RESULT);
    return true;
}

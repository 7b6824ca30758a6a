/* The start and the end of a session's run, as the database records them. */
#include "predict/description.h"
#include "problem/space/config.h"
#include "tune/session.h"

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
        session->target->is_callers
            ? NULL
            : print_and_delete(swt_describe_recipe(problem, session->target->plan, &session->device));
    g_autofree char *features = print_and_delete(swt_describe_features(problem, session->target->plan));
    g_auto(SwtStoredGoal) former = {0};
    if (!swt_database_goal(session->database, &session->subject, &former, error))
        return false;
    session->has_new_goal = !former.chosen || g_strcmp0(former.objectives, objectives) != 0 ||
                            g_strcmp0(former.limits, limits) != 0;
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
        session->ending = swt_session_is_cancelled(session) ? "interrupted" : "failed";
    return record_end(session, finished ? error : NULL) && finished;
}

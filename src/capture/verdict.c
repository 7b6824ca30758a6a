#include "capture/verdict.h"

#include "capture/plan.h"
#include "problem/space/config.h"
#include "tune/baselines.h"
#include "tune/measure.h"
#include "tune/tasks.h"

static bool gains(const SwtEntry *entry, const SwtEntry *own)
{
    return swt_gain_is_clear(entry->stage, entry->trial.metrics[SWT_METRIC_TIME], entry->trial.high_ms,
                             own->trial.metrics[SWT_METRIC_TIME], own->trial.low_ms);
}

static bool store_as(SwtSession *session, SwtEntry *entry, SwtStage stage, GError **error)
{
    SwtTrial trial = swt_trial_copy(&entry->trial);
    return swt_session_settle(session, entry, &trial, stage, error);
}

bool swt_captured_doubt_best(SwtSession *session, GError **error)
{
    SwtEntry *best = session->best, *own = session->default_entry;
    bool is_by_time = swt_goal_time_objective(session->goal) == 0;
    if (!best || !own || best == own || !own->is_done || !swt_entry_is_feasible(own) || gains(best, own) ||
        (!is_by_time && best->outcome.objectives[0] < own->outcome.objectives[0]))
        return true;
    session->best = own;
    if (!is_by_time || *swt_goal_limits(session->goal)) /* such a search names its answer, not a winner */
        return true;
    return (best->stage != SWT_STAGE_WINNER || store_as(session, best, SWT_STAGE_FINALIST, error)) &&
           store_as(session, own, SWT_STAGE_WINNER, error);
}

bool swt_captured_store_finals(SwtSession *session, GError **error)
{
    SwtEntry *own = swt_session_find(session, session->problem->start);
    if (own->trial.status != SWT_STATUS_OK)
        return true;
    g_autoptr(GPtrArray) ranking = swt_session_ranking(session);
    session->best = own;
    for (guint index = ranking->len; index-- > 0;)
        session->best = gains(ranking->pdata[index], own) ? ranking->pdata[index] : session->best;
    if (!swt_session_start_run(session, (SwtRunStart){.command = "measure"}, error))
        return false;
    bool is_stored = true;
    for (guint index = 0; is_stored && index < ranking->len; index++)
        is_stored = ranking->pdata[index] == session->best ||
                    store_as(session, ranking->pdata[index], SWT_STAGE_FINALIST, error);
    return swt_session_end_run(session,
                               is_stored && store_as(session, session->best, SWT_STAGE_WINNER, error), error);
}

bool swt_measure_and_correct_task(SwtSession *session, cJSON *json, const void *options, GError **error)
{
    const SwtProblem *problem = session->problem;
    if (!swt_measure_task(session, json, options, error))
        return false;
    const SwtStoredTrial *stored = problem->captured.program ? swt_session_champion(session) : NULL;
    g_autofree SwtChoice *answer = swt_config_copy(problem->space, problem->start);
    if (!stored || !swt_config_from_key(problem->space, stored->config, true, answer))
        return true;
    bool has_both = swt_session_find(session, problem->start) && swt_session_find(session, answer);
    if (swt_config_is_default(problem, answer) && (!has_both || session->entries->len == 1))
        return true;
    if (has_both)
        return swt_captured_store_finals(session, error);
    swt_note(session->observer->notes,
             "measuring the stored answer again, beside the application's settings");
    g_autoptr(GPtrArray) pair = g_ptr_array_new();
    g_ptr_array_add(pair, (gpointer)problem->start);
    g_ptr_array_add(pair, answer);
    g_ptr_array_set_size(session->entries, 0);
    return swt_measure(session, pair, ((const SwtMeasureOptions *)options)->rounds, true, error) &&
           swt_captured_store_finals(session, error);
}

/* The order of a session's entries. */
#include "search/pareto.h"
#include "tune/session.h"

bool swt_entry_is_feasible(const SwtEntry *entry)
{
    return entry->is_done && !entry->is_suspect && !entry->outcome.failed && entry->outcome.violation == 0;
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

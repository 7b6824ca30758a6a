/* What a session can reuse from the database. */
#include "measure/pool.h"
#include "problem/space/config.h"
#include "tune/baselines.h"

#include <math.h>

static bool can_reuse(const SwtSession *session, const SwtStoredTrial *stored)
{
    const SwtTrial *trial = &stored->trial;
    if (trial->status == SWT_STATUS_TIMED_OUT)
        return !(trial->deadline_s < swt_pool_least_timeout_s(&session->settings, trial->phase));
    for (size_t metric = 0; metric < SWT_METRIC_COUNT && trial->status == SWT_STATUS_OK; metric++)
        if (isnan(trial->metrics[metric]) && swt_goal_needs(session->goal, metric))
            return false;
    for (size_t index = 0; index < session->problem->metric_count && trial->status == SWT_STATUS_OK;
         index++) {
        const SwtNamedMetric *metric = &session->problem->metrics[index];
        if (!metric->formula && swt_goal_needs(session->goal, SWT_METRIC_COUNT + index) &&
            isnan(swt_metric_in_json(stored->extra, metric->name)))
            return false;
    }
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
    if (session->is_fresh)
        g_array_set_size(session->stored, 0);
    session->known = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    g_autofree SwtChoice *config = swt_config_copy(space, session->problem->start);
    SwtBaselineKnowledge knowledge = swt_baseline_recall(session);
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
            bool is_of_default = swt_session_in_default_class(session, config);
            if (is_of_default && knowledge == SWT_BASELINE_UNTRIED &&
                (wants_right || isfinite(stored->trial.checksum)))
                continue;
            if (wants_right && (!is_of_default || knowledge == SWT_BASELINE_ANY))
                session->evaluator->adopt_baseline(session->evaluator, config,
                                                   stored->trial.metrics[SWT_METRIC_TIME]);
            bool is_orphan = status == SWT_STATUS_WRONG_RESULT && lost_a_baseline &&
                             !session->evaluator->has_baseline(session->evaluator, config);
            if (!is_orphan && can_reuse(session, stored))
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

#include "tune/measure.h"

#include "tune/rounds.h"

enum { BATCH = 8, LEAST_ROUNDS = 3, USUAL_ROUNDS = 25, USUAL_SECONDS = 5 };

#define BASELINE_ID SIZE_MAX

/* Builds and launches each once. Only failures are stored, since the rounds time the others. */
static bool screen(SwtSession *session, GError **error)
{
    SwtEvaluator *evaluator = session->evaluator;
    const SwtProblem *problem = session->problem;
    if (swt_space_valid(problem->space, problem->start) &&
        !evaluator->has_baseline(evaluator, problem->start))
        evaluator->submit(evaluator, BASELINE_ID, problem->start, false);
    for (guint index = 0; index < session->entries->len; index++)
        evaluator->submit(evaluator, index, ((SwtEntry *)session->entries->pdata[index])->config, false);
    size_t builders = swt_session_capacity(session).builders;
    size_t share = (evaluator->outstanding(evaluator) + builders - 1) / builders;
    evaluator->demand(evaluator, (SwtPace){.batch = MIN(share, BATCH), .best_ms = 0});
    while (evaluator->outstanding(evaluator) > 0) {
        if (!swt_session_work(session, G_MAXINT64, error))
            return false;
        for (SwtEvaluation done; evaluator->take(evaluator, &done); swt_trial_clear(&done.trial)) {
            SwtEntry *entry = done.id == BASELINE_ID ? NULL : session->entries->pdata[done.id];
            if (entry && done.trial.status == SWT_STATUS_OK)
                memcpy(entry->trial.metrics, done.trial.metrics, sizeof done.trial.metrics);
            else if (entry && !swt_session_settle(session, entry, &done.trial, SWT_STAGE_MEASURE, error))
                return false;
        }
    }
    return true;
}

static bool time_survivors(SwtSession *session, size_t wanted_rounds, GError **error)
{
    g_auto(SwtRounds) rounds = {0};
    swt_rounds_init(&rounds, session);
    for (guint index = 0; index < session->entries->len; index++)
        if (!((SwtEntry *)session->entries->pdata[index])->is_done)
            swt_rounds_enter(&rounds, session->entries->pdata[index]);
    double end_s = swt_session_elapsed_s(session) + USUAL_SECONDS;
    while (rounds.round < (wanted_rounds
                               ?: swt_session_elapsed_s(session) < end_s ? USUAL_ROUNDS
                                                                         : LEAST_ROUNDS))
        if (!swt_rounds_run(&rounds, G_MAXINT64, error))
            return false;
    for (guint index = 0; index < rounds.contenders->len; index++)
        if (!swt_rounds_settle(&rounds, rounds.contenders->pdata[index], SWT_STAGE_MEASURE, error))
            return false;
    return true;
}

bool swt_measure(SwtSession *session, const GPtrArray *configs, size_t rounds, GError **error)
{
    if (!swt_session_recall(session, NULL, error) ||
        !swt_session_start_run(session, (SwtRunStart){.command = "measure"}, error))
        return false;
    for (guint index = 0; index < configs->len; index++)
        swt_session_add(session, configs->pdata[index]);
    session->ending = "measured";
    bool finished = screen(session, error) && time_survivors(session, rounds, error);
    return swt_session_end_run(session, finished, error);
}

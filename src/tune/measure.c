#include "tune/measure.h"

#include "problem/space/config.h"
#include "tune/baselines.h"
#include "tune/races.h"
#include "tune/rounds.h"

enum { BATCH = 8, LEAST_ROUNDS = 3, USUAL_ROUNDS = 25, USUAL_SECONDS = 5 };

#define BASELINE_ID SIZE_MAX

/* Submits a choice for the baseline, if one is still needed. */
static void submit_baseline(const SwtSession *session, const GPtrArray *choices, guint place)
{
    SwtEvaluator *evaluator = session->evaluator;
    if (place < choices->len && !evaluator->has_baseline(evaluator, session->problem->start))
        evaluator->submit(evaluator, BASELINE_ID, choices->pdata[place], SWT_EFFORT_SEARCH);
}

/* Later runs must know what the results were compared with, unless that is the default. */
static bool record_baseline(const SwtSession *session, const SwtChoice *config, const SwtTrial *trial,
                            GError **error)
{
    if (trial->status == SWT_STATUS_OK && swt_config_is_default(session->problem, config))
        return true;
    g_autofree char *key = swt_config_key(session->problem->space, config);
    SwtRunStep step = {.config = key,
                       .stage = SWT_STAGE_MEASURE,
                       .trial = trial,
                       .elapsed_s = swt_session_elapsed_s(session)};
    return swt_recorder_add(session->recorder, &step, error);
}

/* Builds and launches each once. Only failures are stored, since the rounds time the others. */
static bool screen(SwtSession *session, GError **error)
{
    SwtEvaluator *evaluator = session->evaluator;
    g_autoptr(GPtrArray) choices = swt_baseline_choices(session);
    guint place = 0;
    submit_baseline(session, choices, place);
    for (guint index = 0; index < session->entries->len; index++)
        evaluator->submit(evaluator, index, ((SwtEntry *)session->entries->pdata[index])->config,
                          SWT_EFFORT_SEARCH);
    size_t builders = swt_session_capacity(session).builders;
    size_t share = (evaluator->outstanding(evaluator) + builders - 1) / builders;
    evaluator->demand(evaluator, (SwtPace){.batch = MIN(share, BATCH), .best_ms = 0});
    bool is_going = true;
    while (is_going && evaluator->outstanding(evaluator) > 0) {
        is_going = swt_session_work(session, G_MAXINT64, error);
        for (SwtEvaluation done; evaluator->take(evaluator, &done); swt_trial_clear(&done.trial)) {
            SwtEntry *entry = done.id == BASELINE_ID ? NULL : session->entries->pdata[done.id];
            if (!entry) {
                is_going = is_going && record_baseline(session, choices->pdata[place], &done.trial, error);
                submit_baseline(session, choices, ++place);
            } else if (done.trial.status == SWT_STATUS_OK) {
                memcpy(entry->trial.metrics, done.trial.metrics, sizeof done.trial.metrics);
            } else {
                is_going =
                    is_going && swt_session_settle(session, entry, &done.trial, SWT_STAGE_MEASURE, error);
            }
        }
    }
    return is_going;
}

static bool time_survivors(SwtSession *session, size_t wanted_rounds, bool checks_races, GError **error)
{
    g_auto(SwtRounds) rounds = {0};
    swt_rounds_start_afresh(session);
    swt_rounds_init(&rounds, session);
    for (guint index = 0; index < session->entries->len; index++)
        if (!((SwtEntry *)session->entries->pdata[index])->is_done)
            swt_rounds_enter(&rounds, session->entries->pdata[index]);
    double end_s = swt_session_elapsed_s(session) + USUAL_SECONDS;
    while (rounds.round < (wanted_rounds
                               ?: swt_session_elapsed_s(session) < end_s ? USUAL_ROUNDS
                                                                         : LEAST_ROUNDS))
        if (!swt_rounds_run(&rounds, error))
            return false;
    for (guint index = 0; index < rounds.contenders->len; index++) {
        SwtContender *contender = rounds.contenders->pdata[index];
        if (checks_races && contender->trial.status == SWT_STATUS_OK &&
            !swt_races_check(session, contender->entry, &contender->trial, error))
            return false;
        if (!swt_rounds_settle(&rounds, contender, SWT_STAGE_MEASURE, error))
            return false;
    }
    return true;
}

bool swt_measure(SwtSession *session, const GPtrArray *configs, size_t rounds, bool checks_races,
                 GError **error)
{
    if (!swt_session_recall(session, NULL, error) ||
        !swt_session_start_run(session, (SwtRunStart){.command = "measure"}, error))
        return false;
    for (guint index = 0; index < configs->len; index++)
        swt_session_add(session, configs->pdata[index]);
    session->ending = "measured";
    bool finished = screen(session, error) && time_survivors(session, rounds, checks_races, error);
    return swt_session_end_run(session, finished, error) && swt_session_recall(session, NULL, error);
}

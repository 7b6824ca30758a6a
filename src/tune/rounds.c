#include "tune/rounds.h"

#include "base/samples.h"

#include <math.h>

enum { CONTENDERS_A_PROGRAM = 8 };

static void free_contender(gpointer data)
{
    SwtContender *contender = data;
    swt_trial_clear(&contender->trial);
    g_array_unref(contender->rounds_ms);
    g_free(contender);
}

void swt_rounds_init(SwtRounds *rounds, SwtSession *session)
{
    *rounds = (SwtRounds){session, g_ptr_array_new_with_free_func(free_contender), 0};
}

void swt_rounds_start_afresh(SwtSession *session)
{
    session->is_remeasuring = true;
    session->evaluator->start_afresh(session->evaluator);
    session->evaluator->demand(session->evaluator,
                               (SwtPace){.batch = CONTENDERS_A_PROGRAM, .best_ms = INFINITY});
}

void swt_rounds_clear(SwtRounds *rounds)
{
    g_clear_pointer(&rounds->contenders, g_ptr_array_unref);
}

SwtContender *swt_rounds_enter(SwtRounds *rounds, SwtEntry *entry)
{
    for (guint index = 0; index < rounds->contenders->len; index++)
        if (((SwtContender *)rounds->contenders->pdata[index])->entry == entry)
            return rounds->contenders->pdata[index];
    SwtContender *contender = g_new(SwtContender, 1);
    *contender = (SwtContender){entry, true, swt_trial_empty(),
                                .rounds_ms = g_array_new(false, false, sizeof(double))};
    while (contender->rounds_ms->len < rounds->round)
        g_array_append_vals(contender->rounds_ms, &(double){NAN}, 1);
    g_ptr_array_add(rounds->contenders, contender);
    return contender;
}

static void absorb(SwtContender *contender, const SwtTrial *step, size_t round)
{
    double *metrics = contender->trial.metrics;
    contender->rounds_taken++;
    if (step->status != SWT_STATUS_OK) {
        swt_trial_clear(&contender->trial);
        contender->trial = swt_trial_copy(step);
        contender->is_active = false;
        return;
    }
    g_array_index(contender->rounds_ms, double, round) = step->metrics[SWT_METRIC_TIME];
    for (size_t sample = 0; sample < step->sample_count; sample++)
        swt_trial_add_sample(&contender->trial, step->samples_ms[sample]);
    double energy = step->metrics[SWT_METRIC_ENERGY], mean = metrics[SWT_METRIC_ENERGY];
    metrics[SWT_METRIC_ENERGY] =
        isnan(mean) ? energy : mean + (energy - mean) / (double)contender->rounds_taken;
    metrics[SWT_METRIC_ERROR] = fmax(metrics[SWT_METRIC_ERROR], step->metrics[SWT_METRIC_ERROR]);
}

bool swt_rounds_run(SwtRounds *rounds, GError **error)
{
    SwtEvaluator *evaluator = rounds->session->evaluator;
    size_t count = rounds->contenders->len, round = rounds->round++;
    for (size_t turn = 0; turn < count; turn++) {
        size_t index = (turn + round) % count; /* each goes first in turn */
        SwtContender *contender = rounds->contenders->pdata[index];
        g_array_append_vals(contender->rounds_ms, &(double){NAN}, 1);
        if (contender->is_active && contender->trial.status == SWT_STATUS_OK)
            evaluator->submit(evaluator, index, contender->entry->config, SWT_EFFORT_REPEAT);
    }
    while (evaluator->outstanding(evaluator) > 0) {
        if (!swt_session_work(rounds->session, G_MAXINT64, error))
            return false;
        for (SwtEvaluation done; evaluator->take(evaluator, &done); swt_trial_clear(&done.trial)) {
            absorb(rounds->contenders->pdata[done.id], &done.trial, round);
            rounds->session->finals_site = done.site;
        }
    }
    return true;
}

bool swt_rounds_settle(SwtRounds *rounds, SwtContender *contender, SwtStage stage, GError **error)
{
    if (contender->rounds_taken == 0)
        return true;
    SwtTrial trial = swt_trial_copy(&contender->trial);
    if (trial.sample_count > 0) {
        SwtSpread spread = swt_samples_spread(trial.samples_ms, trial.sample_count);
        trial.low_ms = spread.low;
        trial.high_ms = spread.high;
    }
    for (size_t metric = SWT_METRIC_TIME + 1; metric < SWT_METRIC_COUNT; metric++)
        if (isnan(trial.metrics[metric]))
            trial.metrics[metric] = contender->entry->trial.metrics[metric];
    return swt_session_settle(rounds->session, contender->entry, &trial, stage, error);
}

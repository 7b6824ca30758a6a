#include "measure/worker/baseline.h"

#include "measure/worker/tolerance.h"

enum { MOST_REPEATS = 3 };

#define NO_REPEAT                                                                                            \
    "does not repeat its own output between launches (%s): it has a race or, if only the order varies, the " \
    "output needs \"Compare\": \"Sorted\""

static bool compares_with_baseline(const SwtBaseline *baseline)
{
    const SwtDataSet *set = baseline->declared;
    for (size_t index = 0; index < set->count; index++)
        if (set->expectations[index].contents.memory &&
            !set->rig->buffers.buffers[index].argument->has_reference)
            return true;
    return false;
}

static bool writes(const SwtBaseline *baseline)
{
    bool any = baseline->variation.writes, has_results = false;
    for (size_t index = 0; index < baseline->declared->count; index++) {
        const SwtArgument *argument = baseline->declared->rig->buffers.buffers[index].argument;
        any |= argument->has_reference || baseline->declared->expectations[index].is_poisoned;
        has_results |= swt_argument_is_result(argument);
    }
    return any || !has_results;
}

static bool record(SwtBaseline *baseline, bool may_probe, SwtTrial *trial, SwtAftermath *aftermath,
                   GError **error)
{
    if (!swt_data_set_record(baseline->declared, trial, aftermath, error))
        return false;
    if (trial->status != SWT_STATUS_OK)
        return true;
    if (!swt_data_set_try_poison(baseline->declared, error) ||
        !swt_variation_find(&baseline->variation, baseline->declared, may_probe, trial, aftermath, error))
        return false;
    if (trial->status == SWT_STATUS_OK && !writes(baseline))
        swt_trial_fail(trial, SWT_STATUS_WRONG_RESULT, SWT_PHASE_VERIFY,
                       "leaves every output as it was, so it cannot be the baseline");
    return true;
}

bool swt_baseline_establish(SwtRig *rig, SwtLoadedKernel *candidate, bool may_probe,
                            SwtBaseline **established, SwtTrial *trial, SwtAftermath *aftermath,
                            GError **error)
{
    SwtBaseline *baseline = g_new0(SwtBaseline, 1);
    baseline->candidate = *candidate;
    *candidate = (SwtLoadedKernel){0};
    baseline->declared = swt_data_set_new(rig, &baseline->candidate, true);
    baseline->passed =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    bool done = record(baseline, may_probe, trial, aftermath, error);
    if (done && trial->status == SWT_STATUS_OK)
        *established = baseline;
    else
        swt_baseline_free(baseline);
    return done;
}

void swt_baseline_free(SwtBaseline *baseline)
{
    swt_variation_clear(&baseline->variation);
    swt_data_set_free(baseline->declared);
    swt_candidate_clear(&baseline->candidate);
    g_hash_table_unref(baseline->passed);
    g_free(baseline);
}

static bool check_repeats(SwtBaseline *baseline, bool may_probe, GError **error)
{
    const SwtRig *rig = baseline->declared->rig;
    SwtTrial trial = swt_trial_empty();
    SwtAftermath aftermath = {0};
    rig->bench->stopwatch.target = SWT_ON_BASELINE;
    bool done =
        swt_data_set_try(baseline->declared, &baseline->candidate, may_probe, &trial, &aftermath, error) &&
        (trial.status == SWT_STATUS_OK || swt_fail(error, SWT_ERROR_INPUT, "%s: the baseline " NO_REPEAT,
                                                   rig->buffers.problem->path, trial.reason));
    if (done)
        rig->bench->stopwatch.target = SWT_ON_CANDIDATE;
    swt_trial_clear(&trial);
    return done;
}

static bool try_varied(SwtBaseline *baseline, SwtLoadedKernel *candidate, GBytes *config, bool may_probe,
                       SwtTrial *trial, SwtAftermath *aftermath, GError **error)
{
    SwtTrial varied = swt_trial_empty();
    bool done = swt_data_set_try(baseline->variation.set, candidate, may_probe, &varied, aftermath, error);
    trial->checksum = varied.checksum;
    if (varied.status != SWT_STATUS_OK)
        swt_trial_fail(trial, varied.status, varied.phase,
                       "%s (on other data, since with the declared ones %s)", varied.reason,
                       baseline->variation.cause);
    else if (done)
        g_hash_table_add(baseline->passed, g_bytes_ref(config));
    swt_trial_clear(&varied);
    return done;
}

bool swt_baseline_conclude(SwtBaseline *baseline, SwtLoadedKernel *candidate, GBytes *config,
                           const SwtAttemptRequest *request, SwtTrial *trial, SwtAftermath *aftermath,
                           GError **error)
{
    bool with_integers = request->effort == SWT_EFFORT_STRETCH_ALL;
    if (trial->status == SWT_STATUS_OK && request->may_probe &&
        (with_integers || request->effort == SWT_EFFORT_STRETCH_REALS))
        return swt_variation_stretch(&baseline->variation, baseline->declared, candidate, with_integers,
                                     trial, aftermath, error);
    if (trial->status == SWT_STATUS_OK)
        return !baseline->variation.set || request->is_baseline ||
               g_hash_table_contains(baseline->passed, config) ||
               try_varied(baseline, candidate, config, request->may_probe, trial, aftermath, error);
    if (trial->status != SWT_STATUS_WRONG_RESULT || aftermath->is_damaged ||
        !compares_with_baseline(baseline))
        return true;
    if (!request->is_baseline)
        return baseline->repeats++ >= MOST_REPEATS || check_repeats(baseline, request->may_probe, error);
    g_autofree char *difference = g_strdup(trial->reason);
    swt_trial_fail(trial, trial->status, trial->phase, NO_REPEAT, difference);
    return true;
}

#include "measure/worker/attempt.h"

#include "measure/worker/outputs.h"
#include "problem/space/config.h"

typedef struct {
    SwtTiming timing; /* first, so that its calls find the rest */
    SwtRig *rig;
    SwtBaseline *baseline;
    SwtDataSet *set;
    SwtLoadedKernel candidate;
    bool has_shown, is_rejected;
} Attempt;

static bool launch(SwtTiming *timing, bool is_first, SwtLap *lap, GError **error)
{
    Attempt *attempt = (Attempt *)timing;
    return swt_data_set_launch(attempt->set, &attempt->candidate, !is_first, lap, error);
}

static bool enqueue(SwtTiming *timing, GError **error)
{
    const Attempt *attempt = (Attempt *)timing;
    const SwtLoadedKernel *candidate = &attempt->candidate;
    return swt_data_set_reset(attempt->set, true, error) &&
           candidate->device->backend->launch(candidate->device, candidate->kernel, candidate->launch,
                                              candidate->values, NULL, error);
}

static bool judge(SwtTiming *timing, GError **error)
{
    Attempt *attempt = (Attempt *)timing;
    if (timing->bench->settings.shown_outputs && !attempt->has_shown &&
        (timing->request.effort == SWT_EFFORT_SEARCH || timing->request.effort == SWT_EFFORT_SHOW)) {
        if (!swt_outputs_show(&attempt->rig->buffers, timing->bench, timing->trial, error))
            return false;
        attempt->has_shown = true;
        attempt->is_rejected = timing->trial->status != SWT_STATUS_OK;
    }
    return swt_data_set_judge(attempt->set, &attempt->candidate, timing->request.may_probe, timing->trial,
                              timing->aftermath, error);
}

static bool load(const Attempt *attempt, SwtLoadedKernel *candidate, SwtPart code, size_t position)
{
    SwtRig *rig = attempt->rig;
    swt_stopwatch_announce(&rig->bench->stopwatch, SWT_ACTIVITY_BUILDING);
    return swt_candidate_load(candidate, &rig->buffers, rig->bench->programs, code, position,
                              attempt->timing.trial, attempt->timing.aftermath);
}

static bool measure(Attempt *attempt, SwtPart code, GError **error)
{
    SwtTiming *timing = &attempt->timing;
    g_autoptr(GBytes) config = swt_config_bytes(attempt->rig->buffers.problem->space, code.data);
    attempt->set = attempt->baseline->declared;
    return swt_timing_measure(timing, error) &&
           (attempt->is_rejected ||
            swt_baseline_conclude(attempt->baseline, &attempt->candidate, config, &timing->request,
                                  timing->trial, timing->aftermath, error));
}

static bool show(Attempt *attempt, const SwtMessage *message, GError **error)
{
    bool done = true;
    attempt->rig->bench->stopwatch.target = SWT_ON_CANDIDATE;
    if (load(attempt, &attempt->candidate, message->parts[1], attempt->timing.request.position)) {
        attempt->set = swt_data_set_new(attempt->rig, &attempt->candidate, false);
        done = swt_timing_measure(&attempt->timing, error);
        g_clear_pointer(&attempt->set, swt_data_set_free);
    }
    swt_candidate_clear(&attempt->candidate);
    return done;
}

static bool run(Attempt *attempt, const SwtMessage *message, GError **error)
{
    SwtRig *rig = attempt->rig;
    const SwtAttemptRequest *request = &attempt->timing.request;
    gpointer class = GUINT_TO_POINTER(request->baseline_class);
    attempt->baseline = request->is_baseline ? NULL : g_hash_table_lookup(rig->baselines, class);
    if (!attempt->baseline) {
        g_auto(SwtLoadedKernel) kernel = {0};
        rig->bench->stopwatch.target = request->is_baseline ? SWT_ON_CANDIDATE : SWT_ON_BASELINE;
        if (!load(attempt, &kernel, message->parts[2], request->baseline_position))
            return true;
        if (!swt_baseline_establish(rig, &kernel, request->may_probe, &attempt->baseline,
                                    attempt->timing.trial, attempt->timing.aftermath, error))
            return false;
        if (!attempt->baseline)
            return true;
        g_hash_table_insert(rig->baselines, class, attempt->baseline);
    }

    rig->bench->stopwatch.target = SWT_ON_CANDIDATE;
    bool done = !load(attempt, &attempt->candidate, message->parts[1], request->position) ||
                measure(attempt, message->parts[1], error);
    swt_candidate_clear(&attempt->candidate);
    if (request->is_baseline && attempt->timing.trial->status != SWT_STATUS_OK)
        g_hash_table_remove(rig->baselines, class);
    return done;
}

bool swt_attempt(SwtRig *rig, SwtTiming timing, const SwtMessage *message, GError **error)
{
    SwtTrial *trial = timing.trial;
    SwtAftermath *aftermath = timing.aftermath;
    timing.launch = launch;
    timing.enqueue = enqueue;
    timing.judge = judge;
    Attempt attempt = {.timing = timing, .rig = rig};
    g_autoptr(GError) cause = NULL;
    bool done = (timing.request.effort == SWT_EFFORT_SHOW ? show : run)(&attempt, message, &cause);
    aftermath->target = rig->bench->stopwatch.target;
    if (done)
        return true;
    if (g_error_matches(cause, SWT_ERROR, SWT_ERROR_INPUT))
        return swt_fail(error, SWT_ERROR_INPUT, "%s", cause->message);
    if (cause->domain != SWT_DEVICE_ERROR || cause->code == SWT_DEVICE_ERROR_MEMORY ||
        cause->code == SWT_DEVICE_ERROR_HOST_MEMORY)
        return swt_fail(error, SWT_ERROR_MACHINE, "%s", cause->message);

    if (cause->code == SWT_DEVICE_ERROR_LIMIT && swt_buffers_restore(&rig->buffers, NULL) &&
        swt_device_finish(rig->buffers.device, NULL)) {
        swt_trial_fail(trial, SWT_STATUS_OVER_LIMIT, SWT_PHASE_LAUNCH,
                       "the device cannot run this kernel with this work-group (%s)", cause->message);
    } else {
        aftermath->is_damaged = aftermath->is_doubtful = true;
        swt_trial_fail(trial, SWT_STATUS_LAUNCH_FAILED, SWT_PHASE_LAUNCH, "%s", cause->message);
    }
    return true;
}

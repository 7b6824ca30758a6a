#include "worker/baseline.h"

#include "worker/objects.h"
#include "worker/tolerance.h"

/* With fewer, some element among millions responds too little by chance and rejects a reordered sum. */
enum { PROBES = 6 };

bool swt_baseline_reset(const SwtRig *rig, const SwtBaseline *baseline, bool after_own_launch, GError **error)
{
    const SwtBuffers *buffers = &rig->buffers;
    for (size_t index = 0; index < buffers->count; index++) {
        const SwtBuffer *buffer = &buffers->buffers[index];
        if (!swt_buffer_is_writable(buffer))
            continue;
        bool queued = baseline->expectations[index].is_poisoned
                          ? after_own_launch || swt_buffer_poison(buffers, buffer, error)
                          : swt_device_copy(buffers->device, buffer->initial.memory, buffer->whole, error);
        if (!queued)
            return false;
    }
    return swt_images_load(buffers, error);
}

static bool launch(SwtRig *rig, SwtCandidate *candidate, SwtLap *lap, GError **error)
{
    bool is_first = !candidate->was_launched;
    candidate->was_launched = true;
    return swt_stopwatch_launch(&rig->bench->stopwatch, candidate->kernel, candidate->launch, is_first, lap,
                                error) &&
           swt_images_save(&rig->buffers, error);
}

bool swt_baseline_launch(SwtRig *rig, const SwtBaseline *baseline, SwtCandidate *candidate,
                         bool after_own_launch, SwtLap *lap, GError **error)
{
    return swt_baseline_reset(rig, baseline, after_own_launch, error) &&
           (!rig->bench->settings.cold_cache || swt_checker_flush_caches(rig->buffers.checker, error)) &&
           launch(rig, candidate, lap, error);
}

/* Nothing here is timed, so the other workers may go on, as they do while this one builds. */
static bool probe(SwtRig *rig, SwtBaseline *baseline, cl_uint round, GError **error)
{
    const SwtBuffers *buffers = &rig->buffers;
    swt_stopwatch_announce(&rig->bench->stopwatch, SWT_ACTIVITY_BUILDING);
    for (size_t index = 0; index < buffers->count; index++) {
        const SwtBuffer *buffer = &buffers->buffers[index];
        SwtArgumentRole role = buffer->argument->role;
        if ((role == SWT_ARGUMENT_INPUT || role == SWT_ARGUMENT_IN_PLACE) &&
            buffer->span.kind == SWT_NUMBER_REAL &&
            !swt_checker_perturb(buffers->checker, buffer->whole, buffer->span, 1 + round + PROBES * index,
                                 error))
            return false;
    }
    SwtLap lap;
    if (!swt_images_load(buffers, error) || !SWT_OPENCL(error, clFinish, buffers->device->queue) ||
        !launch(rig, &baseline->candidate, &lap, error))
        return false;
    swt_stopwatch_announce(&rig->bench->stopwatch, SWT_ACTIVITY_BUILDING);
    for (size_t index = 0; index < buffers->count; index++) {
        const SwtBuffer *buffer = &buffers->buffers[index];
        const SwtExpectation *expectation = &baseline->expectations[index];
        if (expectation->scales && !swt_checker_respond(buffers->checker, expectation->scales, buffer->whole,
                                                        expectation->contents.memory, buffer->span, error))
            return false;
    }
    return swt_buffers_restore(buffers, error);
}

static bool find_scales(SwtRig *rig, SwtBaseline *baseline, bool may_probe, GError **error)
{
    const SwtBuffers *buffers = &rig->buffers;
    for (size_t index = 0; index < buffers->count; index++) {
        SwtExpectation *expectation = &baseline->expectations[index];
        SwtSpan span = buffers->buffers[index].span;
        if (!expectation->contents.memory || span.kind != SWT_NUMBER_REAL || expectation->scales)
            continue;
        expectation->scales = swt_checker_scales(buffers->checker, span, error);
        if (!expectation->scales)
            return false;
    }
    SwtActivityTarget target = rig->bench->stopwatch.target;
    rig->bench->stopwatch.target = SWT_ON_PROBE;
    if (!swt_buffers_restore(buffers, error))
        return false;
    for (cl_uint round = 0; may_probe && round < PROBES; round++)
        if (!probe(rig, baseline, round, error))
            return false;
    rig->bench->stopwatch.target = target;
    for (size_t index = 0; index < buffers->count; index++) {
        const SwtExpectation *expectation = &baseline->expectations[index];
        if (expectation->scales &&
            !swt_checker_fill_scales(buffers->checker, expectation->scales, expectation->contents.memory,
                                     buffers->buffers[index].span, error))
            return false;
    }
    return SWT_OPENCL(error, clFinish, buffers->device->queue);
}

bool swt_baseline_judge(SwtRig *rig, SwtBaseline *baseline, SwtCandidate *candidate, bool may_probe,
                        SwtTrial *trial, SwtAftermath *aftermath, GError **error)
{
    for (;;) {
        SwtVerdict verdict = SWT_VERDICT_WRONG;
        SwtLap lap;
        swt_stopwatch_announce(&rig->bench->stopwatch, SWT_ACTIVITY_VERIFYING);
        if (!swt_verify(&rig->buffers, baseline->expectations, rig->bench->settings.measures_error, &verdict,
                        trial, aftermath, error))
            return false;
        if (verdict != SWT_VERDICT_NEEDS_SCALES)
            return true;
        if (!find_scales(rig, baseline, may_probe, error) ||
            !swt_baseline_launch(rig, baseline, candidate, false, &lap, error))
            return false;
    }
}

/* Keeps one result, unless it holds NaN, and notes whether the launch changed it. */
static bool keep_result(const SwtBuffers *buffers, const SwtBuffer *buffer, SwtExpectation *expectation,
                        bool *wrote, SwtTrial *trial, GError **error)
{
    bool unchanged = false;
    SwtComparisonResult result;
    if (!swt_buffer_seal(buffers, buffer, &expectation->contents, error) ||
        !swt_checker_identical(buffers->checker, buffer->whole, buffer->initial.memory, &unchanged, error) ||
        !swt_verify_data(buffers, buffer, expectation, &result, error))
        return false;
    *wrote |= !unchanged;
    if (!result.passes) {
        g_autofree char *element = swt_element_name(buffer, result.first_mismatch);
        swt_trial_fail(trial, SWT_STATUS_WRONG_RESULT, SWT_PHASE_VERIFY, "%s is NaN (AllowNaN admits that)",
                       element);
    }
    return true;
}

/* Poison stays in use for the write-only buffers that the baseline fills whatever they held. */
static bool try_poison(SwtRig *rig, SwtBaseline *baseline, bool *wrote, GError **error)
{
    const SwtBuffers *buffers = &rig->buffers;
    bool any = false;
    for (size_t index = 0; index < buffers->count; index++) {
        const SwtArgument *argument = buffers->buffers[index].argument;
        any |= baseline->expectations[index].is_poisoned =
            argument->role == SWT_ARGUMENT_OUTPUT && !argument->has_reference;
    }
    SwtLap lap;
    if (any &&
        !(swt_baseline_reset(rig, baseline, false, error) && launch(rig, &baseline->candidate, &lap, error)))
        return false;
    for (size_t index = 0; index < buffers->count; index++) {
        SwtExpectation *expectation = &baseline->expectations[index];
        SwtComparisonResult result = {0};
        if (expectation->is_poisoned &&
            !swt_verify_data(buffers, &buffers->buffers[index], expectation, &result, error))
            return false;
        *wrote |= expectation->is_poisoned = result.passes;
    }
    return true;
}

static bool keep_results(SwtRig *rig, SwtBaseline *baseline, SwtTrial *trial, GError **error)
{
    const SwtBuffers *buffers = &rig->buffers;
    bool wrote = false, has_results = false;
    for (size_t index = 0; index < buffers->count; index++) {
        const SwtBuffer *buffer = &buffers->buffers[index];
        wrote |= buffer->argument->has_reference;
        if (!swt_argument_is_result(buffer->argument) || buffer->argument->has_reference)
            continue;
        has_results = true;
        if (!keep_result(buffers, buffer, &baseline->expectations[index], &wrote, trial, error))
            return false;
    }
    if (trial->status != SWT_STATUS_OK)
        return true;
    if (!try_poison(rig, baseline, &wrote, error))
        return false;
    if (has_results && !wrote)
        swt_trial_fail(trial, SWT_STATUS_WRONG_RESULT, SWT_PHASE_VERIFY,
                       "leaves every output as it was, so it cannot be the baseline");
    return true;
}

bool swt_baseline_establish(SwtRig *rig, SwtCandidate *candidate, SwtBaseline **established, SwtTrial *trial,
                            SwtAftermath *aftermath, GError **error)
{
    const SwtBuffers *buffers = &rig->buffers;
    SwtBaseline *baseline = g_new(SwtBaseline, 1);
    *baseline = (SwtBaseline){*candidate, g_new0(SwtExpectation, buffers->count), buffers->count};
    *candidate = (SwtCandidate){0};
    for (size_t index = 0; index < buffers->count; index++) {
        const SwtBuffer *buffer = &buffers->buffers[index];
        baseline->expectations[index].contents = buffer->reference;
        baseline->expectations[index].tolerance =
            swt_tolerance_for(buffer->argument, rig->bench->settings.tolerance);
        if (buffer->reference.memory)
            clRetainMemObject(buffer->reference.memory);
    }
    /* A kernel that is not yet known to be right must not widen its own tolerance, so nothing is probed. */
    SwtLap lap;
    bool done = swt_baseline_launch(rig, baseline, &baseline->candidate, false, &lap, error) &&
                swt_baseline_judge(rig, baseline, &baseline->candidate, false, trial, aftermath, error) &&
                (trial->status != SWT_STATUS_OK || keep_results(rig, baseline, trial, error));
    if (done && trial->status == SWT_STATUS_OK)
        *established = baseline;
    else
        swt_baseline_free(baseline);
    return done;
}

void swt_baseline_free(SwtBaseline *baseline)
{
    for (size_t index = 0; index < baseline->count; index++) {
        g_clear_pointer(&baseline->expectations[index].contents.memory, clReleaseMemObject);
        g_clear_pointer(&baseline->expectations[index].scales, clReleaseMemObject);
    }
    swt_candidate_clear(&baseline->candidate);
    g_free(baseline->expectations);
    g_free(baseline);
}

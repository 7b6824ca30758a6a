#include "measure/worker/data_set.h"

#include "measure/worker/tolerance.h"

/* With fewer, some element among millions responds too little by chance and rejects a reordered sum. */
enum { PROBES = 9 };

static bool can_judge_change(const SwtBuffer *buffer, const SwtExpectation *expectation)
{
    return buffer->argument->role == SWT_ARGUMENT_IN_PLACE && buffer->argument->form == SWT_FORM_ELEMENTS &&
           buffer->span.kind == SWT_NUMBER_REAL && expectation->tolerance.comparison == SWT_COMPARE_SCALED;
}

SwtDataSet *swt_data_set_new(SwtRig *rig, SwtLoadedKernel *baseline, bool has_references)
{
    const SwtBuffers *buffers = &rig->buffers;
    SwtDataSet *set = g_new(SwtDataSet, 1);
    *set = (SwtDataSet){rig, baseline, g_new0(SwtExpectation, buffers->count), buffers->count, 0};
    for (size_t index = 0; index < set->count; index++) {
        const SwtBuffer *buffer = &buffers->buffers[index];
        SwtExpectation *expectation = &set->expectations[index];
        if (has_references)
            expectation->contents = swt_sealed_share(buffer->reference);
        expectation->start = swt_sealed_share(buffer->initial);
        expectation->tolerance = swt_tolerance_for(buffer->argument, rig->bench->settings.tolerance);
        expectation->tolerance.allow_nan |= !has_references;
        expectation->is_reference = expectation->contents.memory || baseline->launch->is_reference;
        expectation->judges_change = !buffer->is_zero && can_judge_change(buffer, expectation);
    }
    return set;
}

void swt_data_set_free(SwtDataSet *set)
{
    for (SwtExpectation *expectation = set->expectations; expectation < set->expectations + set->count;
         expectation++) {
        swt_sealed_clear(&expectation->start);
        swt_sealed_clear(&expectation->contents);
        g_clear_pointer(&expectation->value_scales, swt_device_memory_unref);
        g_clear_pointer(&expectation->change_scales, swt_device_memory_unref);
    }
    g_free(set->expectations);
    g_free(set);
}

bool swt_data_set_replace(SwtDataSet *set, size_t index, GError **error)
{
    const SwtBuffers *buffers = &set->rig->buffers;
    SwtExpectation *expectation = &set->expectations[index];
    expectation->judges_change = can_judge_change(&buffers->buffers[index], expectation);
    swt_sealed_clear(&expectation->start);
    return swt_buffer_seal(buffers, &buffers->buffers[index], &expectation->start, error);
}

bool swt_data_set_load(const SwtDataSet *set, GError **error)
{
    const SwtBuffers *buffers = &set->rig->buffers;
    for (size_t index = 0; index < set->count; index++) {
        SwtDeviceMemory *start = set->expectations[index].start.memory;
        if (start && !swt_device_copy(buffers->device, start, buffers->buffers[index].whole, error))
            return false;
    }
    return true;
}

bool swt_data_set_reset(const SwtDataSet *set, bool after_own_launch, GError **error)
{
    const SwtBuffers *buffers = &set->rig->buffers;
    for (size_t index = 0; index < set->count; index++) {
        const SwtBuffer *buffer = &buffers->buffers[index];
        const SwtExpectation *expectation = &set->expectations[index];
        if (!swt_buffer_is_writable(buffer))
            continue;
        bool queued = expectation->is_poisoned
                          ? after_own_launch || swt_buffer_poison(buffers, buffer, error)
                          : swt_device_copy(buffers->device, expectation->start.memory, buffer->whole, error);
        if (!queued)
            return false;
    }
    return swt_buffers_synchronise(buffers, false, error);
}

/* The candidate's arguments, with the set's real scalars, which `scalars` keeps. */
static SwtLaunchValue *vary_scalars(const SwtDataSet *set, const SwtLoadedKernel *candidate,
                                    GPtrArray *scalars)
{
    const SwtProblem *problem = set->rig->buffers.problem;
    SwtLaunchValue *values = g_memdup2(candidate->values, (problem->passed_count + 1) * sizeof *values);
    for (size_t index = 0; set->scalar_factor != 0 && index < problem->passed_count; index++) {
        const SwtScalarType *scalar = problem->arguments[index].type.scalar;
        if (!candidate->launch->values[index].data || scalar->kind != SWT_NUMBER_REAL)
            continue;
        char *data = values[index].data = g_memdup2(values[index].data, values[index].bytes);
        g_ptr_array_add(scalars, data);
        for (char *lane = data; lane < data + values[index].bytes; lane += scalar->bytes) {
            double number = swt_scalar_load(scalar, lane);
            swt_scalar_store(scalar, set->scalar_factor * (number == 0 ? 1 : number), lane);
        }
    }
    return values;
}

static bool launch(const SwtDataSet *set, SwtLoadedKernel *candidate, SwtLap *lap, GError **error)
{
    bool is_first = !candidate->was_launched;
    candidate->was_launched = true;
    g_autoptr(GPtrArray) scalars = g_ptr_array_new_with_free_func(g_free);
    g_autofree SwtLaunchValue *values = vary_scalars(set, candidate, scalars);
    return swt_stopwatch_launch(&set->rig->bench->stopwatch, candidate->kernel, candidate->launch, values,
                                is_first, lap, error) &&
           swt_buffers_synchronise(&set->rig->buffers, true, error);
}

bool swt_data_set_launch(const SwtDataSet *set, SwtLoadedKernel *candidate, bool after_own_launch,
                         SwtLap *lap, GError **error)
{
    const SwtRig *rig = set->rig;
    return swt_data_set_reset(set, after_own_launch, error) &&
           (!rig->bench->settings.cold_cache || swt_checker_flush_caches(rig->buffers.checker, error)) &&
           launch(set, candidate, lap, error);
}

bool swt_data_set_launch_as_is(const SwtDataSet *set, GError **error)
{
    const SwtBuffers *buffers = &set->rig->buffers;
    SwtLap lap;
    if (!swt_buffers_synchronise(buffers, false, error) || !swt_device_finish(buffers->device, error) ||
        !launch(set, set->baseline, &lap, error))
        return false;
    swt_stopwatch_announce(&set->rig->bench->stopwatch, SWT_ACTIVITY_BUILDING);
    return swt_buffers_take_form(buffers, error);
}

static uint32_t seed_of(uint32_t round, size_t index)
{
    return round ? round + PROBES * (uint32_t)index : 0;
}

/* Nothing here is timed, so the other workers may go on, as they do while this one builds. */
static bool launch_perturbed(const SwtDataSet *set, uint32_t round, GError **error)
{
    const SwtBuffers *buffers = &set->rig->buffers;
    swt_stopwatch_announce(&set->rig->bench->stopwatch, SWT_ACTIVITY_BUILDING);
    if (!swt_data_set_load(set, error))
        return false;
    for (size_t index = 0; index < set->count; index++) {
        const SwtBuffer *buffer = &buffers->buffers[index];
        SwtArgumentRole role = buffer->argument->role;
        if ((role == SWT_ARGUMENT_INPUT || role == SWT_ARGUMENT_IN_PLACE) &&
            buffer->span.kind == SWT_NUMBER_REAL &&
            !swt_checker_perturb(buffers->checker, buffer->whole, buffer->span, seed_of(round, index), error))
            return false;
    }
    return swt_data_set_launch_as_is(set, error);
}

static bool respond(const SwtDataSet *set, size_t index, SwtDeviceMemory *centre, uint32_t round,
                    GError **error)
{
    const SwtBuffers *buffers = &set->rig->buffers;
    const SwtBuffer *buffer = &buffers->buffers[index];
    const SwtExpectation *expectation = &set->expectations[index];
    return swt_checker_respond(buffers->checker, expectation->value_scales, buffer->whole, centre, NULL,
                               buffer->span, 0, error) &&
           (!expectation->change_scales ||
            swt_checker_respond(buffers->checker, expectation->change_scales, buffer->whole, centre,
                                expectation->start.memory, buffer->span, seed_of(round, index), error));
}

/* Round 0 shrinks all inputs alike. The others differ from it by what does not cancel between the terms. */
static bool probe(const SwtDataSet *set, GError **error)
{
    const SwtBuffers *buffers = &set->rig->buffers;
    g_autofree SwtSealed *centres = g_new0(SwtSealed, set->count);
    bool done = true;
    for (uint32_t round = 0; done && round <= PROBES; round++) {
        done = launch_perturbed(set, round, error);
        for (size_t index = 0; done && index < set->count; index++)
            if (set->expectations[index].value_scales)
                done = round ? respond(set, index, centres[index].memory, round, error)
                             : swt_buffer_seal(buffers, &buffers->buffers[index], &centres[index], error);
    }
    for (size_t index = 0; index < set->count; index++)
        swt_sealed_clear(&centres[index]);
    return done;
}

static bool create_scales(SwtChecker *checker, SwtSpan span, SwtExpectation *expectation, GError **error)
{
    if (!expectation->contents.memory || span.kind != SWT_NUMBER_REAL || expectation->value_scales)
        return true;
    expectation->value_scales = swt_checker_scales(checker, span, error);
    if (expectation->value_scales && expectation->judges_change)
        expectation->change_scales = swt_checker_scales(checker, span, error);
    return expectation->judges_change ? expectation->change_scales : expectation->value_scales;
}

static bool fill_scales(SwtChecker *checker, SwtSpan span, const SwtExpectation *expectation, GError **error)
{
    SwtDeviceMemory *contents = expectation->contents.memory;
    return (!expectation->value_scales ||
            swt_checker_fill_scales(checker, expectation->value_scales, contents, NULL, span, error)) &&
           (!expectation->change_scales ||
            swt_checker_fill_scales(checker, expectation->change_scales, contents, expectation->start.memory,
                                    span, error));
}

static bool find_scales(SwtDataSet *set, bool may_probe, GError **error)
{
    const SwtBuffers *buffers = &set->rig->buffers;
    SwtStopwatch *stopwatch = &set->rig->bench->stopwatch;
    for (size_t index = 0; index < set->count; index++)
        if (!create_scales(buffers->checker, buffers->buffers[index].span, &set->expectations[index], error))
            return false;
    SwtActivityTarget target = stopwatch->target;
    stopwatch->target = SWT_ON_PROBE;
    if (may_probe && !probe(set, error))
        return false;
    stopwatch->target = target;
    for (size_t index = 0; index < set->count; index++)
        if (!fill_scales(buffers->checker, buffers->buffers[index].span, &set->expectations[index], error))
            return false;
    return swt_data_set_load(set, error) && swt_device_finish(buffers->device, error);
}

bool swt_data_set_judge(SwtDataSet *set, SwtLoadedKernel *candidate, bool may_probe, SwtTrial *trial,
                        SwtAftermath *aftermath, GError **error)
{
    SwtBench *bench = set->rig->bench;
    for (;;) {
        SwtVerification verdict = SWT_VERIFICATION_WRONG;
        SwtLap lap;
        swt_stopwatch_announce(&bench->stopwatch, SWT_ACTIVITY_VERIFYING);
        if (!swt_verify(&set->rig->buffers, set->expectations, bench->settings.measures_error, &verdict,
                        trial, aftermath, error))
            return false;
        if (verdict != SWT_VERIFICATION_NEEDS_SCALES)
            return true;
        if (!find_scales(set, may_probe, error) || !swt_data_set_launch(set, candidate, false, &lap, error))
            return false;
    }
}

bool swt_data_set_try(SwtDataSet *set, SwtLoadedKernel *candidate, bool may_probe, SwtTrial *trial,
                      SwtAftermath *aftermath, GError **error)
{
    SwtLap lap;
    return swt_data_set_load(set, error) && swt_data_set_launch(set, candidate, false, &lap, error) &&
           swt_data_set_judge(set, candidate, may_probe, trial, aftermath, error) &&
           swt_buffers_restore(&set->rig->buffers, error);
}

static bool keep_result(const SwtBuffers *buffers, const SwtBuffer *buffer, SwtExpectation *expectation,
                        SwtTrial *trial, GError **error)
{
    SwtComparisonResult result;
    if (!swt_buffer_seal(buffers, buffer, &expectation->contents, error) ||
        !swt_verify_data(buffers, buffer, expectation, &result, error))
        return false;
    if (!result.passes) {
        g_autofree char *element = swt_element_name(buffer, result.first_mismatch);
        swt_trial_fail(trial, SWT_STATUS_WRONG_RESULT, SWT_PHASE_VERIFY, "%s is NaN (AllowNaN admits that)",
                       element);
    }
    return true;
}

bool swt_data_set_record(SwtDataSet *set, SwtTrial *trial, SwtAftermath *aftermath, GError **error)
{
    const SwtBuffers *buffers = &set->rig->buffers;
    SwtLap lap;
    /* A kernel that is not yet known to be right must not widen its own tolerance, so nothing is probed. */
    if (!swt_data_set_launch(set, set->baseline, false, &lap, error) ||
        !swt_data_set_judge(set, set->baseline, false, trial, aftermath, error))
        return false;
    for (size_t index = 0; index < set->count && trial->status == SWT_STATUS_OK; index++) {
        const SwtBuffer *buffer = &buffers->buffers[index];
        if (swt_argument_is_result(buffer->argument) && !set->expectations[index].contents.memory &&
            !keep_result(buffers, buffer, &set->expectations[index], trial, error))
            return false;
    }
    return true;
}

bool swt_data_set_try_poison(SwtDataSet *set, GError **error)
{
    const SwtBuffers *buffers = &set->rig->buffers;
    bool any = false;
    for (size_t index = 0; index < set->count; index++) {
        const SwtArgument *argument = buffers->buffers[index].argument;
        any |= set->expectations[index].is_poisoned = argument->role == SWT_ARGUMENT_OUTPUT &&
                                                      !argument->has_reference &&
                                                      argument->form == SWT_FORM_ELEMENTS;
    }
    SwtLap lap;
    if (any && !(swt_data_set_reset(set, false, error) && launch(set, set->baseline, &lap, error)))
        return false;
    for (size_t index = 0; index < set->count; index++) {
        SwtExpectation *expectation = &set->expectations[index];
        SwtComparisonResult result = {0};
        if (expectation->is_poisoned &&
            !swt_verify_data(buffers, &buffers->buffers[index], expectation, &result, error))
            return false;
        expectation->is_poisoned = result.passes;
    }
    return true;
}

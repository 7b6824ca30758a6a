#include "measure/worker/verify.h"

#include <math.h>

enum { CHECKSUM_SCALARS = 256 };

static const SwtTolerance exact = {.comparison = SWT_COMPARE_BOUNDED};

char *swt_element_name(const SwtBuffer *buffer, size_t index)
{
    size_t lanes = buffer->argument->type.stored_lanes;
    SwtForm form = buffer->argument->form;
    GString *name = g_string_new(NULL);
    if (form == SWT_FORM_SUM)
        g_string_printf(name, "the sum of %s", buffer->argument->name);
    else
        g_string_printf(name, "%s%s[%zu]", form == SWT_FORM_SORTED ? "the sorted " : "",
                        buffer->argument->name, index / lanes);
    if (lanes > 1)
        g_string_append_printf(name, ".s%zx", index % lanes);
    return g_string_free(name, false);
}

/* The first byte of a range that is not as it was before the launch, or SIZE_MAX. */
static bool find_change(const SwtBuffers *buffers, const SwtBuffer *buffer, SwtDeviceMemory *before,
                        size_t start, size_t end, size_t *offset, GError **error)
{
    SwtComparisonResult result = {.passes = true};
    for (; start < end && result.passes; start += G_MAXINT32) {
        SwtSpan bytes = {start, (uint32_t)MIN(end - start, G_MAXINT32), SWT_NUMBER_UNSIGNED, 1, false};
        if (!swt_checker_compare(buffers->checker, buffer->whole, bytes,
                                 (SwtPattern){.contents = before, .tolerance = exact}, &result, error))
            return false;
        *offset = result.passes ? SIZE_MAX : start + result.first_mismatch;
    }
    return true;
}

static bool check_guards(const SwtBuffers *buffers, const SwtBuffer *buffer, SwtTrial *trial,
                         SwtAftermath *aftermath, GError **error)
{
    size_t end = SWT_GUARD_BYTES + buffer->argument->bytes, before = SIZE_MAX, after = SIZE_MAX;
    if (!find_change(buffers, buffer, buffer->initial.memory, 0, SWT_GUARD_BYTES, &before, error) ||
        !find_change(buffers, buffer, buffer->initial.memory, end, buffer->whole->bytes, &after, error))
        return false;
    if (before == SIZE_MAX && after == SIZE_MAX)
        return true;
    aftermath->is_damaged = true; /* it may have written beyond the guard too */
    if (after != SIZE_MAX)
        swt_trial_fail(trial, SWT_STATUS_WRONG_RESULT, SWT_PHASE_VERIFY,
                       "writes past the end of '%s', from %zu bytes beyond it", buffer->argument->name,
                       after - end);
    else
        swt_trial_fail(trial, SWT_STATUS_WRONG_RESULT, SWT_PHASE_VERIFY,
                       "writes %zu bytes before the start of '%s'", SWT_GUARD_BYTES - before,
                       buffer->argument->name);
    return true;
}

static bool report_changed_input(const SwtBuffers *buffers, const SwtBuffer *buffer, SwtDeviceMemory *before,
                                 SwtTrial *trial, GError **error)
{
    size_t offset = SIZE_MAX;
    if (!find_change(buffers, buffer, before, SWT_GUARD_BYTES, SWT_GUARD_BYTES + buffer->argument->bytes,
                     &offset, error))
        return false;
    g_autofree char *element = swt_element_name(buffer, (offset - SWT_GUARD_BYTES) / buffer->span.bytes);
    swt_trial_fail(trial, SWT_STATUS_WRONG_RESULT, SWT_PHASE_VERIFY, "writes to the read-only input %s",
                   element);
    return true;
}

static bool report_mismatch(const SwtBuffers *buffers, const SwtBuffer *buffer,
                            const SwtExpectation *expectation, const SwtComparisonResult *result,
                            SwtTrial *trial, GError **error)
{
    if (result->first_mismatch == SIZE_MAX) {
        swt_trial_fail(trial, SWT_STATUS_WRONG_RESULT, SWT_PHASE_VERIFY,
                       "the differences in '%s' add up to %.6g, above the threshold %.6g",
                       buffer->argument->name, result->sum, expectation->tolerance.absolute);
        return true;
    }
    const SwtScalarType *scalar = buffer->argument->type.scalar;
    size_t offset = SWT_GUARD_BYTES + result->first_mismatch * scalar->bytes;
    size_t count = MIN(CHECKSUM_SCALARS, buffer->span.count - result->first_mismatch);
    uint64_t actual[CHECKSUM_SCALARS], expected = 0;
    if (!swt_device_read(buffers->device, buffer->whole, offset, count * scalar->bytes, actual, error) ||
        !swt_device_read(buffers->device, expectation->contents.memory, offset, scalar->bytes, &expected,
                         error))
        return false;

    g_autofree char *element = swt_element_name(buffer, result->first_mismatch);
    int digits = scalar->kind != SWT_NUMBER_REAL ? 20 : scalar->bytes == sizeof(double) ? 17 : 9;
    if (expectation->is_poisoned && swt_buffer_is_poison(buffer, actual)) {
        swt_trial_fail(trial, SWT_STATUS_WRONG_RESULT, SWT_PHASE_VERIFY,
                       "%s is left unwritten, or is read although it is WriteOnly", element);
        return true;
    }
    bool is_ambiguous = result->only_fills_gaps && !expectation->is_reference;
    swt_trial_fail(
        trial, SWT_STATUS_WRONG_RESULT, SWT_PHASE_VERIFY, "%s%s is %.*Lg, but %s %.*Lg%s",
        is_ambiguous ? SWT_AMBIGUOUS_MARK : "", element, digits, swt_scalar_load_exact(scalar, actual),
        is_ambiguous ? "the baseline leaves it at" : "should be", digits,
        swt_scalar_load_exact(scalar, &expected),
        is_ambiguous ? "; they differ only where the baseline leaves elements unwritten or unchanged" : "");
    trial->checksum = 0;
    for (size_t index = 0; index < count; index++)
        if (!buffer->span.has_padding || (result->first_mismatch + index) % 4 != 3)
            trial->checksum += (double)(1 + index % 7) *
                               fabs(swt_scalar_load(scalar, (char *)actual + index * scalar->bytes));
    return true;
}

bool swt_verify_data(const SwtBuffers *buffers, const SwtBuffer *buffer, const SwtExpectation *expectation,
                     SwtComparisonResult *result, GError **error)
{
    bool keeps_start = !expectation->is_poisoned && buffer->argument->form == SWT_FORM_ELEMENTS;
    SwtPattern pattern = {
        .contents = expectation->contents.memory,
        .tolerance = expectation->tolerance,
        .start = keeps_start ? expectation->start.memory : NULL,
        .judges_change = expectation->judges_change,
        .value_scales = expectation->value_scales,
        .change_scales = expectation->change_scales,
    };
    return swt_checker_compare(buffers->checker, buffer->whole, buffer->span, pattern, result, error);
}

typedef struct {
    bool measures_error;
    bool needs_scales;
    double error; /* NAN when it is not known */
} Tally;

static bool check_result(const SwtBuffers *buffers, const SwtBuffer *buffer,
                         const SwtExpectation *expectation, Tally *tally, SwtTrial *trial, GError **error)
{
    SwtComparisonResult result;
    if (!swt_verify_data(buffers, buffer, expectation, &result, error))
        return false;
    /* An error of 0 means that only NaN or infinite elements fail, which no scale can mend. */
    bool lacks_scales = !expectation->value_scales && result.error > 0;
    bool may_pass =
        result.passes || (lacks_scales && expectation->tolerance.comparison == SWT_COMPARE_SCALED);
    if (!may_pass)
        return report_mismatch(buffers, buffer, expectation, &result, trial, error);
    tally->needs_scales |= lacks_scales && (!result.passes || tally->measures_error);
    if (lacks_scales || result.error > tally->error)
        tally->error = lacks_scales ? NAN : result.error;
    return true;
}

static bool check_buffer(const SwtBuffers *buffers, const SwtBuffer *buffer,
                         const SwtExpectation *expectation, Tally *tally, SwtTrial *trial,
                         SwtAftermath *aftermath, GError **error)
{
    bool is_input = !swt_buffer_is_writable(buffer), identical = false;
    SwtDeviceMemory *expected = is_input ? expectation->start.memory : expectation->contents.memory;
    if (expected && !swt_checker_identical(buffers->checker, buffer->whole, expected, &identical, error))
        return false;
    if (identical)
        return true;
    if (!check_guards(buffers, buffer, trial, aftermath, error))
        return false;
    if (trial->status != SWT_STATUS_OK || !expected)
        return true;
    return is_input ? report_changed_input(buffers, buffer, expected, trial, error)
                    : check_result(buffers, buffer, expectation, tally, trial, error);
}

/* After a wrong result: undoes the launch, and finds out whether what it was compared with is still sound. */
static bool recover(const SwtBuffers *buffers, const SwtExpectation *expectations, SwtAftermath *aftermath,
                    GError **error)
{
    bool intact = true;
    for (size_t index = 0; index < buffers->count; index++)
        if (!swt_sealed_check(buffers, &buffers->buffers[index].initial, &intact, error) ||
            (expectations[index].start.memory != buffers->buffers[index].initial.memory &&
             !swt_sealed_check(buffers, &expectations[index].start, &intact, error)) ||
            !swt_sealed_check(buffers, &expectations[index].contents, &intact, error))
            return false;
    aftermath->is_damaged |= !intact;
    aftermath->is_doubtful |= !intact;
    return swt_buffers_restore(buffers, error);
}

bool swt_verify(const SwtBuffers *buffers, const SwtExpectation *expectations, bool measures_error,
                SwtVerification *verdict, SwtTrial *trial, SwtAftermath *aftermath, GError **error)
{
    Tally tally = {.measures_error = measures_error};
    if (!swt_buffers_take_form(buffers, error))
        return false;
    /* Every buffer is looked at, since a later one may show an overrun that makes this worker unsafe. */
    for (size_t index = 0; index < buffers->count && !aftermath->is_damaged; index++) {
        const SwtBuffer *buffer = &buffers->buffers[index];
        if (!buffer->whole)
            continue;
        bool done = trial->status == SWT_STATUS_OK
                        ? check_buffer(buffers, buffer, &expectations[index], &tally, trial, aftermath, error)
                        : check_guards(buffers, buffer, trial, aftermath, error);
        if (!done)
            return false;
    }
    if (trial->status != SWT_STATUS_OK) {
        *verdict = SWT_VERIFICATION_WRONG;
        return recover(buffers, expectations, aftermath, error);
    }
    *verdict = tally.needs_scales ? SWT_VERIFICATION_NEEDS_SCALES : SWT_VERIFICATION_RIGHT;
    trial->metrics[SWT_METRIC_ERROR] = tally.error;
    return true;
}

/* Judging what a launch left in the buffers. */
#pragma once

#include "measure/worker/buffers.h"
#include "measure/worker/message.h"

/* What one buffer holds before a launch, and must hold after it. */
typedef struct {
    SwtSealed start;
    SwtSealed contents; /* none: the buffer is not compared */
    SwtTolerance tolerance;
    SwtDeviceMemory *value_scales, *change_scales; /* of the elements; NULL until they are needed */
    bool is_reference;                             /* `contents` do not come from the baseline */
    bool judges_change;                            /* a small step from `start` is held to its own size */
    bool is_poisoned; /* every element gets written, so launches start from poison and need no restoring */
} SwtExpectation;

typedef enum {
    SWT_VERIFICATION_RIGHT,
    SWT_VERIFICATION_WRONG,
    SWT_VERIFICATION_NEEDS_SCALES, /* reals differ by more than their own size explains, and no scales are
                                      known */
} SwtVerification;

/* Checks the guard zones, the inputs, and the results against `expectations`, one an argument. A wrong result
 * fails the trial and restores the declared data; a right one sets its error, where that is known. */
bool swt_verify(const SwtBuffers *buffers, const SwtExpectation *expectations, bool measures_error,
                SwtVerification *verdict, SwtTrial *trial, SwtAftermath *aftermath, GError **error);

/* Whether one buffer's data meets its expectation. */
bool swt_verify_data(const SwtBuffers *buffers, const SwtBuffer *buffer, const SwtExpectation *expectation,
                     SwtComparisonResult *result, GError **error);

/* "out[12]", or "out[3].s1" in a buffer of vectors, for the scalar at `index`. */
char *swt_element_name(const SwtBuffer *buffer, size_t index);

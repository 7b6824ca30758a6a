/* Other data to verify on, where the declared data cannot tell a right result from a wrong one. */
#pragma once

#include "measure/worker/data_set.h"

typedef struct {
    SwtDataSet *set; /* recorded; NULL where the declared data can tell, or the kernel writes a constant */
    char *cause;     /* what the declared data lack, as in "'x' is constant" */
    bool writes;     /* the baseline changes an output, on either data */
    bool *is_written, *is_read; /* by argument: by the baseline, on any data so far */
} SwtVariation;

/* Studies the recorded `declared` set and, if need be and `may_probe`, runs its baseline on other inputs.
 * Fails with SWT_ERROR_INPUT where no data can tell. The trial fails only if such a run has damaged the
 * worker. */
bool swt_variation_find(SwtVariation *variation, const SwtDataSet *declared, bool may_probe, SwtTrial *trial,
                        SwtAftermath *aftermath, GError **error);

/* Judges a finalist on a few sets in which constant and random inputs have other sizes and signs. The caller
 * knows that no real, nor with `with_integers` any integer, gives an address or ends a loop. A set is dropped
 * unless the baseline repeats a finite output on it. A reference kernel is never run so. */
bool swt_variation_stretch(const SwtVariation *variation, const SwtDataSet *declared,
                           SwtLoadedKernel *candidate, bool with_integers, SwtTrial *trial,
                           SwtAftermath *aftermath, GError **error);

void swt_variation_clear(SwtVariation *variation);

/* Other data to verify on, where the declared data cannot tell a right result from a wrong one. */
#pragma once

#include "measure/worker/data_set.h"

typedef struct {
    SwtDataSet *set; /* recorded; NULL where the declared data can tell, or the kernel writes a constant */
    char *cause;     /* what the declared data lack, as in "'x' is constant" */
    bool writes;     /* the baseline changes an output, on either data */
} SwtVariation;

/* Studies the recorded `declared` set and, if need be and `may_probe`, runs its baseline on other inputs.
 * Fails with SWT_ERROR_INPUT where no data can tell. The trial fails only if such a run has damaged the
 * worker. */
bool swt_variation_find(SwtVariation *variation, const SwtDataSet *declared, bool may_probe, SwtTrial *trial,
                        SwtAftermath *aftermath, GError **error);

void swt_variation_clear(SwtVariation *variation);

/* The outputs that a class of configurations must give, and the kernel that gave them. */
#pragma once

#include "measure/worker/variation.h"

typedef struct {
    SwtLoadedKernel candidate;
    SwtDataSet *declared; /* on which configurations are timed */
    SwtVariation variation;
    GHashTable *passed; /* the configurations, as GBytes, that were right on the varied data */
    unsigned repeats;   /* how often it was run again to see that it repeats its output */
} SwtBaseline;

/* In the functions below, a kernel's own fault fails the trial. An error means that the device or the machine
 * failed or, with SWT_ERROR_INPUT, that nothing can be verified. */

/* Runs `candidate`, which the baseline takes over, and keeps its outputs. They are refused when they break
 * the problem's reference data, hold NaN, or show that it wrote nothing; then `*baseline` stays NULL. */
bool swt_baseline_establish(SwtRig *rig, SwtLoadedKernel *candidate, bool may_probe, SwtBaseline **baseline,
                            SwtTrial *trial, SwtAftermath *aftermath, GError **error);
void swt_baseline_free(SwtBaseline *baseline);

/* Ends the verification of a candidate that was judged on the declared data. A right one is tried on the
 * varied data, once for each `config`. A wrong one is blamed only if the baseline repeats its own output. */
bool swt_baseline_conclude(SwtBaseline *baseline, SwtLoadedKernel *candidate, GBytes *config,
                           const SwtAttemptRequest *request, SwtTrial *trial, SwtAftermath *aftermath,
                           GError **error);

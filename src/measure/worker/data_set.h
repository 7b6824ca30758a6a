/* Inputs with the outputs that they must give, and launching and judging kernels on them. An error means that
 * the device or the machine failed; a kernel's own fault fails the trial. */
#pragma once

#include "measure/worker/candidate.h"
#include "measure/worker/timing.h"
#include "measure/worker/verify.h"

/* All that a worker needs to run and judge a T1 problem's kernels. */
typedef struct {
    SwtBench *bench;
    SwtBuffers buffers;
    GHashTable *baselines; /* SwtBaseline by class */
} SwtRig;

typedef struct {
    SwtRig *rig;
    SwtLoadedKernel *baseline;
    SwtExpectation *expectations; /* one an argument */
    size_t count;
    double scalar_factor; /* multiplies real scalars, of which 0 counts as 1; 0 leaves them as declared */
} SwtDataSet;

/* The declared inputs, with the problem's reference data if `has_references`. */
SwtDataSet *swt_data_set_new(SwtRig *rig, SwtLoadedKernel *baseline, bool has_references);
void swt_data_set_free(SwtDataSet *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwtDataSet, swt_data_set_free)

/* Makes a buffer's present contents what it starts from. */
bool swt_data_set_replace(SwtDataSet *set, size_t index, GError **error);

/* Queues giving every buffer its start. Between attempts the buffers hold the declared data. */
bool swt_data_set_load(const SwtDataSet *set, GError **error);

/* Queues resetting the writable buffers. With `after_own_launch`, poisoned ones are left as they are. */
bool swt_data_set_reset(const SwtDataSet *set, bool after_own_launch, GError **error);

/* Resets, flushes the caches if the settings ask for it, and launches. The set must be loaded. */
bool swt_data_set_launch(const SwtDataSet *set, SwtLoadedKernel *candidate, bool after_own_launch,
                         SwtLap *lap, GError **error);

/* Launches the baseline on what the buffers hold now. */
bool swt_data_set_launch_as_is(const SwtDataSet *set, GError **error);

/* Verifies what the candidate's last launch left. The first time that reals differ by more than their size
 * explains, it finds each element's scale, by running the baseline on perturbed inputs if `may_probe`, and
 * launches the candidate again. */
bool swt_data_set_judge(SwtDataSet *set, SwtLoadedKernel *candidate, bool may_probe, SwtTrial *trial,
                        SwtAftermath *aftermath, GError **error);

/* Loads the set, launches, judges, and restores the declared data. */
bool swt_data_set_try(SwtDataSet *set, SwtLoadedKernel *candidate, bool may_probe, SwtTrial *trial,
                      SwtAftermath *aftermath, GError **error);

/* Runs the baseline on the loaded set and keeps the outputs that have no reference data. It fails the trial
 * where they break the reference data or hold NaN that is not allowed. */
bool swt_data_set_record(SwtDataSet *set, SwtTrial *trial, SwtAftermath *aftermath, GError **error);

/* Runs the baseline again, to keep poison in use for the write-only buffers that it fills whatever they held.
 */
bool swt_data_set_try_poison(SwtDataSet *set, GError **error);

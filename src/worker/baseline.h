/* The outputs that a class of configurations must give, and the kernel that gave them. */
#pragma once

#include "worker/candidate.h"
#include "worker/timing.h"
#include "worker/verify.h"

/* All that a worker needs to run and judge a T1 problem's kernels. */
typedef struct {
    SwtBench *bench;
    SwtBuffers buffers;
    GHashTable *baselines; /* SwtBaseline by class */
} SwtRig;

typedef struct {
    SwtCandidate candidate;
    SwtExpectation *expectations; /* one an argument */
    size_t count;
} SwtBaseline;

/* In the functions below, an error means that an OpenCL call failed; a kernel's own fault fails the trial. */

/* Runs `candidate`, which the baseline takes over, and keeps its outputs. They are refused when they break
 * the problem's reference data, hold NaN, or show that it wrote nothing; then `*baseline` stays NULL. */
bool swt_baseline_establish(SwtRig *rig, SwtCandidate *candidate, SwtBaseline **baseline, SwtTrial *trial,
                            SwtAftermath *aftermath, GError **error);
void swt_baseline_free(SwtBaseline *baseline);

/* Resets the writable buffers, and the caches if asked, and launches. With `after_own_launch`, poisoned
 * buffers are left as the candidate's last launch wrote them. */
bool swt_baseline_launch(SwtRig *rig, const SwtBaseline *baseline, SwtCandidate *candidate,
                         bool after_own_launch, SwtLap *lap, GError **error);

/* Only queues the reset. */
bool swt_baseline_reset(const SwtRig *rig, const SwtBaseline *baseline, bool after_own_launch,
                        GError **error);

/* Verifies what the candidate's last launch left. The first time that reals differ by more than their size
 * explains, it finds each element's scale, by running the baseline on perturbed inputs if `may_probe`, and
 * launches the candidate again. */
bool swt_baseline_judge(SwtRig *rig, SwtBaseline *baseline, SwtCandidate *candidate, bool may_probe,
                        SwtTrial *trial, SwtAftermath *aftermath, GError **error);

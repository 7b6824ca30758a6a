#include "model/trial.h"

#include <math.h>
#include <stdlib.h>

const char *const swt_status_names[] = {
    "ok", "over_limit", "build_failed", "launch_failed", "wrong_result", "crashed", "timed_out",
};
const char *const swt_phase_names[] = {"plan", "build", "launch", "verify"};
const char *const swt_metric_names[] = {"time", "error", "energy", "build_time", "local_memory"};

SwtTrial swt_trial_empty(void)
{
    SwtTrial trial = {.low_ms = NAN, .high_ms = NAN, .deadline_s = NAN, .checksum = NAN};
    for (size_t metric = 0; metric < SWT_METRIC_COUNT; metric++)
        trial.metrics[metric] = NAN;
    return trial;
}

void swt_trial_clear(SwtTrial *trial)
{
    free(trial->reason);
    free(trial->log);
    free(trial->samples_ms);
    *trial = swt_trial_empty();
}

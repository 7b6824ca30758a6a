#include "base/trial.h"

#include "base/samples.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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

SwtTrial swt_trial_copy(const SwtTrial *trial)
{
    SwtTrial copy = *trial;
    copy.reason = trial->reason ? strdup(trial->reason) : NULL;
    copy.log = trial->log ? strdup(trial->log) : NULL;
    copy.samples_ms = trial->sample_count ? calloc(trial->sample_count, sizeof(double)) : NULL;
    if (copy.samples_ms)
        memcpy(copy.samples_ms, trial->samples_ms, trial->sample_count * sizeof(double));
    else
        copy.sample_count = 0;
    return copy;
}

void swt_trial_fail(SwtTrial *trial, SwtStatus status, SwtPhase phase, const char *format, ...)
{
    char *reason = NULL;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&reason, format, arguments) < 0)
        reason = NULL;
    va_end(arguments);
    free(trial->reason);
    trial->reason = reason;
    trial->status = status;
    trial->phase = phase;
    trial->metrics[SWT_METRIC_TIME] = trial->low_ms = trial->high_ms = NAN;
    trial->sample_count = 0;
}

void swt_trial_add_sample(SwtTrial *trial, double ms)
{
    double *samples = reallocarray(trial->samples_ms, trial->sample_count + 1, sizeof *samples);
    if (!samples)
        return;
    samples[trial->sample_count++] = ms;
    trial->samples_ms = samples;
    trial->metrics[SWT_METRIC_TIME] = swt_samples_spread(samples, trial->sample_count).median;
}

void swt_trial_clear(SwtTrial *trial)
{
    free(trial->reason);
    free(trial->log);
    free(trial->samples_ms);
    *trial = swt_trial_empty();
}

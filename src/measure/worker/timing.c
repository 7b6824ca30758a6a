#include "measure/worker/timing.h"

#include "measure/worker/gate.h"

#include <math.h>

/* A launch this much slower than the best ends the timing; nearer ones get more launches. */
#define HOPELESS_RATIO 1.5
#define CONTENDING_RATIO 1.15
/* The energy counter's steps must be short beside the time that is measured. */
#define ENERGY_SECONDS 0.3
#define ENERGY_PATIENCE_SECONDS 5.0

enum {
    WARM_UP_LAUNCHES = 8,
    SEARCH_SAMPLES = 5,
    REPEAT_SAMPLES = 3,
    SEARCH_LIMIT_MS = 100,
    REPEAT_LIMIT_MS = 5,
    CONTENDED_LAUNCHES = 64,
    CONTENTION_LIMIT_US = 50000,
    IN_STEP_LIMIT_US = 2000000,
};

static bool wants_sample(const SwtTiming *timing)
{
    const SwtTrial *trial = timing->trial;
    if (trial->sample_count == 0)
        return true;
    double spent_ms = trial->metrics[SWT_METRIC_TIME] * (double)trial->sample_count;
    if (timing->request.effort == SWT_EFFORT_REPEAT)
        return trial->sample_count < REPEAT_SAMPLES && spent_ms < REPEAT_LIMIT_MS;
    if (timing->bench->settings.samples)
        return trial->sample_count < timing->bench->settings.samples;
    double ratio = trial->samples_ms[0] / timing->request.best_ms; /* the samples are sorted */
    size_t wanted = ratio > HOPELESS_RATIO ? 1 : ratio > CONTENDING_RATIO ? 2 : SEARCH_SAMPLES;
    if (spent_ms <
        swt_stopwatch_start_up_ms(&timing->bench->stopwatch) / 2) /* too cheap to risk dropping the best */
        wanted = SEARCH_SAMPLES;
    return trial->sample_count < wanted && spent_ms < SEARCH_LIMIT_MS;
}

/* A first launch runs slow. It counts where that is too little to matter, or too little to save it. */
static bool first_launch_counts(const SwtTiming *timing, SwtLap lap)
{
    double start_up_ms = swt_stopwatch_start_up_ms(&timing->bench->stopwatch);
    bool is_hopeless = lap.ms - start_up_ms > HOPELESS_RATIO * timing->request.best_ms;
    return lap.is_undisturbed && (is_hopeless || lap.ms > 50 * start_up_ms);
}

static bool queue_launches(SwtTiming *timing, size_t count, GError **error)
{
    const SwtDevice *device = timing->bench->stopwatch.device;
    for (size_t launch = 0; launch < count; launch++)
        if (!timing->enqueue(timing, error))
            return false;
    return device->backend->flush(device, error);
}

/* The mean power between two steps of the counter, while the kernel runs back to back, times the kernel's
 * time. */
static bool measure_energy(SwtTiming *timing, GError **error)
{
    SwtBench *bench = timing->bench;
    double time_ms = timing->trial->metrics[SWT_METRIC_TIME];
    double last_joules = NAN, first_joules = NAN, first_s = NAN,
           changed_s = 1e-6 * (double)g_get_monotonic_time();
    for (;;) {
        double joules = 0;
        swt_stopwatch_announce(&bench->stopwatch, SWT_ACTIVITY_RUNNING);
        if (!queue_launches(timing, (size_t)CLAMP(5 / time_ms, 1, 1000), error) ||
            !swt_energy_meter_read(bench->energy_meter, &joules, error))
            return false;
        double now_s = 1e-6 * (double)g_get_monotonic_time();
        if (!swt_device_finish(bench->stopwatch.device, error))
            return false;
        if (joules > last_joules) {
            changed_s = now_s;
            if (now_s - first_s >= ENERGY_SECONDS) {
                timing->trial->metrics[SWT_METRIC_ENERGY] =
                    (joules - first_joules) / (now_s - first_s) * 1e-3 * time_ms;
                return true;
            }
            if (isnan(first_s)) {
                first_s = now_s;
                first_joules = joules;
            }
        } else if (joules == last_joules && now_s - changed_s > ENERGY_PATIENCE_SECONDS) {
            return swt_fail(error, SWT_ERROR_MACHINE, "the device's energy counter does not advance");
        }
        last_joules = joules;
    }
}

/* Every launch is judged. The first, with the gate open, shows that the gate itself changes nothing. */
static bool contend(SwtTiming *timing, GError **error)
{
    SwtTrial *trial = timing->trial;
    bool is_in_step = timing->request.effort == SWT_EFFORT_IN_STEP;
    if (trial->status != SWT_STATUS_OK && is_in_step)
        trial->status = SWT_STATUS_LAUNCH_FAILED;
    if (trial->status != SWT_STATUS_OK)
        return true;
    gint64 end_us = g_get_monotonic_time() + (is_in_step ? IN_STEP_LIMIT_US : CONTENTION_LIMIT_US);
    SwtGateTally tally = {0};
    for (size_t launches = 0; launches < CONTENDED_LAUNCHES && trial->status == SWT_STATUS_OK &&
                              g_get_monotonic_time() < end_us && !swt_gate_has_sufficed(&tally);
         launches++) {
        SwtLap lap;
        if (is_in_step)
            swt_gate_close(&tally);
        bool is_launched = timing->launch(timing, false, &lap, error);
        swt_gate_open(&tally);
        if (!is_launched || !timing->judge(timing, error))
            return false;
    }
    if (trial->status != SWT_STATUS_OK) {
        trial->checksum = NAN;
        swt_trial_fail(trial, trial->status, trial->phase,
                       "has a race, since its results are not repeatable under contention: %s",
                       trial->reason);
    }
    return true;
}

bool swt_timing_measure(SwtTiming *timing, GError **error)
{
    SwtTrial *trial = timing->trial;
    SwtLap lap;
    if (!timing->launch(timing, true, &lap, error))
        return false;
    if (timing->request.effort >= SWT_EFFORT_SHOW) {
        swt_trial_add_sample(trial, lap.ms);
        return timing->judge(timing, error) &&
               (timing->request.effort < SWT_EFFORT_CONTEND || contend(timing, error));
    }
    if (first_launch_counts(timing, lap))
        swt_trial_add_sample(trial, lap.ms);
    bool launches_again = wants_sample(timing) || timing->bench->energy_meter;
    if (launches_again && timing->request.effort == SWT_EFFORT_SEARCH && !timing->judge(timing, error))
        return false;
    if (trial->status != SWT_STATUS_OK)
        return true;
    /* Short launches first wake the cores and fill the caches, which halves their time on a processor. */
    double warm_up_ms = swt_stopwatch_start_up_ms(&timing->bench->stopwatch);
    for (size_t launches = 0; wants_sample(timing); launches++) {
        if (!timing->launch(timing, false, &lap, error))
            return false;
        warm_up_ms -= lap.ms;
        if (warm_up_ms < 0 || launches >= WARM_UP_LAUNCHES)
            swt_trial_add_sample(trial, lap.ms);
    }
    return (!timing->bench->energy_meter || measure_energy(timing, error)) && timing->judge(timing, error);
}

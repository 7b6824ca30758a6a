#include "worker/attempt.h"

#include <math.h>

/* A launch this much slower than the best ends the timing; nearer ones get more launches. */
#define HOPELESS_RATIO 1.5
#define CONTENDING_RATIO 1.15
/* The energy counter's steps must be short beside the time that is measured. */
#define ENERGY_SECONDS 0.3
#define ENERGY_PATIENCE_SECONDS 5.0

enum { SEARCH_SAMPLES = 5, REPEAT_SAMPLES = 3, SEARCH_LIMIT_MS = 100, REPEAT_LIMIT_MS = 5 };

typedef struct {
    SwtRig *rig;
    SwtAttemptRequest request;
    SwtBaseline *baseline;
    SwtCandidate *candidate;
    SwtTrial *trial;
    SwtAftermath *aftermath;
} Attempt;

static bool judge(const Attempt *attempt, GError **error)
{
    return swt_baseline_judge(attempt->rig, attempt->baseline, attempt->candidate, attempt->request.may_probe,
                              attempt->trial, attempt->aftermath, error);
}

static bool wants_sample(const Attempt *attempt)
{
    const SwtTrial *trial = attempt->trial;
    if (trial->sample_count == 0)
        return true;
    double spent_ms = trial->metrics[SWT_METRIC_TIME] * (double)trial->sample_count;
    if (attempt->request.is_repeat)
        return trial->sample_count < REPEAT_SAMPLES && spent_ms < REPEAT_LIMIT_MS;
    double ratio = trial->samples_ms[0] / attempt->request.best_ms; /* the samples are sorted */
    size_t wanted = ratio > HOPELESS_RATIO ? 1 : ratio > CONTENDING_RATIO ? 2 : SEARCH_SAMPLES;
    return trial->sample_count < wanted && spent_ms < SEARCH_LIMIT_MS;
}

/* A first launch runs slow. It counts where that is too little to matter, or too little to save it. */
static bool first_launch_counts(const Attempt *attempt, SwtLap lap)
{
    double start_up_ms = swt_stopwatch_start_up_ms(&attempt->rig->stopwatch);
    bool is_hopeless = lap.ms - start_up_ms > HOPELESS_RATIO * attempt->request.best_ms;
    return lap.is_undisturbed && (is_hopeless || lap.ms > 50 * start_up_ms);
}

static bool queue_launches(const Attempt *attempt, size_t count, GError **error)
{
    const SwtDevice *device = attempt->rig->buffers.device;
    for (size_t launch = 0; launch < count; launch++)
        if (!swt_baseline_reset(attempt->rig, attempt->baseline, true, error) ||
            !swt_enqueue_launch(device, attempt->candidate->kernel, attempt->candidate->launch, NULL, error))
            return false;
    return SWT_OPENCL(error, clFlush, device->queue);
}

/* The mean power between two steps of the counter, while the kernel runs back to back, times the kernel's
 * time. */
static bool measure_energy(const Attempt *attempt, GError **error)
{
    SwtRig *rig = attempt->rig;
    double time_ms = attempt->trial->metrics[SWT_METRIC_TIME];
    double last_joules = NAN, first_joules = NAN, first_s = NAN,
           changed_s = 1e-6 * (double)g_get_monotonic_time();
    for (;;) {
        double joules = 0;
        swt_stopwatch_announce(&rig->stopwatch, SWT_ACTIVITY_RUNNING);
        if (!queue_launches(attempt, (size_t)CLAMP(5 / time_ms, 1, 1000), error) ||
            !swt_energy_meter_read(rig->energy_meter, &joules, error))
            return false;
        double now_s = 1e-6 * (double)g_get_monotonic_time();
        if (!SWT_OPENCL(error, clFinish, rig->buffers.device->queue))
            return false;
        if (joules > last_joules) {
            changed_s = now_s;
            if (now_s - first_s >= ENERGY_SECONDS) {
                attempt->trial->metrics[SWT_METRIC_ENERGY] =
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

/* The last launch is always verified, so that no configuration leaves damage for the next to be blamed for.
 */
static bool measure(const Attempt *attempt, GError **error)
{
    SwtTrial *trial = attempt->trial;
    SwtLap lap;
    if (!swt_baseline_launch(attempt->rig, attempt->baseline, attempt->candidate, false, &lap, error))
        return false;
    if (first_launch_counts(attempt, lap))
        swt_trial_add_sample(trial, lap.ms);
    bool launches_again = wants_sample(attempt) || attempt->rig->energy_meter;
    if (launches_again && !attempt->request.is_repeat && !judge(attempt, error))
        return false;
    if (trial->status != SWT_STATUS_OK)
        return true;
    while (wants_sample(attempt)) {
        if (!swt_baseline_launch(attempt->rig, attempt->baseline, attempt->candidate, true, &lap, error))
            return false;
        swt_trial_add_sample(trial, lap.ms);
    }
    return (!attempt->rig->energy_meter || measure_energy(attempt, error)) && judge(attempt, error);
}

static bool load(const Attempt *attempt, SwtCandidate *candidate, SwtPart code, size_t position)
{
    SwtRig *rig = attempt->rig;
    swt_stopwatch_announce(&rig->stopwatch, SWT_ACTIVITY_BUILDING);
    return swt_candidate_load(candidate, &rig->buffers, rig->programs, code, position, attempt->trial,
                              attempt->aftermath);
}

static bool run(Attempt *attempt, const SwtMessage *message, GError **error)
{
    SwtRig *rig = attempt->rig;
    const SwtAttemptRequest *request = &attempt->request;
    gpointer class = GUINT_TO_POINTER(request->baseline_class);
    attempt->baseline = request->is_baseline ? NULL : g_hash_table_lookup(rig->baselines, class);
    if (!attempt->baseline) {
        g_auto(SwtCandidate) kernel = {0};
        rig->stopwatch.target = request->is_baseline ? SWT_ON_CANDIDATE : SWT_ON_BASELINE;
        if (!load(attempt, &kernel, message->parts[2], request->baseline_position))
            return true;
        if (!swt_baseline_establish(rig, &kernel, &attempt->baseline, attempt->trial, attempt->aftermath,
                                    error))
            return false;
        if (!attempt->baseline)
            return true;
        g_hash_table_insert(rig->baselines, class, attempt->baseline);
    }

    rig->stopwatch.target = SWT_ON_CANDIDATE;
    g_auto(SwtCandidate) candidate = {0};
    attempt->candidate = &candidate;
    bool done = !load(attempt, &candidate, message->parts[1], request->position) || measure(attempt, error);
    attempt->candidate = NULL;
    if (request->is_baseline && attempt->trial->status != SWT_STATUS_OK)
        g_hash_table_remove(rig->baselines, class);
    return done;
}

bool swt_attempt(SwtRig *rig, const SwtMessage *message, SwtTrial *trial, SwtAftermath *aftermath,
                 GError **error)
{
    Attempt attempt = {.rig = rig, .trial = trial, .aftermath = aftermath};
    swt_message_record(message, 0, &attempt.request, sizeof attempt.request);
    g_autoptr(GError) cause = NULL;
    bool done = run(&attempt, message, &cause);
    aftermath->target = rig->stopwatch.target;
    if (done)
        return true;
    if (cause->domain != SWT_OPENCL_ERROR || cause->code == CL_MEM_OBJECT_ALLOCATION_FAILURE ||
        cause->code == CL_OUT_OF_HOST_MEMORY)
        return swt_fail(error, SWT_ERROR_MACHINE, "%s", cause->message);

    if (swt_opencl_refused_launch(cause) && swt_buffers_restore(&rig->buffers, NULL) &&
        clFinish(rig->buffers.device->queue) == CL_SUCCESS) {
        swt_trial_fail(trial, SWT_STATUS_OVER_LIMIT, SWT_PHASE_LAUNCH,
                       "the device cannot run this kernel with this work-group (%s)", cause->message);
    } else {
        aftermath->is_damaged = aftermath->is_doubtful = true;
        swt_trial_fail(trial, SWT_STATUS_LAUNCH_FAILED, SWT_PHASE_LAUNCH, "%s", cause->message);
    }
    return true;
}

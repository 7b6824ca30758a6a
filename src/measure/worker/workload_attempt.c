#include "measure/worker/workload_attempt.h"

#include <math.h>

typedef struct {
    SwtTiming timing; /* first, so that its calls find the runner */
    SwtRunner *runner;
} Attempt;

void swt_workload_rig_clear(SwtWorkloadRig *rig)
{
    g_clear_pointer(&rig->runner, swt_runner_free);
    g_clear_pointer(&rig->plan, swt_plan_free);
    g_clear_pointer(&rig->job, swt_workload_job_free);
}

bool swt_workload_rig_load(SwtWorkloadRig *rig, GError **error)
{
    const SwtWorkloadJob *job = rig->job;
    if (!rig->runner && swt_workload_job_check(job, error))
        rig->runner = swt_runner_new(job->workload, (const char *const *)job->inputs,
                                     (const char *const *)job->settings, error);
    return rig->runner;
}

void swt_workload_rig_build(const SwtWorkloadRig *rig, SwtPrograms *programs, const SwtChoice *config,
                            SwtTrial *trial)
{
    g_autoptr(GError) error = NULL;
    if (!swt_workload_build(rig->plan, programs, config, &trial->log, &error))
        swt_trial_fail(trial, (SwtStatus)error->code, SWT_PHASE_BUILD, "%s", error->message);
}

/* A first run also compiles and allocates, so its time never counts. */
static bool launch(SwtTiming *timing, bool is_first, SwtLap *lap, GError **error)
{
    if (is_first)
        swt_stopwatch_announce(&timing->bench->stopwatch, SWT_ACTIVITY_WARMING_UP);
    else
        swt_stopwatch_begin_alone(&timing->bench->stopwatch);
    lap->is_undisturbed = !is_first;
    return swt_runner_run(((Attempt *)timing)->runner, &lap->ms, error);
}

static bool enqueue(SwtTiming *timing, GError **error)
{
    double ms = 0;
    return swt_runner_run(((Attempt *)timing)->runner, &ms, error);
}

static bool judge(SwtTiming *timing, GError **error)
{
    swt_stopwatch_announce(&timing->bench->stopwatch, SWT_ACTIVITY_VERIFYING);
    return swt_runner_verify(((Attempt *)timing)->runner, &timing->trial->metrics[SWT_METRIC_ERROR], error);
}

bool swt_workload_attempt(SwtWorkloadRig *rig, SwtTiming timing, const SwtChoice *config, GError **error)
{
    timing.launch = launch;
    timing.enqueue = enqueue;
    timing.judge = judge;
    Attempt attempt = {timing, rig->runner};
    g_autoptr(GError) cause = NULL;
    swt_stopwatch_announce(&timing.bench->stopwatch, SWT_ACTIVITY_BUILDING);
    if (swt_runner_configure(rig->runner, config, &cause) && swt_timing_measure(&attempt.timing, &cause))
        return true;
    if (cause->domain != SWT_TRIAL_ERROR) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return false;
    }
    SwtStatus status = (SwtStatus)cause->code;
    SwtPhase phase = status == SWT_STATUS_BUILD_FAILED   ? SWT_PHASE_BUILD
                     : status == SWT_STATUS_WRONG_RESULT ? SWT_PHASE_VERIFY
                                                         : SWT_PHASE_LAUNCH;
    swt_trial_fail(timing.trial, status, phase, "%s", cause->message);
    /* Only the workload knows which of its buffers are inputs, so any of them may have been overwritten. */
    timing.aftermath->is_damaged = timing.aftermath->is_doubtful =
        status == SWT_STATUS_WRONG_RESULT || status == SWT_STATUS_LAUNCH_FAILED;
    return true;
}

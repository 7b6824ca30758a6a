#include "eval/pool_state.h"
#include "space/config.h"

bool swt_blame_check_done(const SwtReply *reply, const char *task, GError **error)
{
    if (reply->is_lost)
        return swt_fail(error, SWT_ERROR_MACHINE, "%s: %s%s%s", task, reply->loss.reason,
                        reply->loss.log ? "\n" : "", reply->loss.log ?: "");
    if (reply->answer.kind != SWT_ANSWER_ERROR)
        return true;
    swt_message_read_error(&reply->answer, error);
    if (error && (*error)->code != SWT_ERROR_INPUT)
        g_prefix_error(error, "%s: ", task);
    return false;
}

static bool fail_for_baseline(const SwtPool *pool, const SwtJob *job, GError **error)
{
    const SwtProblem *problem = pool->jobs.problem;
    if (problem->has_reference_kernel)
        return swt_fail(error, SWT_ERROR_INPUT, "%s: the reference kernel fails: %s", problem->path,
                        job->trial.reason);
    g_autofree char *config = swt_config_text(problem->space, job->class->baseline);
    return swt_fail(error, SWT_ERROR_NO_ANSWER, "%s: the baseline %s ran before, but now fails: %s",
                    problem->path, config, job->trial.reason);
}

/* Decides whether a failure is the configuration's own, or whether it deserves a fresh worker. */
static bool end_attempt(SwtPool *pool, SwtWorker *worker, SwtAftermath *aftermath, GError **error)
{
    SwtJob *job = worker->job;
    const SwtTrial *trial = &job->trial;
    bool failed = trial->status != SWT_STATUS_OK;
    bool is_doubtful =
        (aftermath->is_doubtful || aftermath->target == SWT_ON_BASELINE) && worker->attempts > 1;
    if (failed && (aftermath->target == SWT_ON_PROBE || (is_doubtful && !job->is_retry))) {
        pool->may_probe &= aftermath->target != SWT_ON_PROBE;
        aftermath->is_damaged = job->is_retry = true;
        swt_trial_clear(&job->trial);
        g_queue_push_head(&pool->jobs.waiting, g_steal_pointer(&worker->job));
        return true;
    }
    if (failed && aftermath->target == SWT_ON_BASELINE)
        return fail_for_baseline(pool, job, error);
    if (aftermath->is_misdeclared && pool->baseline_ms == 0)
        return swt_fail(error, SWT_ERROR_INPUT, "%s: KernelSpecification.%s", pool->jobs.problem->path,
                        trial->reason);
    if (!failed)
        pool->evaluator.adopt_baseline(&pool->evaluator, job->config, trial->metrics[SWT_METRIC_TIME]);
    swt_jobs_finish(&pool->jobs, g_steal_pointer(&worker->job));
    return true;
}

bool swt_blame_trial(SwtPool *pool, const SwtReply *reply, GError **error)
{
    SwtWorker *worker = reply->worker;
    SwtTrial trial = swt_trial_empty();
    SwtAftermath aftermath = {.target = worker->activity.target, .is_damaged = true, .is_doubtful = true};
    if (reply->is_lost) {
        trial = swt_trial_copy(&reply->loss);
        aftermath.is_doubtful = trial.status == SWT_STATUS_CRASHED;
    } else if (!swt_message_record(&reply->answer, 0, &aftermath, sizeof aftermath) ||
               !swt_message_trial(&reply->answer, &trial)) {
        swt_trial_fail(&trial, SWT_STATUS_CRASHED, SWT_PHASE_LAUNCH, "the worker's answer is damaged");
    }

    bool going = trial.status == SWT_STATUS_OK || swt_scratch_check_room(&pool->crew.scratch, error);
    if (going && worker->job) {
        worker->job->trial = swt_trial_copy(&trial);
        going = end_attempt(pool, worker, &aftermath, error);
    } else if (going &&
               !(aftermath.is_doubtful && worker->attempts > 0)) { /* else another worker builds it */
        worker->program->builder = worker->process.pid;
        worker->program->build_ms = reply->elapsed_ms;
        swt_jobs_end_build(&pool->jobs, g_steal_pointer(&worker->program), &trial);
    }
    swt_trial_clear(&trial);
    if (aftermath.is_damaged)
        swt_schedule_dismiss(pool, worker);
    return going;
}

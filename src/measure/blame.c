#include "measure/pool_state.h"
#include "problem/space/config.h"

#include <errno.h>

enum { MAX_KILLS = 8 };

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

static void requeue(SwtPool *pool, SwtWorker *worker)
{
    swt_trial_clear(&worker->job->trial);
    g_queue_push_head(&pool->jobs.waiting, g_steal_pointer(&worker->job));
}

/* Each worker must show that the driver works before it takes on what is to be tried again. */
static void doubt_driver(const SwtPool *pool)
{
    for (guint index = 0; worker_at(pool, index); index++)
        worker_at(pool, index)->is_controlled = false;
}

bool swt_blame_kill(SwtPool *pool, SwtWorker *worker, GError **error)
{
    if (worker->job)
        requeue(pool, worker);
    swt_schedule_remove(pool, worker);
    pool->worker_limit = MAX(pool->worker_limit - (pool->kills > 0), 1); /* memory may be short */
    return ++pool->kills < MAX_KILLS ||
           swt_fail(
               error, SWT_ERROR_MACHINE,
               "%s: %d workers were killed from outside, as happens when memory or a job's limit runs out",
               pool->jobs.device.name, MAX_KILLS);
}

/* A doubtful failure is the configuration's own once it has come again, in a worker that launched no other.
 */
static bool end_attempt(SwtPool *pool, SwtWorker *worker, SwtAftermath *aftermath, GError **error)
{
    SwtJob *job = worker->job;
    const SwtTrial *trial = &job->trial;
    bool failed = trial->status != SWT_STATUS_OK,
         hangs = trial->status == SWT_STATUS_TIMED_OUT && trial->phase != SWT_PHASE_BUILD;
    bool is_doubtful = aftermath->is_doubtful || aftermath->target == SWT_ON_BASELINE ||
                       (hangs && !pool->has_endless_kernel);
    if (failed &&
        (aftermath->target == SWT_ON_PROBE || (is_doubtful && !(job->is_retry && worker->attempts == 1)))) {
        pool->may_probe &= aftermath->target != SWT_ON_PROBE;
        aftermath->is_damaged = job->is_retry = true;
        doubt_driver(pool);
        requeue(pool, worker);
        return true;
    }
    if (!failed && worker->was_suspended && !job->was_suspended) { /* its time may hold the pause */
        job->was_suspended = true;
        requeue(pool, worker);
        return true;
    }
    pool->has_endless_kernel |= hangs;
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

/* A combined program's codes are built again in any case, each alone. */
static void end_build(SwtPool *pool, const SwtReply *reply, const SwtTrial *trial, bool is_doubtful)
{
    SwtWorker *worker = reply->worker;
    SwtCode *code = worker->program->codes->pdata[0];
    if (is_doubtful && (worker->attempts > 0 || (worker->program->codes->len == 1 && !code->is_retry))) {
        code->is_retry = true;
        doubt_driver(pool);
        return;
    }
    worker->program->builder = worker->process.pid;
    worker->program->build_ms = reply->elapsed_ms;
    swt_jobs_end_build(&pool->jobs, g_steal_pointer(&worker->program), trial);
}

/* A quota, or a full disk that is not the run's folder's, shows only in what the driver says. */
static bool check_resources(const SwtPool *pool, const SwtTrial *failure, GError **error)
{
    const char *const signs[] = {g_strerror(ENOSPC),      g_strerror(EDQUOT), g_strerror(ENOMEM),
                                 "CL_OUT_OF_HOST_MEMORY", "std::bad_alloc",   "LLVM ERROR: out of memory"};
    for (size_t index = 0; index < G_N_ELEMENTS(signs); index++)
        if (strstr(failure->reason ?: "", signs[index]) || strstr(failure->log ?: "", signs[index]))
            return swt_fail(error, SWT_ERROR_MACHINE, "%s: the driver lacks memory or disk space: %s",
                            pool->jobs.device.name, signs[index]);
    return swt_scratch_check_room(&pool->workers.scratch, error);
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

    bool going = trial.status == SWT_STATUS_OK || check_resources(pool, &trial, error);
    if (going && worker->job) {
        worker->job->trial = swt_trial_copy(&trial);
        going = end_attempt(pool, worker, &aftermath, error);
    } else if (going) {
        end_build(pool, reply, &trial, aftermath.is_doubtful);
    }
    swt_trial_clear(&trial);
    if (aftermath.is_damaged)
        swt_schedule_remove(pool, worker);
    return going;
}

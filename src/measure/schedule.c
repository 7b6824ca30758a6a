#include "backend/workload/plan.h"
#include "measure/build_order.h"
#include "measure/pool_state.h"

enum { STARTING_AT_ONCE = 3 }; /* NVIDIA's driver creates contexts one after another */

size_t swt_schedule_outstanding(const SwtPool *pool)
{
    size_t count = pool->jobs.waiting.length + pool->jobs.finished.length;
    for (guint index = 0; worker_at(pool, index); index++)
        count += worker_at(pool, index)->job != NULL;
    return count;
}

static bool may_build(const SwtPool *pool, const SwtWorker *worker)
{
    /* A standby must be free when the search ends, and builds only where a context makes a builder dear. */
    if (worker->is_standby && pool->worker_limit > 2 &&
        (pool->pace.is_ending || pool->jobs.device.builds_without_driver))
        return false;
    return !pool->has_one_runner || !worker->runs_kernels || pool->worker_limit == 1;
}

static bool has_fresh_runner(const SwtPool *pool)
{
    for (guint index = 0; worker_at(pool, index); index++)
        if (worker_at(pool, index)->runs_kernels && worker_at(pool, index)->attempts == 0)
            return true;
    return false;
}

/* The oldest job that the worker can launch, or the newest if the pace asks for that. Loading another's
 * program takes a processor about as long as one first launch, so a worker `borrows` only where that leaves
 * the builder something to do, or it is gone. */
static GList *next_job(const SwtPool *pool, const SwtWorker *worker, bool borrows)
{
    bool takes_newest = pool->has_one_runner && (worker->attempts + 1) % (pool->pace.overtaking + 1);
    GList *borrowed = NULL, *newest = NULL;
    for (GList *link = pool->jobs.waiting.head; link && worker->runs_kernels; link = link->next) {
        SwtJob *job = link->data;
        if (!swt_jobs_is_ready(&pool->jobs, job) ||
            (job->is_retry && worker->attempts && has_fresh_runner(pool)))
            continue;
        if (takes_newest && !job->is_retry) {
            newest = link;
            continue;
        }
        GPid builder = job->code->program->builder;
        if (pool->has_one_runner || job->is_retry || builder == 0 || builder == worker->process.pid)
            return link;
        if (borrowed && borrows)
            return link;
        borrowed = link;
    }
    return newest;
}

static size_t count_idle_builders(const SwtPool *pool)
{
    size_t count = 0;
    for (guint index = 0; worker_at(pool, index); index++) {
        const SwtWorker *worker = worker_at(pool, index);
        count += !worker->is_busy && may_build(pool, worker) && !next_job(pool, worker, false);
    }
    return count;
}

/* Only single builds have times of their own. */
static bool orders_builds(const SwtPool *pool)
{
    return pool->pace.is_unordered && pool->has_one_runner && pool->jobs.combining_credit <= 0 &&
           !pool->jobs.is_workload;
}

/* Builds outrun the device, so a wider window would only add jobs that are overtaken. */
static bool has_backlog(const SwtPool *pool)
{
    size_t built = 0;
    for (const GList *link = pool->jobs.waiting.head; link; link = link->next) {
        const SwtProgram *program = ((const SwtJob *)link->data)->code->program;
        built += program && program->is_built;
    }
    return pool->has_one_runner && 2 * built > pool->worker_limit;
}

size_t swt_schedule_demand(const SwtPool *pool)
{
    SwtPace pace = pool->pace;
    if (pace.overtaking && has_backlog(pool))
        pace.window = MIN(pace.window, pool->worker_limit);
    size_t outstanding = swt_schedule_outstanding(pool), unbuilt = swt_jobs_unbuilt(&pool->jobs);
    size_t batch = pool->jobs.combining_credit > 0 ? pace.batch : 1;
    size_t wanted = swt_workers_keep_quiet(&pool->workers) ? 0
                    : orders_builds(pool)                  ? pace.window
                                          : MAX(count_idle_builders(pool) * batch, outstanding == 0);
    return outstanding < pace.window && unbuilt < wanted ? MIN(pace.window - outstanding, wanted - unbuilt)
                                                         : 0;
}

static void request_attempt(SwtPool *pool, SwtWorker *worker, GList *link)
{
    SwtJob *job = worker->job = link->data;
    g_queue_delete_link(&pool->jobs.waiting, link);
    g_autoptr(GByteArray) code = swt_jobs_rows(&pool->jobs, job->config, job->code->program);
    bool is_baseline = job->class->goes_first == job && !pool->jobs.problem->has_reference_kernel;
    const SwtCode *baseline = is_baseline ? job->code : job->class->baseline_code;
    SwtAttemptRequest request = {
        .position = job->effort == SWT_EFFORT_IN_STEP ? SWT_GATED_POSITION : job->code->position,
        .baseline_position = baseline ? baseline->position : 0,
        .baseline_class = baseline ? job->class->number : 0,
        .is_baseline = is_baseline,
        .may_probe = pool->may_probe,
        .effort = job->effort,
        .best_ms = pool->pace.best_ms,
    };
    g_autoptr(GByteArray) baseline_code = swt_jobs_rows(
        &pool->jobs, is_baseline ? job->config : job->class->baseline, baseline ? baseline->program : NULL);
    worker->attempts++;
    worker->is_standby = false;
    swt_worker_request(
        worker, &(SwtMessage){
                    SWT_REQUEST_ATTEMPT,
                    {SWT_PART(request), {code->data, code->len}, {baseline_code->data, baseline_code->len}}});
}

void swt_schedule_open(SwtPool *pool, SwtWorker *worker)
{
    SwtPart features = {pool->features->data, pool->features->len * sizeof(SwtInputFeature)};
    swt_worker_request(worker, &(SwtMessage){SWT_REQUEST_OPEN,
                                             {SWT_PART(pool->settings.worker),
                                              swt_bytes_part(pool->packed_problem), features}});
}

static bool has_retry(const SwtPool *pool)
{
    for (const GList *link = pool->jobs.waiting.head; link; link = link->next) {
        const SwtJob *job = link->data;
        if (job->is_retry || (job->code->is_retry && !job->code->program))
            return true;
    }
    return false;
}

static void employ(SwtPool *pool, SwtWorker *worker, bool is_first_runner)
{
    if (!is_open(worker)) {
        swt_schedule_open(pool, worker);
        return;
    }
    if (has_retry(pool) && !worker->is_controlled) {
        swt_worker_request(worker, &(SwtMessage){.kind = SWT_REQUEST_CONTROL});
        return;
    }
    /* These fill their buffers while others build. */
    bool prepares_early =
        !worker->is_prepared && (is_first_runner || (worker->is_standby && pool->pace.window));
    GList *link = next_job(pool, worker, false);
    if (!link && !prepares_early && may_build(pool, worker))
        worker->program = swt_jobs_form_program(
            &pool->jobs, orders_builds(pool) ? swt_longest_build(&pool->jobs) : pool->jobs.waiting.head,
            pool->pace.batch);
    if (worker->program) {
        g_autoptr(GByteArray) rows = swt_jobs_rows(&pool->jobs, NULL, worker->program);
        swt_worker_request(worker, &(SwtMessage){SWT_REQUEST_BUILD, {{rows->data, rows->len}}});
        return;
    }
    link = link ?: next_job(pool, worker, true);
    if (link && worker->is_prepared)
        request_attempt(pool, worker, link);
    else if (link || prepares_early)
        swt_worker_request(worker, &(SwtMessage){SWT_REQUEST_PREPARE,
                                                 {swt_text_part(worker->runs_kernels ? NULL : "standby")}});
}

static int fitness_to_run(const SwtWorker *worker)
{
    return worker->runs_kernels ? 3 : worker->is_standby && !worker->program ? 2 : !worker->is_busy;
}

/* Gives the runners their role and returns the first: on a GPU the most ready of the workers, if there is
 * none. A search also gets a standby for its finals, which need a fresh worker; but builders that need a
 * context get theirs first. */
static SwtWorker *appoint_runners(SwtPool *pool)
{
    SwtWorker *first = NULL, *idle = NULL;
    bool has_standby = false;
    for (guint index = 0; worker_at(pool, index); index++) {
        SwtWorker *worker = worker_at(pool, index);
        worker->runs_kernels |= !pool->has_one_runner;
        has_standby |= worker->is_standby;
        if (!worker->is_busy && !worker->runs_kernels && worker->attempts == 0)
            idle = worker;
        if (!first || fitness_to_run(worker) > fitness_to_run(first))
            first = worker;
    }
    if (first)
        first->runs_kernels = true;
    if (pool->keeps_standby && !has_standby && idle && idle != first && pool->pace.window &&
        (first->is_prepared || pool->jobs.device.builds_without_driver))
        idle->is_standby = true;
    return first;
}

static bool needs_another_worker(const SwtPool *pool)
{
    size_t starting = 0, builders = 0, idle = 0, unbuilt = swt_jobs_unbuilt(&pool->jobs);
    for (guint index = 0; worker_at(pool, index); index++) {
        const SwtWorker *worker = worker_at(pool, index);
        starting += !is_open(worker);
        builders += may_build(pool, worker);
        idle += !worker->is_busy && may_build(pool, worker);
    }
    size_t count = pool->workers.all->len, outstanding = swt_schedule_outstanding(pool);
    size_t coming = unbuilt + (pool->pace.window > outstanding ? pool->pace.window - outstanding : 0);
    const SwtJob *oldest = pool->jobs.waiting.head ? pool->jobs.waiting.head->data : NULL;
    if (count == 0 || (!pool->has_one_runner && oldest && oldest->is_retry && !has_fresh_runner(pool)))
        return count < pool->worker_limit;
    bool is_staged =
        pool->has_one_runner && !pool->jobs.device.builds_without_driver && starting >= STARTING_AT_ONCE;
    bool is_too_late = pool->pace.is_ending && builders > 0 && !pool->jobs.device.builds_without_driver;
    return count < pool->worker_limit && !is_staged && !is_too_late && idle == 0 &&
           coming >= MAX(starting, 1);
}

bool swt_schedule_dispatch(SwtPool *pool)
{
    const SwtWorker *first_runner = appoint_runners(pool);
    for (guint index = 0; worker_at(pool, index); index++) {
        SwtWorker *worker = worker_at(pool, index);
        if (!worker->is_busy)
            employ(pool, worker, worker == first_runner);
    }
    return needs_another_worker(pool);
}

void swt_schedule_take_back(SwtWorker *worker)
{
    g_clear_pointer(&worker->job, swt_job_cancel);
    g_clear_pointer(&worker->program, swt_jobs_abandon_build);
}

void swt_schedule_remove(SwtPool *pool, SwtWorker *worker)
{
    for (guint index = 0; index < pool->jobs.programs->len; index++) {
        SwtProgram *program = pool->jobs.programs->pdata[index];
        if (program->builder == worker->process.pid)
            program->builder = 0;
    }
    swt_schedule_take_back(worker);
    swt_workers_remove(&pool->workers, worker);
}

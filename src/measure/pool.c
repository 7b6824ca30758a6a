#include "backend/workload/plan.h"
#include "measure/pool_state.h"

#include <math.h>
#include <sched.h>

enum {
    MAX_WORKERS = 32,
    WORKER_BYTES = 400 << 20,
    FIRST_TIMEOUT_SECONDS = 60,
    MIN_TIMEOUT_SECONDS = 5,
    TIMEOUT_BASELINES = 20,
    STANDBY_COPIES = 40, /* a runner holds up to ten of each buffer, and two must fit in half the device */
    LEAST_WORKERS_FOR_STANDBY = 4,
};

#define CONTEXT_CLOSING_SECONDS 0.06

static bool await_first(SwtPool *pool, const char *task, GArray *records, GError **error)
{
    g_auto(SwtReply) reply = {0};
    while (!swt_workers_wait(&pool->workers, G_MAXINT64, -1, &reply))
        continue;
    if (!swt_blame_check_done(&reply, task, error))
        return false;
    swt_part_append(reply.answer.parts[0], records);
    return true;
}

/* Has the first worker, which is the only one yet, answer with records. */
static bool ask_first(SwtPool *pool, const SwtMessage *request, const char *task, GArray *records,
                      GError **error)
{
    swt_worker_request(worker_at(pool, 0), request);
    return await_first(pool, task, records, error);
}

static const GArray *examine(SwtEvaluator *self, GBytes *packed, GError **error)
{
    SwtPool *pool = (SwtPool *)self;
    SwtMessage request = {SWT_REQUEST_EXAMINE, {swt_bytes_part(packed)}};
    g_array_set_size(pool->features, 0);
    return ask_first(pool, &request, "reading the input", pool->features, error) ? pool->features : NULL;
}

static double buffer_bytes(const SwtProblem *problem, double input_copies, double other_copies)
{
    double bytes = 0;
    for (size_t index = 0; index < problem->argument_count; index++)
        bytes += (problem->arguments[index].role == SWT_ARGUMENT_INPUT ? input_copies : other_copies) *
                 (double)problem->arguments[index].bytes;
    return bytes;
}

static size_t choose_worker_limit(SwtSurroundings surroundings, const SwtProblem *problem,
                                  const SwtDeviceInfo *device)
{
    cpu_set_t cores;
    double limit =
        sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : g_get_num_processors();
    /* On a processor every worker holds each buffer, its first contents, and its expected ones with their
     * scales. */
    double bytes = WORKER_BYTES + (device->is_processor ? buffer_bytes(problem, 3, 5) : 0);
    double memory = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    /* The runner and its standby need little of a core. */
    limit = MIN(ceil(limit / (double)surroundings.core_sharers) + 2 * device->builds_without_driver,
                memory / 2 / (double)surroundings.memory_sharers / bytes);
    return (size_t)CLAMP(limit, 1, MAX_WORKERS);
}

static void update_timeout(SwtPool *pool)
{
    double following = pool->baseline_ms > 0
                           ? MAX(MIN_TIMEOUT_SECONDS, TIMEOUT_BASELINES * 1e-3 * pool->baseline_ms)
                           : FIRST_TIMEOUT_SECONDS;
    pool->workers.launch_timeout_s =
        isnan(pool->settings.launch_timeout_s) ? following : pool->settings.launch_timeout_s;
}

static void open_again(SwtPool *pool, const SwtProblem *problem)
{
    for (guint index = pool->workers.all->len; index-- > 0;) {
        SwtWorker *worker = worker_at(pool, index);
        worker->request = SWT_REQUEST_DEVICES; /* so it is no longer open */
        worker->is_prepared = false;
        if (worker->job || worker->program || worker->process.socket < 0)
            swt_schedule_remove(pool, worker);
    }
    swt_jobs_reopen(&pool->jobs, problem, pool->settings.divides_classes);
}

static void open_problem(SwtEvaluator *self, const SwtProblem *problem, GBytes *packed,
                         const SwtEvaluatorSettings *settings)
{
    SwtPool *pool = (SwtPool *)self;
    const SwtDeviceInfo *device = &settings->worker.device;
    pool->settings = *settings;
    pool->workers.inspector = settings->inspector;
    g_clear_pointer(&pool->packed_problem, g_bytes_unref);
    pool->packed_problem = g_bytes_ref(packed);
    if (pool->jobs.problem) {
        open_again(pool, problem);
        return;
    }
    pool->worker_limit = settings->max_workers ?: choose_worker_limit(pool->surroundings, problem, device);
    pool->has_one_runner = !device->is_processor;
    pool->keeps_standby = pool->has_one_runner && !settings->worker.is_workload &&
                          pool->worker_limit >= LEAST_WORKERS_FOR_STANDBY &&
                          STANDBY_COPIES * buffer_bytes(problem, 1, 1) <= (double)device->global_memory_bytes;
    pool->workers.has_room = pool->keeps_standby && !device->builds_without_driver;
    pool->may_probe = true;
    pool->pace = (SwtPace){.batch = 1, .best_ms = INFINITY};
    pool->workers.is_processor = device->is_processor;
    pool->workers.build_timeout_s = settings->build_timeout_s;
    update_timeout(pool);
    swt_jobs_init(&pool->jobs, problem, &settings->worker, settings->divides_classes,
                  !settings->builds_singly);
}

static bool consult(SwtEvaluator *self, const SwtMessage *request, GArray *records, GError **error)
{
    SwtPool *pool = (SwtPool *)self;
    const char *task = pool->jobs.device.name;
    if (!is_open(worker_at(pool, 0))) {
        swt_schedule_open(pool, worker_at(pool, 0));
        if (!await_first(pool, task, records, error))
            return false;
    }
    return ask_first(pool, request, task, records, error);
}

static SwtCapacity capacity(const SwtEvaluator *self)
{
    const SwtPool *pool = (const SwtPool *)self;
    const SwtDeviceInfo *device = &pool->jobs.device;
    bool is_quick = device->is_processor || device->builds_without_driver || pool->workers.has_room;
    double removal_s = device->is_processor ? 4e-3 : 1e-4; /* of one configuration's files; PoCL makes many */
    size_t others = pool->has_one_runner + (pool->keeps_standby && device->builds_without_driver);
    return (SwtCapacity){
        .devices = 1,
        .builders = MAX(pool->worker_limit, others + 1) - others,
        .started = MAX(pool->workers.all->len, others + 1) - others,
        .closing_s = CONTEXT_CLOSING_SECONDS * (is_quick ? 1 : pool->workers.all->len) +
                     removal_s * (pool->jobs.codes ? g_hash_table_size(pool->jobs.codes) : 0),
    };
}

static void adopt_baseline(SwtEvaluator *self, const SwtChoice *config, double time_ms)
{
    SwtPool *pool = (SwtPool *)self;
    if (pool->baseline_ms == 0 || !swt_jobs_has_baseline(&pool->jobs, config))
        pool->baseline_ms = MAX(pool->baseline_ms, time_ms);
    swt_jobs_adopt_baseline(&pool->jobs, config);
    update_timeout(pool);
}

static bool has_baseline(SwtEvaluator *self, const SwtChoice *config)
{
    return swt_jobs_has_baseline(&((SwtPool *)self)->jobs, config);
}

static size_t demand(SwtEvaluator *self, SwtPace pace)
{
    SwtPool *pool = (SwtPool *)self;
    pool->pace = pace;
    return swt_schedule_demand(pool);
}

static void submit(SwtEvaluator *self, size_t id, const SwtChoice *config, SwtEffort effort)
{
    SwtPool *pool = (SwtPool *)self;
    pool->has_begun = true;
    swt_jobs_add(&pool->jobs, id, config, effort);
}

static size_t outstanding(const SwtEvaluator *self)
{
    return swt_schedule_outstanding((const SwtPool *)self);
}

static bool work(SwtEvaluator *self, gint64 until_us, GError **error)
{
    SwtPool *pool = (SwtPool *)self;
    if (pool->jobs.finished.length > 0)
        return true;
    /* Workers are started one at a time, and those that have answered meanwhile are served first. */
    bool grows = pool->has_begun && !swt_workers_keep_quiet(&pool->workers) && swt_schedule_dispatch(pool);
    g_auto(SwtReply) reply = {0};
    if (!swt_workers_wait(&pool->workers, grows ? 0 : until_us, pool->surroundings.wake, &reply))
        return !grows || swt_workers_keep_quiet(&pool->workers) || swt_workers_add(&pool->workers, error);
    SwtWorker *worker = reply.worker;
    if (reply.was_killed)
        return swt_blame_kill(pool, worker, error);
    if ((worker->job || worker->program) && reply.answer.kind != SWT_ANSWER_ERROR)
        return swt_blame_trial(pool, &reply, error);
    if (worker->request == SWT_REQUEST_CONTROL && worker->attempts > 0 &&
        reply.answer.kind != SWT_ANSWER_DONE) {
        swt_schedule_remove(pool, worker); /* one of its kernels may have damaged it */
        return true;
    }
    if (pool->keeps_standby && worker->request == SWT_REQUEST_PREPARE &&
        reply.answer.kind != SWT_ANSWER_DONE) {
        pool->keeps_standby = pool->workers.has_room = false; /* it may be full, or admit only one process */
        swt_schedule_remove(pool, worker);
        return true;
    }
    pool->workers.has_room |=
        pool->keeps_standby && worker->is_standby && worker->request == SWT_REQUEST_PREPARE;
    worker->is_prepared |= worker->request == SWT_REQUEST_PREPARE;
    worker->is_controlled |= worker->request == SWT_REQUEST_CONTROL;
    return swt_blame_check_done(&reply, pool->jobs.device.name, error);
}

static bool take(SwtEvaluator *self, SwtEvaluation *evaluation)
{
    SwtJob *job = g_queue_pop_head(&((SwtPool *)self)->jobs.finished);
    if (!job)
        return false;
    *evaluation = (SwtEvaluation){.id = job->id, .trial = job->trial};
    job->trial = swt_trial_empty();
    swt_job_free(job);
    return true;
}

static void start_afresh(SwtEvaluator *self)
{
    SwtPool *pool = (SwtPool *)self;
    swt_jobs_cancel_waiting(&pool->jobs);
    g_queue_clear_full(&pool->jobs.finished, (GDestroyNotify)swt_job_free);
    bool on_processor = pool->jobs.device.is_processor;
    for (guint index = pool->workers.all->len; index-- > 0;) {
        SwtWorker *worker = worker_at(pool, index);
        if (worker->attempts > 0 || (on_processor && (worker->is_busy || index > 0)))
            swt_schedule_remove(pool, worker);
    }
    if (on_processor)
        pool->worker_limit = 1;
    pool->has_one_runner = true;
    pool->pace = (SwtPace){.batch = pool->pace.batch, .best_ms = INFINITY};
}

static void free_pool(SwtEvaluator *self)
{
    swt_pool_free((SwtPool *)self);
}

SwtPool *swt_pool_new(GError **error)
{
    return swt_pool_new_among((SwtSurroundings){-1, -1, 1, 1, NULL}, error);
}

SwtPool *swt_pool_new_among(SwtSurroundings surroundings, GError **error)
{
    g_autoptr(SwtPool) pool = g_new0(SwtPool, 1);
    pool->surroundings = surroundings;
    pool->evaluator =
        (SwtEvaluator){examine, open_problem, consult, capacity, adopt_baseline, has_baseline, demand,
                       submit,  outstanding,  work,    take,     start_afresh,   free_pool};
    pool->devices = g_array_new(false, false, sizeof(SwtDeviceInfo));
    pool->features = g_array_new(false, false, sizeof(SwtInputFeature));
    bool started = swt_workers_init(&pool->workers, surroundings.arbiter,
                                    surroundings.arbiter < 0 && surroundings.memory_sharers == 1, error) &&
                   swt_workers_add(&pool->workers, error) &&
                   ask_first(pool, &(SwtMessage){SWT_REQUEST_DEVICES, {swt_text_part(surroundings.language)}},
                             "listing the devices", pool->devices, error);
    return started ? g_steal_pointer(&pool) : NULL;
}

void swt_pool_free(SwtPool *pool)
{
    for (guint index = 0; worker_at(pool, index); index++)
        swt_schedule_take_back(worker_at(pool, index));
    swt_workers_clear(&pool->workers);
    swt_jobs_clear(&pool->jobs);
    g_clear_pointer(&pool->packed_problem, g_bytes_unref);
    g_array_unref(pool->devices);
    g_array_unref(pool->features);
    g_free(pool);
}

SwtEvaluator *swt_pool_evaluator(SwtPool *pool)
{
    return (SwtEvaluator *)pool;
}

const GArray *swt_pool_devices(const SwtPool *pool)
{
    return pool->devices;
}

double swt_pool_least_timeout_s(const SwtEvaluatorSettings *settings, SwtPhase phase)
{
    if (phase == SWT_PHASE_BUILD)
        return settings->build_timeout_s;
    return isnan(settings->launch_timeout_s) ? MIN_TIMEOUT_SECONDS : settings->launch_timeout_s;
}

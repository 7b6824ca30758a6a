#include "eval/pool.h"

#include "eval/crew.h"
#include "space/config.h"
#include "workload/plan.h"

#include <math.h>
#include <sched.h>

enum {
    MAX_WORKERS = 32,
    STARTING_AT_ONCE = 3, /* NVIDIA's driver creates contexts one after another */
    WORKER_BYTES = 400 << 20,
    FIRST_TIMEOUT_SECONDS = 60,
    MIN_TIMEOUT_SECONDS = 5,
    TIMEOUT_BASELINES = 20,
};

#define CONTEXT_CLOSING_SECONDS 0.05

struct SwtPool {
    SwtCrew crew;
    GArray *devices, *features;
    SwtPoolSettings settings;
    GBytes *packed_problem;
    SwtJobs jobs;
    SwtPace pace;
    size_t worker_limit;
    bool has_one_runner;
    bool may_probe;
    double baseline_ms; /* the slowest; 0 until a configuration has run */
};

static SwtWorker *worker_at(const SwtPool *pool, guint index)
{
    return index < pool->crew.workers->len ? pool->crew.workers->pdata[index] : NULL;
}

/* Fails with what a worker answered to a request that no configuration can be blamed for. */
static bool check_done(const SwtReply *reply, const char *task, GError **error)
{
    SwtErrorCode code = SWT_ERROR_MACHINE;
    if (reply->is_lost)
        return swt_fail(error, code, "%s: %s%s%s", task, reply->loss.reason, reply->loss.log ? "\n" : "",
                        reply->loss.log ?: "");
    if (reply->answer.kind != SWT_ANSWER_ERROR)
        return true;
    swt_message_record(&reply->answer, 0, &code, sizeof code);
    const char *message = reply->answer.parts[1].data ?: "";
    return code == SWT_ERROR_INPUT ? swt_fail(error, code, "%s", message)
                                   : swt_fail(error, SWT_ERROR_MACHINE, "%s: %s", task, message);
}

static SwtPart bytes_part(GBytes *bytes)
{
    return (SwtPart){g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)};
}

static bool await_first(SwtPool *pool, const char *task, GArray *records, GError **error)
{
    g_auto(SwtReply) reply = {0};
    while (!swt_crew_wait(&pool->crew, G_MAXINT64, &reply))
        continue;
    if (!check_done(&reply, task, error))
        return false;
    g_array_append_vals(records, reply.answer.parts[0].data,
                        reply.answer.parts[0].size / g_array_get_element_size(records));
    return true;
}

/* Has the first worker, which is the only one yet, answer with records. */
static bool ask_first(SwtPool *pool, const SwtMessage *request, const char *task, GArray *records,
                      GError **error)
{
    swt_crew_request(worker_at(pool, 0), request);
    return await_first(pool, task, records, error);
}

SwtPool *swt_pool_new(GError **error)
{
    g_autoptr(SwtPool) pool = g_new0(SwtPool, 1);
    pool->devices = g_array_new(false, false, sizeof(SwtDeviceInfo));
    pool->features = g_array_new(false, false, sizeof(SwtFeature));
    bool started = swt_crew_init(&pool->crew, error) && swt_crew_hire(&pool->crew, error) &&
                   ask_first(pool, &(SwtMessage){.kind = SWT_REQUEST_DEVICES}, "listing the OpenCL devices",
                             pool->devices, error);
    return started ? g_steal_pointer(&pool) : NULL;
}

const GArray *swt_pool_examine(SwtPool *pool, GBytes *packed, GError **error)
{
    SwtMessage request = {SWT_REQUEST_EXAMINE, {bytes_part(packed)}};
    return ask_first(pool, &request, "reading the input", pool->features, error) ? pool->features : NULL;
}

/* Takes back what a worker was doing. */
static void relieve(SwtWorker *worker)
{
    g_clear_pointer(&worker->job, swt_job_cancel);
    g_clear_pointer(&worker->program, swt_jobs_abandon_build);
}

void swt_pool_free(SwtPool *pool)
{
    for (guint index = 0; worker_at(pool, index); index++)
        relieve(worker_at(pool, index));
    swt_crew_clear(&pool->crew);
    swt_jobs_clear(&pool->jobs);
    g_clear_pointer(&pool->packed_problem, g_bytes_unref);
    g_array_unref(pool->devices);
    g_array_unref(pool->features);
    g_free(pool);
}

const GArray *swt_pool_devices(const SwtPool *pool)
{
    return pool->devices;
}

static size_t choose_worker_limit(const SwtProblem *problem, const SwtDeviceInfo *device)
{
    cpu_set_t cores;
    double limit =
        sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : g_get_num_processors();
    double bytes = WORKER_BYTES;
    /* On a processor every worker holds each buffer, its first contents, and its expected ones with their
     * scales. */
    for (size_t index = 0; device->is_processor && index < problem->argument_count; index++)
        bytes += (problem->arguments[index].role == SWT_ARGUMENT_INPUT ? 3.0 : 5.0) *
                 problem->arguments[index].bytes;
    double memory = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    return (size_t)CLAMP(MIN(limit, memory / 2 / bytes), 1, MAX_WORKERS);
}

static void update_timeout(SwtPool *pool)
{
    double following = pool->baseline_ms > 0
                           ? MAX(MIN_TIMEOUT_SECONDS, TIMEOUT_BASELINES * 1e-3 * pool->baseline_ms)
                           : FIRST_TIMEOUT_SECONDS;
    pool->crew.launch_timeout_s =
        isnan(pool->settings.launch_timeout_s) ? following : pool->settings.launch_timeout_s;
}

void swt_pool_open(SwtPool *pool, const SwtProblem *problem, GBytes *packed, const SwtPoolSettings *settings)
{
    const SwtDeviceInfo *device = &settings->worker.device;
    pool->settings = *settings;
    pool->packed_problem = g_bytes_ref(packed);
    pool->worker_limit = settings->max_workers ?: choose_worker_limit(problem, device);
    pool->has_one_runner = !device->is_processor;
    pool->may_probe = true;
    pool->pace = (SwtPace){.batch = 1, .best_ms = INFINITY};
    pool->crew.build_timeout_s = settings->build_timeout_s;
    update_timeout(pool);
    swt_jobs_init(&pool->jobs, problem, &settings->worker, settings->divides_classes,
                  !settings->builds_singly);
}

double swt_pool_least_timeout_s(const SwtPool *pool, SwtPhase phase)
{
    if (phase == SWT_PHASE_BUILD)
        return pool->settings.build_timeout_s;
    return isnan(pool->settings.launch_timeout_s) ? MIN_TIMEOUT_SECONDS : pool->settings.launch_timeout_s;
}

double swt_pool_closing_s(const SwtPool *pool)
{
    return pool->jobs.device.is_processor ? 0 : CONTEXT_CLOSING_SECONDS * pool->crew.workers->len;
}

size_t swt_pool_builders(const SwtPool *pool)
{
    return pool->has_one_runner ? MAX(pool->worker_limit - 1, 1) : pool->worker_limit;
}

void swt_pool_adopt_baseline(SwtPool *pool, const SwtChoice *config, double time_ms)
{
    if (pool->baseline_ms == 0 || !swt_jobs_has_baseline(&pool->jobs, config))
        pool->baseline_ms = MAX(pool->baseline_ms, time_ms);
    swt_jobs_adopt_baseline(&pool->jobs, config);
    update_timeout(pool);
}

bool swt_pool_has_baseline(SwtPool *pool, const SwtChoice *config)
{
    return swt_jobs_has_baseline(&pool->jobs, config);
}

size_t swt_pool_outstanding(const SwtPool *pool)
{
    size_t count = pool->jobs.waiting.length + pool->jobs.finished.length;
    for (guint index = 0; worker_at(pool, index); index++)
        count += worker_at(pool, index)->job != NULL;
    return count;
}

static bool is_open(const SwtWorker *worker)
{
    return worker->request > SWT_REQUEST_OPEN || (worker->request == SWT_REQUEST_OPEN && !worker->is_busy);
}

static bool may_build(const SwtPool *pool, const SwtWorker *worker)
{
    return !pool->has_one_runner || !worker->runs_kernels || pool->worker_limit == 1;
}

static bool has_fresh_runner(const SwtPool *pool)
{
    for (guint index = 0; worker_at(pool, index); index++)
        if (worker_at(pool, index)->runs_kernels && worker_at(pool, index)->attempts == 0)
            return true;
    return false;
}

/* The oldest job that the worker can launch. Loading another's program takes a processor about as long as one
 * first launch, so a worker `borrows` only where that leaves the builder something to do, or it is gone. */
static GList *next_job(const SwtPool *pool, const SwtWorker *worker, bool borrows)
{
    GList *borrowed = NULL;
    for (GList *link = pool->jobs.waiting.head; link && worker->runs_kernels; link = link->next) {
        SwtJob *job = link->data;
        if (!swt_jobs_is_ready(&pool->jobs, job) ||
            (job->is_retry && worker->attempts && has_fresh_runner(pool)))
            continue;
        GPid builder = job->code->program->builder;
        if (pool->has_one_runner || job->is_retry || builder == 0 || builder == worker->process.pid)
            return link;
        if (borrowed && borrows)
            return link;
        borrowed = link;
    }
    return NULL;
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

size_t swt_pool_demand(SwtPool *pool, SwtPace pace)
{
    pool->pace = pace;
    size_t outstanding = swt_pool_outstanding(pool), unbuilt = swt_jobs_unbuilt(&pool->jobs);
    size_t batch = pool->jobs.combining_credit > 0 ? pace.batch : 1;
    size_t wanted = pool->crew.soloist ? 0 : MAX(count_idle_builders(pool) * batch, outstanding == 0);
    return outstanding < pace.window && unbuilt < wanted ? MIN(pace.window - outstanding, wanted - unbuilt)
                                                         : 0;
}

void swt_pool_submit(SwtPool *pool, size_t id, const SwtChoice *config, bool is_repeat)
{
    swt_jobs_add(&pool->jobs, id, config, is_repeat);
}

bool swt_pool_take(SwtPool *pool, size_t *id, SwtTrial *trial)
{
    SwtJob *job = g_queue_pop_head(&pool->jobs.finished);
    if (!job)
        return false;
    *id = job->id;
    *trial = job->trial;
    job->trial = swt_trial_empty();
    swt_job_free(job);
    return true;
}

static void request_attempt(SwtPool *pool, SwtWorker *worker, GList *link)
{
    SwtJob *job = worker->job = link->data;
    g_queue_delete_link(&pool->jobs.waiting, link);
    bool is_baseline = job->class->pioneer == job;
    const SwtCode *baseline = is_baseline ? job->code : job->class->baseline_code;
    SwtAttemptRequest request = {
        .position = job->code->position,
        .baseline_position = baseline ? baseline->position : 0,
        .baseline_class = baseline ? job->class->number : 0,
        .is_baseline = is_baseline,
        .may_probe = pool->may_probe,
        .is_repeat = job->is_repeat,
        .best_ms = pool->pace.best_ms,
    };
    g_autoptr(GByteArray) code = swt_jobs_rows(&pool->jobs, job->config, job->code->program);
    g_autoptr(GByteArray) baseline_code = swt_jobs_rows(
        &pool->jobs, is_baseline ? job->config : job->class->baseline, baseline ? baseline->program : NULL);
    worker->attempts++;
    swt_crew_request(
        worker, &(SwtMessage){
                    SWT_REQUEST_ATTEMPT,
                    {SWT_PART(request), {code->data, code->len}, {baseline_code->data, baseline_code->len}}});
}

static void request_open(SwtPool *pool, SwtWorker *worker)
{
    SwtPart features = {pool->features->data, pool->features->len * sizeof(SwtFeature)};
    swt_crew_request(
        worker, &(SwtMessage){SWT_REQUEST_OPEN,
                              {SWT_PART(pool->settings.worker), bytes_part(pool->packed_problem), features}});
}

bool swt_pool_consult(SwtPool *pool, const SwtMessage *request, GArray *records, GError **error)
{
    const char *task = pool->jobs.device.name;
    if (!is_open(worker_at(pool, 0))) {
        request_open(pool, worker_at(pool, 0));
        if (!await_first(pool, task, records, error))
            return false;
    }
    return ask_first(pool, request, task, records, error);
}

static void employ(SwtPool *pool, SwtWorker *worker, bool is_first_runner)
{
    if (!is_open(worker)) {
        request_open(pool, worker);
        return;
    }
    /* The first runner fills its buffers while others build. */
    bool prepares_early = is_first_runner && !worker->is_prepared;
    GList *link = next_job(pool, worker, false);
    if (!link && !prepares_early && may_build(pool, worker))
        worker->program = swt_jobs_form_program(&pool->jobs, pool->pace.batch);
    if (worker->program) {
        g_autoptr(GByteArray) rows = swt_jobs_rows(&pool->jobs, NULL, worker->program);
        swt_crew_request(worker, &(SwtMessage){SWT_REQUEST_BUILD, {{rows->data, rows->len}}});
        return;
    }
    link = link ?: next_job(pool, worker, true);
    if (link && worker->is_prepared)
        request_attempt(pool, worker, link);
    else if (link || prepares_early)
        swt_crew_request(worker, &(SwtMessage){.kind = SWT_REQUEST_PREPARE});
}

/* Gives the runners their role and returns the first: on a GPU the most ready of the workers, if there is
 * none. */
static SwtWorker *appoint_runners(SwtPool *pool)
{
    SwtWorker *first = NULL;
    for (guint index = 0; worker_at(pool, index); index++) {
        SwtWorker *worker = worker_at(pool, index);
        worker->runs_kernels |= !pool->has_one_runner;
        if (!first ||
            (!first->runs_kernels && (worker->runs_kernels || (first->is_busy && !worker->is_busy))))
            first = worker;
    }
    if (first)
        first->runs_kernels = true;
    return first;
}

static bool needs_another_worker(const SwtPool *pool)
{
    size_t starting = 0, idle = 0, unbuilt = swt_jobs_unbuilt(&pool->jobs);
    for (guint index = 0; worker_at(pool, index); index++) {
        const SwtWorker *worker = worker_at(pool, index);
        starting += !is_open(worker);
        idle += !worker->is_busy && may_build(pool, worker);
    }
    size_t count = pool->crew.workers->len, outstanding = swt_pool_outstanding(pool);
    size_t coming = unbuilt + (pool->pace.window > outstanding ? pool->pace.window - outstanding : 0);
    const SwtJob *oldest = pool->jobs.waiting.head ? pool->jobs.waiting.head->data : NULL;
    if (count == 0 || (!pool->has_one_runner && oldest && oldest->is_retry && !has_fresh_runner(pool)))
        return count < pool->worker_limit;
    bool is_staged = pool->has_one_runner && starting >= STARTING_AT_ONCE;
    return count < pool->worker_limit && !is_staged && idle == 0 && coming >= MAX(starting, 1);
}

static bool dispatch(SwtPool *pool, GError **error)
{
    for (;;) {
        const SwtWorker *first_runner = appoint_runners(pool);
        for (guint index = 0; worker_at(pool, index); index++) {
            SwtWorker *worker = worker_at(pool, index);
            if (!worker->is_busy)
                employ(pool, worker, worker == first_runner);
        }
        if (!needs_another_worker(pool))
            return true;
        if (!swt_crew_hire(&pool->crew, error))
            return false;
    }
}

static void dismiss(SwtPool *pool, SwtWorker *worker)
{
    for (guint index = 0; index < pool->jobs.programs->len; index++) {
        SwtProgram *program = pool->jobs.programs->pdata[index];
        if (program->builder == worker->process.pid)
            program->builder = 0;
    }
    relieve(worker);
    swt_crew_dismiss(&pool->crew, worker);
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
        swt_pool_adopt_baseline(pool, job->config, trial->metrics[SWT_METRIC_TIME]);
    swt_jobs_finish(&pool->jobs, g_steal_pointer(&worker->job));
    return true;
}

static bool handle_trial(SwtPool *pool, const SwtReply *reply, GError **error)
{
    SwtWorker *worker = reply->worker;
    SwtTrial trial = swt_trial_empty();
    SwtAftermath aftermath = {.target = worker->activity.target, .is_damaged = true, .is_doubtful = true};
    if (reply->is_lost) {
        trial = swt_trial_copy(&reply->loss);
        aftermath.is_doubtful = trial.status == SWT_STATUS_CRASHED;
    } else if (!swt_message_read_trial(&reply->answer, &trial, &aftermath)) {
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
        dismiss(pool, worker);
    return going;
}

bool swt_pool_work(SwtPool *pool, gint64 until_us, GError **error)
{
    if (pool->jobs.finished.length > 0)
        return true;
    if (!pool->crew.soloist && !dispatch(pool, error))
        return false;
    g_auto(SwtReply) reply = {0};
    if (!swt_crew_wait(&pool->crew, until_us, &reply))
        return true;
    SwtWorker *worker = reply.worker;
    if ((worker->job || worker->program) && reply.answer.kind != SWT_ANSWER_ERROR)
        return handle_trial(pool, &reply, error);
    worker->is_prepared |= worker->request == SWT_REQUEST_PREPARE;
    return check_done(&reply, pool->jobs.device.name, error);
}

void swt_pool_start_afresh(SwtPool *pool)
{
    swt_jobs_cancel_waiting(&pool->jobs);
    g_queue_clear_full(&pool->jobs.finished, (GDestroyNotify)swt_job_free);
    bool on_processor = pool->jobs.device.is_processor;
    for (guint index = pool->crew.workers->len; index-- > 0;) {
        SwtWorker *worker = worker_at(pool, index);
        if (worker->attempts > 0 || (on_processor && (worker->is_busy || index > 0)))
            dismiss(pool, worker);
    }
    if (on_processor)
        pool->worker_limit = 1;
    pool->has_one_runner = true;
    pool->pace = (SwtPace){.batch = pool->pace.batch, .best_ms = INFINITY};
}

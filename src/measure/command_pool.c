#include "measure/command_pool.h"

#include "backend/command/trials.h"
#include "measure/scratch.h"
#include "problem/space/config.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

typedef struct {
    SwtEvaluation evaluation;
    SwtChoice *config;
    bool is_repeated;
    GError *error;
} Job;

typedef struct {
    SwtEvaluator evaluator;
    SwtSurroundings surroundings;
    SwtScratchFolder scratch;
    SwtCommandTrials *trials;
    const SwtSpace *space;
    bool has_kernel_options;
    size_t thread_count, outstanding;
    _Atomic double best_ms;
    atomic_bool is_cancelled;
    GThreadPool *threads; /* NULL until the next submission */
    GAsyncQueue *ended;
    int signal; /* counts up when a job ends */
    GQueue finished;
} Pool;

static void free_job(gpointer data)
{
    Job *job = data;
    swt_trial_clear(&job->evaluation.trial);
    g_clear_error(&job->error);
    g_free(job->config);
    g_free(job);
}

static void do_job(gpointer data, gpointer owner)
{
    Job *job = data;
    Pool *pool = owner;
    SwtTrial *trial = &job->evaluation.trial;
    if (!pool->is_cancelled &&
        swt_command_try(pool->trials, job->config, job->is_repeated, pool->best_ms, trial, &job->error) &&
        trial->status != SWT_STATUS_OK)
        swt_scratch_check_room(&pool->scratch, &job->error);
    g_async_queue_push(pool->ended, job);
    eventfd_write(pool->signal, 1);
}

static void start_afresh(SwtEvaluator *self)
{
    Pool *pool = (Pool *)self;
    pool->is_cancelled = true;
    if (pool->threads)
        g_thread_pool_free(g_steal_pointer(&pool->threads), false, true);
    pool->is_cancelled = false;
    for (Job *job = NULL; (job = g_async_queue_try_pop(pool->ended) ?: g_queue_pop_head(&pool->finished));)
        free_job(job);
    pool->outstanding = 0;
}

static void open_problem(SwtEvaluator *self, const SwtProblem *problem, G_GNUC_UNUSED GBytes *packed,
                         const SwtEvaluatorSettings *settings)
{
    Pool *pool = (Pool *)self;
    const SwtWorkerSettings *wishes = &settings->worker;
    pool->space = problem->space;
    pool->has_kernel_options =
        wishes->cold_cache || wishes->measures_error || wishes->measures_energy ||
        memchr(settings->divides_classes, true, swt_space_parameter_count(pool->space));
    pool->thread_count =
        settings->max_workers ?: MAX(g_get_num_processors() / pool->surroundings.core_sharers, 1);
    pool->trials = swt_command_trials_new(
        (SwtCommandSetup){problem, pool->scratch.path, settings->launch_timeout_s, settings->build_timeout_s,
                          wishes->tolerance, &pool->is_cancelled, settings->builds_singly});
}

static bool consult(G_GNUC_UNUSED SwtEvaluator *self, G_GNUC_UNUSED const SwtMessage *request,
                    G_GNUC_UNUSED GArray *records, GError **error)
{
    return swt_fail(error, SWT_ERROR_INPUT, "a problem with commands has no kernel to inspect");
}

static SwtCapacity capacity(const SwtEvaluator *self)
{
    return (SwtCapacity){.devices = 1, .builders = ((const Pool *)self)->thread_count};
}

/* The baseline is always the default, which is run before all else. */
static void adopt_baseline(G_GNUC_UNUSED SwtEvaluator *self, G_GNUC_UNUSED const SwtChoice *config,
                           G_GNUC_UNUSED double time_ms)
{
}

static bool has_baseline(G_GNUC_UNUSED SwtEvaluator *self, G_GNUC_UNUSED const SwtChoice *config)
{
    return true;
}

static size_t demand(SwtEvaluator *self, SwtPace pace)
{
    Pool *pool = (Pool *)self;
    pool->best_ms = pace.best_ms;
    size_t room = MIN(pace.window, pool->thread_count);
    return room - MIN(room, pool->outstanding);
}

static void submit(SwtEvaluator *self, size_t id, const SwtChoice *config, SwtEffort effort)
{
    Pool *pool = (Pool *)self;
    Job job = {{id, swt_trial_empty(), NULL},
               swt_config_copy(pool->space, config),
               effort != SWT_EFFORT_SEARCH,
               NULL};
    pool->threads = pool->threads ?: g_thread_pool_new(do_job, pool, (int)pool->thread_count, false, NULL);
    g_thread_pool_push(pool->threads, g_memdup2(&job, sizeof job), NULL);
    pool->outstanding++;
}

static size_t outstanding(const SwtEvaluator *self)
{
    return ((const Pool *)self)->outstanding;
}

static bool work(SwtEvaluator *self, gint64 until_us, GError **error)
{
    Pool *pool = (Pool *)self;
    if (pool->has_kernel_options)
        return swt_fail(error, SWT_ERROR_INPUT,
                        "--cold-cache, --baseline-per, error and energy are for kernels, not for commands");
    struct pollfd sources[] = {{pool->signal, POLLIN, 0}, {pool->surroundings.wake, POLLIN, 0}};
    gint64 left_ms = CLAMP((until_us - g_get_monotonic_time()) / 1000 + 1, 0, G_MAXINT);
    poll(sources, G_N_ELEMENTS(sources), pool->finished.length ? 0 : (int)left_ms);
    eventfd_read(pool->signal, &(eventfd_t){0});
    for (Job *job = NULL; (job = g_async_queue_try_pop(pool->ended));) {
        if (job->error) {
            g_propagate_error(error, g_steal_pointer(&job->error));
            free_job(job);
            return false;
        }
        g_queue_push_tail(&pool->finished, job);
    }
    return true;
}

static bool take(SwtEvaluator *self, SwtEvaluation *evaluation)
{
    Pool *pool = (Pool *)self;
    Job *job = g_queue_pop_head(&pool->finished);
    if (!job)
        return false;
    *evaluation = job->evaluation;
    job->evaluation.trial = swt_trial_empty();
    free_job(job);
    pool->outstanding--;
    return true;
}

static void free_pool(SwtEvaluator *self)
{
    Pool *pool = (Pool *)self;
    start_afresh(self);
    g_clear_pointer(&pool->trials, swt_command_trials_free);
    swt_scratch_remove(&pool->scratch);
    g_async_queue_unref(pool->ended);
    close(pool->signal);
    g_free(pool);
}

SwtEvaluator *swt_command_pool_new(SwtSurroundings surroundings, GError **error)
{
    if (surroundings.arbiter >= 0) /* commands take turns by backend/command/host.h */
        close(surroundings.arbiter);
    Pool *pool = g_new(Pool, 1);
    *pool = (Pool){{.open = open_problem,
                    .consult = consult,
                    .capacity = capacity,
                    .adopt_baseline = adopt_baseline,
                    .has_baseline = has_baseline,
                    .demand = demand,
                    .submit = submit,
                    .outstanding = outstanding,
                    .work = work,
                    .take = take,
                    .start_afresh = start_afresh,
                    .free = free_pool},
                   surroundings,
                   .thread_count = 1,
                   .best_ms = INFINITY,
                   .ended = g_async_queue_new(),
                   .signal = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
    g_autoptr(SwtEvaluator) evaluator = &pool->evaluator;
    bool is_ready = (pool->signal >= 0 ||
                     swt_fail(error, SWT_ERROR_MACHINE, "cannot run commands: %s", g_strerror(errno))) &&
                    swt_scratch_create(&pool->scratch, error);
    return is_ready ? g_steal_pointer(&evaluator) : NULL;
}

/* What the three parts of the pool share: pool.c is its interface, schedule.c gives workers their tasks, and
 * blame.c decides what their answers mean. */
#pragma once

#include "measure/pool.h"
#include "measure/workers.h"

struct SwtPool {
    SwtEvaluator evaluator;
    SwtSurroundings surroundings;
    SwtWorkers workers;
    GArray *devices, *features;
    SwtEvaluatorSettings settings;
    GBytes *packed_problem;
    SwtJobs jobs;
    SwtPace pace;
    size_t worker_limit;
    bool has_begun; /* something was submitted */
    bool has_one_runner;
    bool keeps_standby;
    bool may_probe;
    bool has_endless_kernel; /* a launch has missed its deadline twice, so the next to do so is believed */
    size_t kills;            /* of workers, from outside */
    double baseline_ms;      /* the slowest; 0 until a configuration has run */
};

static inline SwtWorker *worker_at(const SwtPool *pool, guint index)
{
    return index < pool->workers.all->len ? pool->workers.all->pdata[index] : NULL;
}

static inline bool is_open(const SwtWorker *worker)
{
    return worker->request > SWT_REQUEST_OPEN || (worker->request == SWT_REQUEST_OPEN && !worker->is_busy);
}

size_t swt_schedule_outstanding(const SwtPool *pool);
size_t swt_schedule_demand(const SwtPool *pool);
void swt_schedule_open(SwtPool *pool, SwtWorker *worker);

/* Gives each idle worker something to do. Returns whether another worker is needed. */
bool swt_schedule_dispatch(SwtPool *pool);

/* Takes back what a worker was doing. */
void swt_schedule_take_back(SwtWorker *worker);
void swt_schedule_remove(SwtPool *pool, SwtWorker *worker);

/* Fails with what a worker answered to a request that no configuration can be blamed for. */
bool swt_blame_check_done(const SwtReply *reply, const char *task, GError **error);

/* Replaces a worker that was killed from outside, and repeats its task. Fails when that keeps happening. */
bool swt_blame_kill(SwtPool *pool, SwtWorker *worker, GError **error);

/* Ends a build or an attempt. A failure that may not be the configuration's own gets a fresh worker. */
bool swt_blame_trial(SwtPool *pool, const SwtReply *reply, GError **error);

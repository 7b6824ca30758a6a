/* Tries configurations on one device, in worker processes. On a GPU one worker launches while the others
 * build. On a processor each launches what it built, and the others are stopped while it is timed. */
#pragma once

#include "problem/problem.h"
#include "worker/message.h"

typedef struct SwtPool SwtPool;

/* Starts the first worker and has it list the devices. */
SwtPool *swt_pool_new(GError **error);
void swt_pool_free(SwtPool *pool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwtPool, swt_pool_free)

/* An array of SwtDeviceInfo, which the pool owns. */
const GArray *swt_pool_devices(const SwtPool *pool);

typedef struct {
    SwtWorkerSettings worker;
    const bool *divides_classes; /* by parameter: whether each of its values has a baseline of its own */
    double launch_timeout_s;     /* NAN: follows the baseline's time */
    double build_timeout_s;
    size_t max_workers; /* 0: one a core, as far as memory allows */
    bool builds_singly; /* each configuration gets a program of its own, and so its true build time */
} SwtPoolSettings;

/* Before opening: has a worker read a packed workload's input. Returns an array of SwtFeature that the pool
 * owns. */
const GArray *swt_pool_examine(SwtPool *pool, GBytes *packed, GError **error);

/* Sets the problem, once; `packed` is what workers get of it. It and `divides_classes` must outlive the pool.
 */
void swt_pool_open(SwtPool *pool, const SwtProblem *problem, GBytes *packed, const SwtPoolSettings *settings);

/* After opening, and before the first submission: has the first worker answer a request with `records`. */
bool swt_pool_consult(SwtPool *pool, const SwtMessage *request, GArray *records, GError **error);

/* The shortest deadline that the pool would give a phase. */
double swt_pool_least_timeout_s(const SwtPool *pool, SwtPhase phase);

/* About how long swt_pool_free would take. */
double swt_pool_closing_s(const SwtPool *pool);

/* How many workers can build at once. */
size_t swt_pool_builders(const SwtPool *pool);

/* Takes a configuration that is known to be right, and its time, as its class's baseline unless there is one.
 * A class without a baseline gets the first of its configurations that gives a usable result. */
void swt_pool_adopt_baseline(SwtPool *pool, const SwtChoice *config, double time_ms);
bool swt_pool_has_baseline(SwtPool *pool, const SwtChoice *config);

typedef struct {
    size_t window;  /* the most configurations that the caller will have under way; 0 once it has no more */
    size_t batch;   /* the most configurations in one program */
    double best_ms; /* far slower configurations are timed by one launch; INFINITY times all fully */
} SwtPace;

/* Sets the pace, and returns how many more configurations idle workers could start on now. */
size_t swt_pool_demand(SwtPool *pool, SwtPace pace);

/* `is_repeat` asks for one round of re-measurement. */
void swt_pool_submit(SwtPool *pool, size_t id, const SwtChoice *config, bool is_repeat);

/* How many submitted configurations have not been taken back yet. */
size_t swt_pool_outstanding(const SwtPool *pool);

/* Keeps the workers busy until something ends, a signal comes or the monotonic clock reaches `until_us`.
 * Fails when the machine or the problem's declaration is at fault, never for a configuration's fault. */
bool swt_pool_work(SwtPool *pool, gint64 until_us, GError **error);

/* Takes one finished trial, which the caller then owns; false when there is none. */
bool swt_pool_take(SwtPool *pool, size_t *id, SwtTrial *trial);

/* Drops all that is outstanding. From then on one worker, which no earlier kernel can have damaged, launches
 * the submitted configurations in order. */
void swt_pool_start_afresh(SwtPool *pool);

/* The living workers: their requests, their deadlines, and the silence of the others while one times a
 * processor. */
#pragma once

#include "measure/evaluator.h"
#include "measure/jobs.h"
#include "measure/spare_workers.h"
#include "measure/turns.h"

typedef struct {
    SwtWorkerProcess process;
    bool is_busy;
    gint64 stopped_us;      /* since when it is stopped; 0 while it runs */
    SwtMessageKind request; /* the latest */
    SwtActivity activity;
    bool was_suspended; /* from outside, during the latest request */
    gint64 since_us;    /* when the activity began, not counting the time for which the worker was stopped */

    /* For the pool. */
    bool runs_kernels, is_prepared;
    bool is_standby;    /* it gets ready to launch, but waits until the runner is replaced */
    bool is_controlled; /* it has shown that the driver works, since the latest doubtful failure */
    size_t attempts;    /* the present one included */
    SwtProgram *program;
    SwtJob *job;
} SwtWorker;

typedef struct {
    SwtScratchFolder scratch; /* a copy of the spares', where there is one */
    SwtSpares spares;
    GPtrArray *all;
    SwtWorker *timed; /* the worker for which the others are stopped */
    bool has_turn;    /* no other pool on these cores works, so the timed worker may run */
    SwtTurns turns;
    bool is_processor, has_added;
    bool has_room;    /* for a second runner, so nothing waits for the end of a worker that is removed */
    gint64 looked_us; /* when the deadlines were last looked at */
    double build_timeout_s, launch_timeout_s;
    SwtInspector inspector;
} SwtWorkers;

/* Takes over the socket to the arbiter of turns, or -1. Only a pool that `is_alone` uses spare workers. */
bool swt_workers_init(SwtWorkers *workers, int arbiter, bool is_alone, GError **error);

/* Ends every worker and removes the scratch folder, but for what the spares keep. */
void swt_workers_clear(SwtWorkers *workers);

/* Starts a worker, or takes one from the spares. The first is idle. */
SwtWorker *swt_workers_add(SwtWorkers *workers, GError **error);

/* Ends a worker and frees it. Its job and its program must have been taken from it. */
void swt_workers_remove(SwtWorkers *workers, SwtWorker *worker);

/* Whether a processor is being timed, here or by another pool. Hand out no work meanwhile. */
bool swt_workers_keep_quiet(const SwtWorkers *workers);

/* A worker that turns out to be dead shows up in swt_workers_wait. */
void swt_worker_request(SwtWorker *worker, const SwtMessage *request);

/* How a request ended: with an answer, or with a worker that must be removed. */
typedef struct {
    SwtWorker *worker;
    bool is_lost;
    bool was_killed; /* lost to a signal that no kernel or compiler raises */
    SwtMessage answer;
    SwtTrial loss;     /* crashed or timed out, with the worker's last output */
    double elapsed_ms; /* of the last activity */
} SwtReply;

void swt_reply_clear(SwtReply *reply);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SwtReply, swt_reply_clear)

/* Serves the workers' notices until a request ends. Returns false when something else comes first:
 * `until_us`, on the monotonic clock, a signal, a decision on turns, or input on the descriptor `wake` (-1
 * for none). */
bool swt_workers_wait(SwtWorkers *workers, gint64 until_us, int wake, SwtReply *reply);

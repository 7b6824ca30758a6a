/* The living workers: their requests, their deadlines, and the silence of the others while one times a
 * processor. */
#pragma once

#include "eval/jobs.h"
#include "eval/process.h"
#include "eval/scratch.h"

typedef struct {
    SwtProcess process;
    bool is_busy;
    SwtMessageKind request; /* the latest */
    SwtActivity activity;
    gint64 since_us; /* when the activity began, not counting the time for which the worker was stopped */

    /* For the pool. */
    bool runs_kernels, is_prepared;
    size_t attempts; /* the present one included */
    SwtProgram *program;
    SwtJob *job;
} SwtWorker;

typedef struct {
    SwtScratch scratch;
    GPtrArray *workers;
    SwtWorker *soloist; /* the worker for which the others are stopped; send no request meanwhile */
    gint64 solo_since_us;
    double build_timeout_s, launch_timeout_s;
} SwtCrew;

bool swt_crew_init(SwtCrew *crew, GError **error);

/* Ends every worker and removes the scratch folder. */
void swt_crew_clear(SwtCrew *crew);

/* Starts an idle worker. */
SwtWorker *swt_crew_hire(SwtCrew *crew, GError **error);

/* Ends a worker and frees it. Its job and its program must have been taken from it. */
void swt_crew_dismiss(SwtCrew *crew, SwtWorker *worker);

/* A worker that turns out to be dead shows up in swt_crew_wait. */
void swt_crew_request(SwtWorker *worker, const SwtMessage *request);

/* How a request ended: with an answer, or with a worker that must be dismissed. */
typedef struct {
    SwtWorker *worker;
    bool is_lost;
    SwtMessage answer;
    SwtTrial loss;     /* crashed or timed out, with the worker's last output */
    double elapsed_ms; /* of the last activity */
} SwtReply;

void swt_reply_clear(SwtReply *reply);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SwtReply, swt_reply_clear)

/* Serves the workers' notices until a request ends. Returns false when `until_us`, on the monotonic clock, or
 * a signal comes first. */
bool swt_crew_wait(SwtCrew *crew, gint64 until_us, SwtReply *reply);

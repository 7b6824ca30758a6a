/* The living workers: their requests, their deadlines, and the silence of the others while one times a
 * processor. */
#pragma once

#include "measure/jobs.h"
#include "measure/spare_workers.h"
#include "measure/turns.h"

typedef struct {
    SwtProcess process;
    bool is_busy;
    gint64 stopped_us;      /* since when it is stopped; 0 while it runs */
    SwtMessageKind request; /* the latest */
    SwtActivity activity;
    bool was_suspended; /* from outside, during the latest request */
    gint64 since_us;    /* when the activity began, not counting the time for which the worker was stopped */

    /* For the pool. */
    bool runs_kernels, is_prepared;
    bool is_controlled; /* it has shown that the driver works, since the latest doubtful failure */
    size_t attempts;    /* the present one included */
    SwtProgram *program;
    SwtJob *job;
} SwtWorker;

typedef struct {
    SwtScratch scratch;  /* a copy of the reserve's, where there is one */
    SwtReserve *reserve; /* or NULL */
    GPtrArray *workers;
    SwtWorker *soloist; /* the worker for which the others are stopped */
    bool has_turn;      /* no other crew on these cores works, so the soloist may run */
    SwtTurns turns;
    bool is_processor, has_hired;
    gint64 looked_us; /* when the deadlines were last looked at */
    double build_timeout_s, launch_timeout_s;
} SwtCrew;

/* Takes over the socket to the arbiter of turns, which is -1 for a crew that is alone. */
bool swt_crew_init(SwtCrew *crew, int arbiter, GError **error);

/* Ends every worker and removes the scratch folder, but for what the reserve keeps. */
void swt_crew_clear(SwtCrew *crew);

/* Starts a worker, or takes one from the reserve. The first is idle. */
SwtWorker *swt_crew_hire(SwtCrew *crew, GError **error);

/* Ends a worker and frees it. Its job and its program must have been taken from it. */
void swt_crew_dismiss(SwtCrew *crew, SwtWorker *worker);

/* Whether a processor is being timed, here or by another crew. Hand out no work meanwhile. */
bool swt_crew_keeps_quiet(const SwtCrew *crew);

/* A worker that turns out to be dead shows up in swt_crew_wait. */
void swt_crew_request(SwtWorker *worker, const SwtMessage *request);

/* How a request ended: with an answer, or with a worker that must be dismissed. */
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
 * `until_us`, on the monotonic clock, a signal, a ruling on turns, or input on the descriptor `wake` (-1 for
 * none). */
bool swt_crew_wait(SwtCrew *crew, gint64 until_us, int wake, SwtReply *reply);

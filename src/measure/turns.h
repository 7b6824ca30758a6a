/* A pool's part in taking turns with the other pools on its cores: a processor is timed only while all their
 * workers are stopped. An arbiter decides. Each side sends its whole state, and numbers what it wants, so
 * that a late answer is never taken for a new one. */
#pragma once

#include "base/error.h"

enum { SWT_TURNS_BEAT_US = 1000000 }; /* a pool that others wait for speaks at least this often */

typedef struct {
    guint64 asking; /* the turn that the pool wants or has; 0 for none */
    guint64 paused; /* the latest pause that it has obeyed */
} SwtTurnRequest;

typedef struct {
    guint64 granted; /* the pool's latest turn */
    guint64 pause;   /* not 0 while its workers must be stopped */
} SwtTurnDecision;

typedef struct {
    int socket; /* to the arbiter; -1 for a pool that is alone, as it is once the arbiter hangs up */
    SwtTurnRequest request;
    SwtTurnDecision decision;
    guint64 turns_asked;
    gint64 spoke_us;
} SwtTurns;

/* Takes over the socket. */
void swt_turns_join(SwtTurns *turns, int socket);
void swt_turns_leave(SwtTurns *turns);

void swt_turns_ask(SwtTurns *turns);
void swt_turns_release(SwtTurns *turns);
bool swt_turns_is_granted(const SwtTurns *turns);

/* Says that the workers are stopped, as the present decision demands. */
void swt_turns_obey(SwtTurns *turns);

/* Reads a decision from the readable socket. */
void swt_turns_listen(SwtTurns *turns);

/* Speaks if that is due, and returns when it will be due again. */
gint64 swt_turns_beat(SwtTurns *turns);

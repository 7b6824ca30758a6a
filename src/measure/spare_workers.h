/* Workers and builds that outlast their pool, for a program that tunes several inputs or problems in a row.
 * Opening a GPU takes longer than a short search, and one program would be built again and again. */
#pragma once

#include "measure/process.h"
#include "measure/scratch.h"

typedef struct {
    SwtWorkerProcess process;
    bool owes_answer; /* to a request of its last pool, which cannot have harmed it */
    size_t attempts;  /* in all its life */
} SwtSpare;

/* A hold on the process's spare workers, which any thread may take and give up. */
typedef struct {
    SwtScratchFolder scratch; /* theirs; its path is NULL without a hold */
    GPid process;             /* a forked child has neither its parent's holds nor its workers */
} SwtSpares;

/* Until the last hold is closed, pools that work alone share one folder, and take their workers from the
 * spares and leave them there. */
bool swt_spares_open(SwtSpares *spares, GError **error);
void swt_spares_close(SwtSpares *spares);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SwtSpares, swt_spares_close)

/* Takes a hold only if there is one already. What follows needs a hold. */
bool swt_spares_join(SwtSpares *spares);

/* Takes over a worker, which frees its buffers, or returns false: only one that has run kernels is kept. */
bool swt_spares_keep(const SwtSpare *spare);

/* A pool's first worker is idle, and has run kernels if there is such a one. No later one has. */
bool swt_spares_take(bool is_first, SwtSpare *spare);

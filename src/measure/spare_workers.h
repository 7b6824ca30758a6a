/* Workers and builds that outlast their pool, for a thread that tunes several inputs or problems in a row.
 * Opening a GPU takes longer than a short search, and one program would be built again and again. */
#pragma once

#include "measure/process.h"
#include "measure/scratch.h"

typedef struct {
    SwtWorkerProcess process;
    bool owes_answer; /* to a request of its last pool, which cannot have harmed it */
    size_t attempts;  /* in all its life */
} SwtSpare;

typedef struct {
    SwtScratchFolder scratch;
    GArray *kept;
} SwtSpares;

/* Until it is closed, this thread's pools use its folder, and take their workers from it and leave them
 * there. */
bool swt_spares_open(SwtSpares *spares, GError **error);
void swt_spares_close(SwtSpares *spares);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SwtSpares, swt_spares_close)

/* This thread's, or NULL. */
SwtSpares *swt_spares_current(void);

/* Takes over a worker, or returns false: only one that has run kernels is kept. */
bool swt_spares_keep(SwtSpares *spares, const SwtSpare *spare);

/* A pool's first worker is idle, and has run kernels if there is such a one. No later one has. */
bool swt_spares_take(SwtSpares *spares, bool is_first, SwtSpare *spare);

/* Workers and builds that outlast their pool, for a thread that tunes several inputs or problems in a row.
 * Opening a GPU takes longer than a short search, and one program would be built again and again. */
#pragma once

#include "measure/process.h"
#include "measure/scratch.h"

typedef struct {
    SwtProcess process;
    bool owes_answer; /* to a request of its last pool, which cannot have harmed it */
    size_t attempts;  /* in all its life */
} SwtSpare;

typedef struct {
    SwtScratch scratch;
    GArray *spares;
} SwtReserve;

/* Until it is closed, this thread's pools use its folder, and take their workers from it and leave them
 * there. */
bool swt_reserve_open(SwtReserve *reserve, GError **error);
void swt_reserve_close(SwtReserve *reserve);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SwtReserve, swt_reserve_close)

/* This thread's, or NULL. */
SwtReserve *swt_reserve_current(void);

/* Takes over a worker, or returns false: only one that has run kernels is kept. */
bool swt_reserve_keep(SwtReserve *reserve, const SwtSpare *spare);

/* A pool's first worker is idle, and has run kernels if there is such a one. No later one has. */
bool swt_reserve_take(SwtReserve *reserve, bool is_first, SwtSpare *spare);

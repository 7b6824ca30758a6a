/* A second search within a run, among the configurations that the problem's conditions also allow at an
 * awkward size nearby. The fastest at a round size have large tiles, so a run would otherwise find nothing
 * good to predict for the others. */
#pragma once

#include "tune/session.h"

typedef struct {
    /* Set by the caller; the rest starts as zero. */
    SwtSearchOptions options; /* the run's */
    GArray *priors;           /* those of the options, to which it adds */
    size_t turn;              /* runs with different turns take different awkward sizes */

    bool has_started;
    SwtTarget *target; /* the problem at that size; NULL where no such size rules out the best so far */
    SwtSearch *search;
} SwtSmallTiles;

void swt_small_tiles_clear(SwtSmallTiles *tiles);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SwtSmallTiles, swt_small_tiles_clear)

/* Claims `config` in the run's own `search`, or returns false. */
bool swt_small_tiles_propose(SwtSmallTiles *tiles, const SwtSession *session, SwtSearch *search,
                             SwtChoice *config);

/* To be called once for each entry of the run, when it is done. */
void swt_small_tiles_learn(SwtSmallTiles *tiles, const SwtEntry *entry);

/* A strategy is one file that defines a SwtStrategy, and one line in the list in search.c. */
#pragma once

#include "search/history.h"

typedef struct {
    const char *name;
    /* The search has settled after this many outcomes without progress for each doubling of the space's
     * combinations. 0: it never settles. */
    double patience;
    /* Optional: the state that the other functions get. */
    void *(*start)(SwtHistory *history, const SwtSearchOptions *options);
    void (*stop)(void *state);
    /* Writes a valid configuration that the history lacks, and may name its owner. After false, the search
     * proposes a random one. */
    bool (*propose)(void *state, SwtHistory *history, SwtChoice *config, size_t *owner);
    /* NULL when outcomes make no difference. */
    void (*learn)(void *state, const SwtHistoryEntry *entry);
} SwtStrategy;

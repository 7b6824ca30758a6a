/* What a search has proposed, and what came of it. */
#pragma once

#include "search/config_map.h"
#include "search/search.h"

typedef struct {
    SwtOutcome outcome; /* once it is told */
    size_t owner;       /* the particle that went there, or any number for a claimed configuration */
    SwtChoice config[];
} SwtHistoryEntry;

typedef struct {
    SwtSpace *space;
    const SwtParameter *parameters;
    size_t width; /* the number of parameters */
    size_t objective_count;
    GRand *random;
    GPtrArray *entries; /* in the order proposed */
    GPtrArray *pending; /* those without an outcome, in the same order */
    SwtConfigMap *by_config;
    SwtChoice *cursor; /* every valid configuration before it is proposed; NULL before the first step */
    bool exhausted;
    bool skips_inactive; /* only simplified configurations are proposed */
} SwtHistory;

SwtHistory *swt_history_new(SwtSpace *space, size_t objective_count, guint64 seed);
void swt_history_free(SwtHistory *history);

void swt_history_add(SwtHistory *history, const SwtChoice *config, size_t owner);
const SwtHistoryEntry *swt_history_record(SwtHistory *history, const SwtChoice *config,
                                          const SwtOutcome *outcome);

static inline bool swt_history_has(const SwtHistory *history, const SwtChoice *config)
{
    return swt_config_map_find(history->by_config, config) != NULL;
}

/* Simplifies a valid configuration if the search does that, and tells whether it is yet to be proposed. */
bool swt_history_is_new(const SwtHistory *history, SwtChoice *config);

/* A valid configuration that is not yet proposed: the first in the space's order, or a random one.
 * Both return false when there is none. */
bool swt_history_first_new(SwtHistory *history, SwtChoice *config);
bool swt_history_draw_new(SwtHistory *history, SwtChoice *config);

static inline void swt_history_copy(const SwtHistory *history, SwtChoice *to, const SwtChoice *from)
{
    memcpy(to, from, history->width * sizeof(SwtChoice));
}

/* A random number below `count`. */
static inline size_t swt_history_pick(SwtHistory *history, size_t count)
{
    return (guint64)g_rand_int(history->random) * count >> 32;
}

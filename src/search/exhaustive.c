/* Every valid configuration, in the space's order. */
#include "search/strategy.h"

static bool propose(G_GNUC_UNUSED void *state, SwtHistory *history, SwtChoice *config,
                    G_GNUC_UNUSED size_t *owner)
{
    return swt_history_first_new(history, config);
}

const SwtStrategy swt_exhaustive_strategy = {.name = "exhaustive", .propose = propose};

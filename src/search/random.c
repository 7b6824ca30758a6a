/* Uniform draws, without repeats. */
#include "search/strategy.h"

static bool propose(G_GNUC_UNUSED void *state, SwtHistory *history, SwtChoice *config,
                    G_GNUC_UNUSED size_t *owner)
{
    return swt_history_draw_new(history, config);
}

const SwtStrategy swt_random_strategy = {.name = "random", .patience = 20, .propose = propose};

/* Particle swarm optimisation in which every move is measured. */
#include "search/particles.h"
#include "search/strategy.h"

enum { PARTICLES = 16 };

static void *start(SwtHistory *history, G_GNUC_UNUSED const SwtSearchOptions *options)
{
    return swt_flock_new(history, PARTICLES);
}

static bool propose(void *flock, G_GNUC_UNUSED SwtHistory *history, SwtChoice *config, size_t *owner)
{
    return swt_flock_take_turn(flock, swt_flock_fly, config, owner);
}

const SwtStrategy swt_pso_strategy = {"pso", 10, start, swt_flock_free, propose, swt_flock_learn};

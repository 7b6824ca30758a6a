/* Particle swarm optimisation in which every move is measured. */
#include "search/particles.h"
#include "search/strategy.h"

enum { PARTICLES = 16 };

static void *start(SwtHistory *history, G_GNUC_UNUSED const SwtSearchOptions *options)
{
    return swt_population_new(history, PARTICLES);
}

static bool propose(void *population, G_GNUC_UNUSED SwtHistory *history, SwtChoice *config, size_t *owner)
{
    return swt_population_take_turn(population, swt_population_accelerate, config, owner);
}

const SwtStrategy swt_pso_strategy = {"pso", 10, start, swt_population_free, propose, swt_population_learn};

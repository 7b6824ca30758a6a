/* Simplified swarm optimisation (Yeh, 2009): there is no velocity. Each parameter is copied from the leader
 * or the personal best, kept, or drawn anew. */
#include "search/particles.h"
#include "search/strategy.h"

enum { PARTICLES = 12 };

/* The shares of the parameters that are not drawn anew; the rest are kept. */
#define FROM_LEADER 0.5
#define FROM_PERSONAL_BEST 0.35

static void *start(SwtHistory *history, G_GNUC_UNUSED const SwtSearchOptions *options)
{
    return swt_population_new(history, PARTICLES);
}

static void mix(SwtPopulation *population, const SwtParticle *particle, SwtChoice *config)
{
    SwtHistory *history = population->history;
    const SwtChoice *leader = swt_population_leader(population);
    for (size_t i = 0; i < history->width; i++) {
        double draw = g_rand_double(history->random);
        if (swt_history_pick(history, history->width) == 0)
            config[i] = swt_history_pick(history, history->parameters[i].value_count);
        else if (draw < FROM_LEADER)
            config[i] = leader[i];
        else if (draw < FROM_LEADER + FROM_PERSONAL_BEST)
            config[i] = particle->best->config[i];
        else
            config[i] = particle->position[i];
    }
}

static bool propose(void *population, G_GNUC_UNUSED SwtHistory *history, SwtChoice *config, size_t *owner)
{
    return swt_population_take_turn(population, mix, config, owner);
}

const SwtStrategy swt_sso_strategy = {"sso", 10, start, swt_population_free, propose, swt_population_learn};

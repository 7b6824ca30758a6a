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
    return swt_flock_new(history, PARTICLES);
}

static void mix(SwtFlock *flock, const SwtParticle *particle, SwtChoice *config)
{
    SwtHistory *history = flock->history;
    const SwtChoice *leader = swt_flock_leader(flock);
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

static bool propose(void *flock, G_GNUC_UNUSED SwtHistory *history, SwtChoice *config, size_t *owner)
{
    return swt_flock_take_turn(flock, mix, config, owner);
}

const SwtStrategy swt_sso_strategy = {"sso", 10, start, swt_flock_free, propose, swt_flock_learn};

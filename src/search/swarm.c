/* A particle swarm that measures only its most promising move. For each proposal the particles draft hundreds
 * of moves, a surrogate rates them, the best are refined, and the particle with the winner goes there. */

#include "problem/space/config.h"
#include "search/particles.h"
#include "search/scores.h"
#include "search/strategy.h"
#include "search/surrogate.h"

enum {
    PARTICLES = 8,
    /* For each proposal, each particle drafts flights, and mutations of its best and of its leader. */
    FLIGHTS = 8,
    OWN_MUTATIONS = 8,
    LEADER_MUTATIONS = 12,
    SCOUTS = 48,
    /* Then, in each round, the best drafts are mutated. */
    ROUNDS = 2,
    REFINED = 4,
    REFINEMENTS = 16,
    MAX_DRAFTS = 1024,
    MAX_REPAIRS = 16, /* further invalid drafts are dropped */
    FLAG_PERIOD = 8,  /* one proposal in so many may try a device flag */
    FLAG_DELAY = 32,  /* after so many outcomes */
};

typedef struct {
    SwtHistory *history;
    SwtPopulation *population;
    SwtSurrogate *surrogate;
    /* The moves that are drafted for one proposal. */
    SwtChoice *drafts;
    size_t owners[MAX_DRAFTS];
    double ratings[MAX_DRAFTS]; /* negated, so the best sort first */
    size_t count, rated, repairs;
    SwtConfigMap *drafted;
} Swarm;

static void *start(SwtHistory *history, const SwtSearchOptions *options)
{
    Swarm *swarm = g_new0(Swarm, 1);
    swarm->history = history;
    swarm->population = swt_population_new(history, PARTICLES);
    swarm->surrogate = swt_surrogate_new(history, options);
    swarm->drafts = g_new(SwtChoice, (MAX_DRAFTS + 1) * history->width + 1);
    return swarm;
}

static void stop(void *state)
{
    Swarm *swarm = state;
    swt_population_free(swarm->population);
    swt_surrogate_free(swarm->surrogate);
    g_free(swarm->drafts);
    g_free(swarm);
}

static void learn(void *state, const SwtHistoryEntry *entry)
{
    Swarm *swarm = state;
    swt_population_learn(swarm->population, entry);
    swt_surrogate_learn(swarm->surrogate, entry);
}

static SwtChoice *draft_at(const Swarm *swarm, size_t index)
{
    return swarm->drafts + index * swarm->history->width;
}

/* Where the next draft is written. */
static SwtChoice *blank(const Swarm *swarm)
{
    return draft_at(swarm, swarm->count);
}

/* Keeps the draft that was just written, if it is new and valid or can be made so. */
static void keep(Swarm *swarm, size_t owner)
{
    SwtHistory *history = swarm->history;
    SwtChoice *draft = blank(swarm);
    swt_space_settle(history->space, draft);
    if (!swt_space_valid(history->space, draft) &&
        (swarm->repairs++ >= MAX_REPAIRS || !swt_space_repair(history->space, history->random, draft)))
        return;
    if (swarm->count < MAX_DRAFTS && swt_history_is_new(history, draft) &&
        swt_config_map_add(swarm->drafted, draft, draft))
        swarm->owners[swarm->count++] = owner;
}

static void draft_mutations(Swarm *swarm, const SwtChoice *origin, size_t owner, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        swt_history_copy(swarm->history, blank(swarm), origin);
        do
            swt_population_mutate(swarm->population, false, blank(swarm));
        while (swt_history_pick(swarm->history, 5) < 2);
        keep(swarm, owner);
    }
}

/* Drafts that no particle made go to each in turn. */
static size_t particle_in_turn(const Swarm *swarm)
{
    return swarm->history->entries->len % PARTICLES;
}

/* Random configurations, without device flags. */
static void draft_scouts(Swarm *swarm)
{
    SwtHistory *history = swarm->history;
    for (size_t i = 0; i < SCOUTS && swt_space_sample(history->space, history->random, blank(swarm)); i++) {
        swt_config_drop_flags(history->space, blank(swarm));
        keep(swarm, particle_in_turn(swarm));
    }
}

static void draft_favourites(Swarm *swarm)
{
    const GPtrArray *favourites = swt_surrogate_favourites(swarm->surrogate);
    for (guint i = 0; i < favourites->len; i++) {
        swt_history_copy(swarm->history, blank(swarm), favourites->pdata[i]);
        keep(swarm, particle_in_turn(swarm));
    }
}

static void draft_flights(Swarm *swarm)
{
    for (size_t owner = 0; owner < PARTICLES; owner++) {
        const SwtParticle *particle = &swarm->population->particles[owner];
        if (!swt_population_can_move(swarm->population, particle))
            continue;
        for (int i = 0; i < FLIGHTS; i++) {
            swt_population_accelerate(swarm->population, particle, blank(swarm));
            keep(swarm, owner);
        }
        draft_mutations(swarm, particle->best->config, owner, OWN_MUTATIONS);
        draft_mutations(swarm, swt_population_leader(swarm->population), owner, LEADER_MUTATIONS);
    }
}

/* Device flags seldom matter, so each is tried only on a leader, whose followers inherit one that helps. */
static void draft_flags(Swarm *swarm)
{
    SwtHistory *history = swarm->history;
    const SwtChoice *leader = swt_population_leader(swarm->population);
    for (size_t i = 0; i < history->width; i++) {
        if (history->parameters[i].role != SWT_PARAMETER_DEVICE_FLAG)
            continue;
        for (SwtChoice choice = 0; choice < history->parameters[i].value_count; choice++) {
            swt_history_copy(history, blank(swarm), leader);
            blank(swarm)[i] = choice;
            keep(swarm, particle_in_turn(swarm));
        }
    }
}

/* Rates the new drafts, and returns all of them from the best to the worst. */
static size_t *rank_drafts(Swarm *swarm)
{
    swt_surrogate_rate(swarm->surrogate, draft_at(swarm, swarm->rated), swarm->count - swarm->rated,
                       swarm->ratings + swarm->rated);
    for (; swarm->rated < swarm->count; swarm->rated++)
        swarm->ratings[swarm->rated] *= -1;
    return swt_order_by_value(swarm->ratings, swarm->count);
}

static void refine(Swarm *swarm)
{
    g_autofree size_t *order = rank_drafts(swarm);
    for (size_t i = 0; i < MIN(swarm->rated, REFINED); i++)
        draft_mutations(swarm, draft_at(swarm, order[i]), swarm->owners[order[i]], REFINEMENTS);
}

static void draft_moves(Swarm *swarm)
{
    SwtHistory *history = swarm->history;
    size_t proposed = history->entries->len, told = proposed - history->pending->len;
    if (told >= FLAG_DELAY && proposed % FLAG_PERIOD == 0 && swarm->population->archive->len > 0)
        draft_flags(swarm);
    if (swarm->count > 0)
        return;
    draft_favourites(swarm);
    draft_flights(swarm);
    draft_scouts(swarm);
    for (int round = 0; round < ROUNDS; round++)
        refine(swarm);
}

static bool propose(void *state, SwtHistory *history, SwtChoice *config, size_t *owner)
{
    Swarm *swarm = state;
    g_autoptr(SwtConfigMap) drafted = swt_config_map_new(history->width);
    swarm->drafted = drafted;
    swarm->count = swarm->rated = swarm->repairs = 0;
    swt_surrogate_update(swarm->surrogate, swarm->population->archive);
    draft_moves(swarm);
    if (swarm->count == 0)
        return false;
    g_autofree size_t *order = rank_drafts(swarm);
    swt_history_copy(history, config, draft_at(swarm, order[0]));
    *owner = swarm->owners[order[0]];
    swt_population_place(swarm->population, *owner, config);
    return true;
}

const SwtStrategy swt_swarm_strategy = {"swarm", 6, start, stop, propose, learn};

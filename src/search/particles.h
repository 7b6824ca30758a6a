/* The particles of a constrained multi-objective swarm: where they are, their personal bests, and the archive
 * of unbeaten outcomes that leads them. Outcomes are compared as in pareto.h. */
#pragma once

#include "search/history.h"

typedef struct {
    const SwtChoice *position;   /* NULL before its first move */
    double *velocity;            /* in steps along each parameter's sorted values */
    const SwtHistoryEntry *best; /* NULL before its first outcome */
} SwtParticle;

/* A parameter's values by size. */
typedef struct {
    bool ordered; /* false for categories */
    SwtChoice *choices;
    SwtChoice *steps; /* the inverse: by choice, its place in `choices` */
} SwtValueOrder;

typedef struct {
    SwtHistory *history;
    SwtValueOrder *axes;
    SwtParticle *particles;
    size_t size;
    SwtChoice *positions;
    GPtrArray *archive; /* of SwtHistoryEntry; empty while everything has failed */
    size_t turn;
} SwtPopulation;

SwtPopulation *swt_population_new(SwtHistory *history, size_t size);

/* These two take a SwtPopulation, and serve as a strategy's `stop` and `learn`. */
void swt_population_free(void *state);
void swt_population_learn(void *state, const SwtHistoryEntry *entry);

/* The less crowded of two random members of the archive, which must not be empty. */
const SwtChoice *swt_population_leader(SwtPopulation *population);

/* A rule that draws a particle's next position, valid or not, from its position, its best and a leader. */
typedef void SwtMoveRule(SwtPopulation *population, const SwtParticle *particle, SwtChoice *config);

/* The rule of PSO: inertia, and random pulls towards the personal best and the leader. */
SwtMoveRule swt_population_accelerate;

/* Changes one random active parameter, to a value close by or to any other. Never a device flag unless
 * `flags`. */
void swt_population_mutate(SwtPopulation *population, bool flags, SwtChoice *config);

/* Whether the particle has what a move rule needs. */
bool swt_population_can_move(const SwtPopulation *population, const SwtParticle *particle);

/* Puts a particle at `config`; its velocity becomes the step that it took. */
void swt_population_place(SwtPopulation *population, size_t index, const SwtChoice *config);

/* A strategy's `propose` that moves each particle in turn by `rule`, then repairs and mutates the result
 * until it is valid and new. */
bool swt_population_take_turn(SwtPopulation *population, SwtMoveRule *rule, SwtChoice *config, size_t *owner);

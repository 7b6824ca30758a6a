/* The particles of a constrained multi-objective swarm: where they are, their personal bests, and the archive
 * of unbeaten outcomes that leads them. Outcomes are compared as in pareto.h. */
#pragma once

#include "search/history.h"

typedef struct {
    const SwtChoice *position; /* NULL before its first move */
    double *velocity;          /* in steps along each parameter's sorted values */
    const SwtEntry *best;      /* NULL before its first outcome */
} SwtParticle;

/* A parameter's values by size. */
typedef struct {
    bool ordered; /* false for categories */
    SwtChoice *choices;
    SwtChoice *steps; /* the inverse: by choice, its place in `choices` */
} SwtAxis;

typedef struct {
    SwtHistory *history;
    SwtAxis *axes;
    SwtParticle *particles;
    size_t size;
    SwtChoice *positions;
    GPtrArray *archive; /* of SwtEntry; empty while everything has failed */
    size_t turn;
} SwtFlock;

SwtFlock *swt_flock_new(SwtHistory *history, size_t size);

/* These two take a SwtFlock, and serve as a strategy's `stop` and `learn`. */
void swt_flock_free(void *state);
void swt_flock_learn(void *state, const SwtEntry *entry);

/* The less crowded of two random members of the archive, which must not be empty. */
const SwtChoice *swt_flock_leader(SwtFlock *flock);

/* A rule that draws a particle's next position, valid or not, from its position, its best and a leader. */
typedef void SwtMoveRule(SwtFlock *flock, const SwtParticle *particle, SwtChoice *config);

/* The rule of PSO: inertia, and random pulls towards the personal best and the leader. */
SwtMoveRule swt_flock_fly;

/* Changes one random parameter, to a value close by or to any other. Never a device flag unless `flags`. */
void swt_flock_mutate(SwtFlock *flock, bool flags, SwtChoice *config);

/* Whether the particle has what a move rule needs. */
bool swt_flock_airborne(const SwtFlock *flock, const SwtParticle *particle);

/* Puts a particle at `config`; its velocity becomes the step that it took. */
void swt_flock_place(SwtFlock *flock, size_t index, const SwtChoice *config);

/* A strategy's `propose` that moves each particle in turn by `rule`, then repairs and mutates the result
 * until it is valid and new. */
bool swt_flock_take_turn(SwtFlock *flock, SwtMoveRule *rule, SwtChoice *config, size_t *owner);

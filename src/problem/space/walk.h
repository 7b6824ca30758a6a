/* Backtracking: gives parameters their values one level at a time, and checks each rule as early as it can.
 * Each part of a rule is worked out once, at the level of its last parameter. */
#pragma once

#include "problem/space/rules.h"

#include <xxhash.h>

typedef struct SwtWalkStage SwtWalkStage;

typedef struct {
    SwtRules *rules;
    size_t depth;
    guint *order;    /* the parameter at each level */
    bool is_refuted; /* a rule that reads none of them is false */
    int64_t effort;  /* how many more evaluations the walk may make; the caller sets it */

    SwtWalkStage *stages; /* the first comes before any parameter has a value, then one for each level */
    SwtValue *variables;  /* the space's names, then the parts that are worked out */
    SwtBounds *bounds;
    GPtrArray *memory;
} SwtWalk;

/* `order` is copied, and holds every parameter of the rules in `chosen`. */
SwtWalk *swt_walk_new(SwtRules *rules, const GPtrArray *chosen, const GArray *order);
void swt_walk_free(SwtWalk *walk);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwtWalk, swt_walk_free)

static inline const SwtParameter *swt_walk_parameter(const SwtWalk *walk, size_t level)
{
    return &walk->rules->parameters[walk->order[level]];
}

/* Gives a level its value, once those above it have theirs. Returns whether the rules so completed hold. */
bool swt_walk_assign(SwtWalk *walk, size_t level, SwtChoice choice);

/* A hash of all that the levels above `level` leave for the rest to read: equal states have equal futures. */
XXH128_hash_t swt_walk_state(SwtWalk *walk, size_t level);

typedef struct {
    size_t level;
    SwtChoice from; /* lower choices are left out */
    SwtChoice near; /* choices come by their distance from this one... */
    GRand *random;  /* ...or, if this is set, in a random order */
    bool (*visit)(void *data, size_t level, SwtChoice choice); /* returns whether to go on */
    void *data;
} SwtScan;

/* Assigns and visits each value of a level that is not ruled out. Returns false when a visit has stopped it,
 * or the effort is spent. */
bool swt_walk_scan(SwtWalk *walk, const SwtScan *scan);

/* Parameters that rules tie together. Groups are independent, so each is solved alone. */
#pragma once

#include "problem/space/backtracking.h"
#include "problem/space/diagram.h"

typedef struct {
    GPtrArray *rules;
    GArray *parameters; /* guint, rising */
    /* One of these two is set. */
    SwtDiagram *diagram;
    SwtBacktracker *backtracker;
    SwtSpaceCount count; /* with a backtracker, exact only once it has been counted */
} SwtGroup;

/* Divides `chosen` into groups, smallest first, and solves them with about `effort` evaluations in all. */
GPtrArray *swt_groups_new(SwtRules *rules, const GPtrArray *chosen, int64_t effort);

/* One group of all the parameters, which takes over `diagram`. */
GPtrArray *swt_groups_new_listed(SwtDiagram *diagram);

static inline bool swt_group_is_shown_empty(const SwtGroup *group)
{
    return group->count.exact && group->count.valid == 0;
}

/* Improves `count` until the monotonic clock reaches `deadline`. Changes no later draw. */
void swt_group_count(SwtGroup *group, SwtRules *rules, gint64 deadline);

/* A group in which nothing valid is found, or NULL. */
SwtGroup *swt_groups_find_empty(const GPtrArray *groups);

/* Draws the parameters of the groups, none of which is empty. */
void swt_groups_sample(const GPtrArray *groups, GRand *random, SwtChoice *config);

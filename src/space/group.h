/* Parameters that rules tie together. Groups are independent, so each is solved alone. */
#pragma once

#include "space/diagram.h"
#include "space/hunt.h"

typedef struct {
    GPtrArray *rules;
    GArray *parameters; /* guint, rising */
    /* One of these two is set. */
    SwtDiagram *diagram;
    SwtHunt *hunt;
    SwtSpaceCount count; /* with a hunt, exact only once it has been counted */
} SwtGroup;

/* Divides `chosen` into groups, smallest first, and solves them with about `effort` evaluations in all. */
GPtrArray *swt_groups_new(SwtRules *rules, const GPtrArray *chosen, int64_t effort);

/* One group of all the parameters, which takes over `diagram`. */
GPtrArray *swt_groups_new_listed(SwtDiagram *diagram);

SwtFinding swt_group_find(SwtGroup *group);

/* Improves `count` until the monotonic clock reaches `deadline`. Changes no later draw. */
void swt_group_count(SwtGroup *group, SwtRules *rules, gint64 deadline);

/* The conditions of a group in which nothing is found, less those without which it is shown to stay empty. */
GPtrArray *swt_group_culprits(const SwtGroup *group, SwtRules *rules);

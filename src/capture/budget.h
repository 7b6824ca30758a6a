/* Dividing a budget among the launches of an application. */
#pragma once

#include <stddef.h>

typedef struct {
    double share;    /* of the application's kernel time */
    double capacity; /* the most that it can use; may be INFINITY, and is 0 where there is nothing to tune */
} SwtClaim;

/* What the first of the claims gets of `budget`. Claims weigh by the root of their share, since each further
 * measurement gains less, and what one cannot use goes to the others. Too little is of no use, so it gets
 * `least` if the budget and its capacity allow. */
double swt_budget_for_first(const SwtClaim *claims, size_t count, double budget, double least);

/* The nine test functions, as the textbooks write them. */
#pragma once

#include <stddef.h>

typedef struct {
    const char *names; /* the first is the one that is shown; bars separate them */
    double lower, upper;
    size_t least_dimensions;
    double (*value)(const double *x, size_t dimensions);
    void (*gradient)(const double *x, size_t dimensions, double *slope);
} SwtSwarmFunction;

/* In the order of their numbers in functions.cl. A user's function has the next number. The first are folds
 * of a term for each variable. */
enum { SWT_SWARM_FOLD_COUNT = 6, SWT_SWARM_FUNCTION_COUNT = 9 };
extern const SwtSwarmFunction swt_swarm_functions[SWT_SWARM_FUNCTION_COUNT];

/* The function of that name, whatever its letter case and punctuation, or NULL. */
const SwtSwarmFunction *swt_swarm_function_named(const char *name);

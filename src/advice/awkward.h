/* Awkward sizes: odd multiples of 1, 2, 4 and so on, which the large tiles of fast configurations do not fit.
 */
#pragma once

#include "lookup/model.h"
#include "space/space.h"

/* Appends the recipe's variables, in `arena`, for each awkward variant of an input: along each axis, and
 * along all. */
void swt_awkward_bind(const SwtRecipe *recipe, const double *features, SwtArena *arena, GPtrArray *variables);

/* Only what has passed on some input is predicted. A stand-in is worth trying on this input for the sake of
 * awkward ones: it fits one, and promises more than the candidates that do. */
typedef struct {
    const SwtModel *model;
    const double *features;
    const SwtRanking *ranking; /* for those */
    const SwtSpace *space;
    bool (*allows)(void *context, const SwtChoice *config); /* on this input */
    void *context;
} SwtStandInQuery;

/* Up to `count` configurations, the greatest gain first, in an array that frees them. */
GPtrArray *swt_stand_ins_find(const SwtStandInQuery *query, size_t count);

/* Measurements as targets for a Gaussian process. */
#pragma once

#include <stddef.h>

/* Positions by rising value; free it with g_free. Equal values keep their order. */
size_t *swt_order_by_value(const double *values, size_t count);

/* Scores with mean 0 and deviation 1 that rise with the values, which may be INFINITY. Being mostly ranks,
 * they are not upset by a time that is a hundred times the others, or that was measured only roughly. */
void swt_scores(const double *values, size_t count, float *scores);

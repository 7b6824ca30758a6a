/* Statistics of repeated timings. */
#pragma once

#include <stddef.h>

typedef struct {
    double median;
    /* Order statistics that hold the true median with 95% confidence; the range, for fewer than 9 samples. */
    double low, high;
} SwtSpread;

/* Into ascending order; none is NAN. */
void swt_samples_sort(double *samples, size_t count);

/* Sorts `samples`, of which there is at least one. */
SwtSpread swt_samples_spread(double *samples, size_t count);

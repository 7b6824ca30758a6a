#include "base/samples.h"

#include <math.h>
#include <stdlib.h>

static int compare_numbers(const void *left, const void *right)
{
    double first = *(const double *)left, second = *(const double *)right;
    return (first > second) - (first < second);
}

void swt_samples_sort(double *samples, size_t count)
{
    qsort(samples, count, sizeof *samples, compare_numbers);
}

SwtSpread swt_samples_spread(double *samples, size_t count)
{
    swt_samples_sort(samples, count);
    /* The number of samples below the median is binomial; this is its normal approximation. */
    size_t skipped = (size_t)fmax(0, ((double)count - 1.96 * sqrt((double)count) - 1) / 2);
    return (SwtSpread){
        .median = (samples[(count - 1) / 2] + samples[count / 2]) / 2,
        .low = samples[skipped],
        .high = samples[count - 1 - skipped],
    };
}

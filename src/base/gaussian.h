/* A Gaussian process on a few hundred points, with several outputs that share one covariance function. Its
 * user supplies that function, and keeps the points. Uses libc only. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { SWT_GAUSSIAN_MAX_POINTS = 384, SWT_GAUSSIAN_MAX_OUTPUTS = 8 };
enum { SWT_BLOCK = __BIGGEST_ALIGNMENT__ >= 16 ? __BIGGEST_ALIGNMENT__ / sizeof(float) : 4 };

/* A number for each of SWT_BLOCK points, so that every inner loop is a vector operation without a reduction.
 */
typedef float SwtBlock __attribute__((vector_size(SWT_BLOCK * sizeof(float)), aligned(sizeof(float))));
typedef int32_t SwtBlockBits __attribute__((vector_size(sizeof(SwtBlock)), aligned(sizeof(float))));

static inline SwtBlock swt_block_magnitude(SwtBlock block)
{
    return (SwtBlock)((SwtBlockBits)block & INT32_MAX);
}

/* A positive number in the covariance function. Before any data, its logarithm is normal around that of
 * `expected`, with the standard deviation `spread`. */
typedef struct {
    float value, expected, spread, least;
    float last_gradient, step;
    SwtBlock slope; /* of the log likelihood by `value`, in parts */
} SwtUnknown;

SwtUnknown swt_unknown(float expected, float spread, float least);

/* Sets the covariances, without noise, of the block of points from `first` on with each point below `end`. */
typedef void SwtCovariance(void *context, size_t first, size_t end, SwtBlock *covariances);

/* Adds to each unknown's slope the derivatives by it of those covariances, each times its sensitivity. The
 * sensitivities are 0 in lanes past the last point. */
typedef void SwtCovarianceSlopes(void *context, size_t first, size_t end, const SwtBlock *sensitivities);

typedef struct {
    SwtCovariance *covary;
    SwtCovarianceSlopes *add_slopes;
    void *context;
    SwtUnknown *unknowns; /* the last is the variance of the noise */
    size_t unknown_count, output_count;
    float targets[SWT_GAUSSIAN_MAX_OUTPUTS][SWT_GAUSSIAN_MAX_POINTS]; /* about standard normal */

    /* Set by learning. The coefficients are the inverse covariance matrix times the targets, then zeros. */
    size_t count;
    float coefficients[SWT_GAUSSIAN_MAX_OUTPUTS][SWT_GAUSSIAN_MAX_POINTS];
    float
        factor[SWT_GAUSSIAN_MAX_POINTS * (SWT_GAUSSIAN_MAX_POINTS + 1) / 2]; /* Cholesky's, lower, by rows */
} SwtGaussian;

/* Conditions on `count` points. Those from `measured_count` on have no targets: they lower the variance
 * around them, and leave the means alone. */
void swt_gaussian_learn(SwtGaussian *gaussian, size_t measured_count, size_t count);

/* After learning from measured points alone: moves the unknowns one step towards the likeliest. Learn again
 * before anything else. */
void swt_gaussian_climb(SwtGaussian *gaussian);

/* These take a block's covariances with the points that were learnt. The second uses them up, and costs
 * several times the first; `prior` is the block's variance before any data. */
SwtBlock swt_gaussian_mean(const SwtGaussian *gaussian, size_t output, const SwtBlock *covariances);
SwtBlock swt_gaussian_variance(const SwtGaussian *gaussian, SwtBlock prior, SwtBlock *covariances);

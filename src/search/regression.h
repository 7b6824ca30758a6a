/* The search's regression: a Gaussian process on rows of features, with this covariance function:
 *
 *     k(x, y) = signal * (1 + sum of weight[f] * |x[f] - y[f]| / 4)^-4
 *               + 1 + sum of weight[f] * x[f] * y[f] + noise
 *
 * The first sum is over the distance features and the second over the trend features. Differences are
 * not squared, since kernels' times have steps. */
#pragma once

#include "base/gaussian.h"

#include <glib.h>
#include <stdbool.h>

#define SWT_REGRESSION_MAX_POINTS 256

typedef struct {
    bool trend;   /* false: a distance feature */
    float weight; /* the likeliest weight before any data */
    float slope;  /* of a trend feature: its expected effect on the output `sloped_output` */
} SwtPointFeature;

typedef struct {
    const float *points; /* rows of features: the measured points, then those that await their targets */
    size_t measured_count;
    size_t count;
    const float *targets[SWT_GAUSSIAN_MAX_OUTPUTS]; /* by measured point; about standard normal */
    size_t output_count;
    size_t unfitted_count; /* the last so many outputs have no say in the weights */
    size_t sloped_output;
} SwtSamples;

typedef struct {
    float means[SWT_GAUSSIAN_MAX_OUTPUTS];
    float deviation;
} SwtEstimate;

typedef struct SwtRegression SwtRegression;

SwtRegression *swt_regression_new(const SwtPointFeature *features, size_t feature_count);
void swt_regression_free(SwtRegression *regression);

/* Takes `steps` steps from the present weights towards the likeliest ones, then conditions on the samples.
 * Points without targets lower the deviation around them and leave the means alone. */
void swt_regression_fit(SwtRegression *regression, const SwtSamples *samples, int steps);

/* `deviations` costs several times what the means do; without it they are 0. */
void swt_regression_predict(SwtRegression *regression, const float *points, size_t count, bool deviations,
                            SwtEstimate *predictions);

#include "search/regression.h"

#include <math.h>

#define SIGNAL 1.0F
#define NOISE 0.02F
#define LEAST_NOISE 1e-3F
/* The standard deviations of the unknowns' logarithms before any data. */
#define SPREAD 1.0F
#define DISTANCE_SPREAD 1.5F

struct SwtRegression {
    size_t feature_count, distance_count, sloped_output;
    size_t *order; /* the features, those of distance first; all other arrays are in this order */
    float *slopes;
    SwtUnknown *weights, *signal; /* the first of the process's unknowns, by feature, and the next */
    float *points;
    const SwtSamples *samples; /* while fitting */
    SwtBlock *block;           /* by feature: the points that were loaded last */
    SwtGaussian gaussian;
};

/* Loads up to SWT_BLOCK rows into the lanes. Spare lanes repeat the last row. */
static void load_block(const SwtRegression *regression, const float *rows, size_t count)
{
    for (size_t lane = 0; lane < SWT_BLOCK; lane++)
        for (size_t f = 0; f < regression->feature_count; f++)
            regression->block[f][lane] =
                rows[MIN(lane, count - 1) * regression->feature_count + regression->order[f]];
}

/* The fourth root of the correlation of the block with a point. */
static inline SwtBlock closeness(const SwtRegression *regression, const float *point)
{
    SwtBlock sum = {0};
    for (size_t f = 0; f < regression->distance_count; f++)
        sum += regression->weights[f].value * swt_block_magnitude(regression->block[f] - point[f]);
    return 4 / (4 + sum);
}

/* The covariances of the block with the first `count` points. */
static void covary_block(const SwtRegression *regression, size_t count, SwtBlock *covariances)
{
    for (size_t i = 0; i < count; i++) {
        const float *point = regression->points + i * regression->feature_count;
        SwtBlock root = closeness(regression, point);
        SwtBlock sum = regression->signal->value * (root * root) * (root * root) + 1;
        for (size_t f = regression->distance_count; f < regression->feature_count; f++)
            sum += regression->weights[f].value * point[f] * regression->block[f];
        covariances[i] = sum;
    }
}

static void covary(void *context, size_t first, size_t end, SwtBlock *covariances)
{
    const SwtRegression *regression = context;
    load_block(regression, regression->samples->points + first * regression->feature_count, end - first);
    covary_block(regression, end, covariances);
}

static void add_slopes(void *context, size_t first, size_t end, const SwtBlock *sensitivities)
{
    const SwtRegression *regression = context;
    const SwtBlock *block = regression->block;
    SwtUnknown *weights = regression->weights;
    size_t features = regression->feature_count;
    load_block(regression, regression->samples->points + first * features, end - first);
    for (size_t i = 0; i < end; i++) {
        const float *point = regression->points + i * features;
        SwtBlock root = closeness(regression, point);
        SwtBlock by_signal = sensitivities[i] * (root * root) * (root * root);
        SwtBlock by_distance = -regression->signal->value * by_signal * root;
        for (size_t f = 0; f < regression->distance_count; f++)
            weights[f].slope += by_distance * swt_block_magnitude(block[f] - point[f]);
        for (size_t f = regression->distance_count; f < features; f++)
            weights[f].slope += sensitivities[i] * block[f] * point[f];
        regression->signal->slope += by_signal;
    }
}

SwtRegression *swt_regression_new(const SwtPointFeature *features, size_t feature_count)
{
    SwtRegression *regression = g_new0(SwtRegression, 1);
    regression->feature_count = feature_count;
    regression->order = g_new(size_t, feature_count);
    regression->slopes = g_new(float, feature_count);
    regression->weights = g_new(SwtUnknown, feature_count + 2);
    regression->points = g_new(float, (SWT_REGRESSION_MAX_POINTS * feature_count) + 1);
    regression->block = g_new(SwtBlock, feature_count);
    for (size_t f = 0; f < feature_count; f++)
        regression->distance_count += !features[f].trend;
    for (size_t f = 0, distances = 0, trends = regression->distance_count; f < feature_count; f++) {
        size_t place = features[f].trend ? trends++ : distances++;
        regression->order[place] = f;
        regression->slopes[place] = features[f].slope;
        regression->weights[place] =
            swt_unknown(features[f].weight, features[f].trend ? SPREAD : DISTANCE_SPREAD, 0);
    }
    regression->signal = &regression->weights[feature_count];
    regression->signal[0] = swt_unknown(SIGNAL, SPREAD, 0);
    regression->signal[1] = swt_unknown(NOISE, SPREAD, LEAST_NOISE);
    regression->gaussian = (SwtGaussian){covary, add_slopes, regression, regression->weights,
                                         .unknown_count = feature_count + 2};
    return regression;
}

void swt_regression_free(SwtRegression *regression)
{
    g_free(regression->order);
    g_free(regression->slopes);
    g_free(regression->weights);
    g_free(regression->points);
    g_free(regression->block);
    g_free(regression);
}

void swt_regression_fit(SwtRegression *regression, const SwtSamples *samples, int steps)
{
    g_assert(samples->count <= SWT_REGRESSION_MAX_POINTS);
    SwtGaussian *gaussian = &regression->gaussian;
    size_t features = regression->feature_count, measured = samples->measured_count;
    regression->samples = samples;
    regression->sloped_output = samples->sloped_output;
    gaussian->output_count = samples->output_count - samples->unfitted_count;
    for (size_t i = 0; i < samples->count; i++)
        for (size_t f = 0; f < features; f++)
            regression->points[i * features + f] = samples->points[i * features + regression->order[f]];
    for (size_t output = 0; output < samples->output_count; output++)
        memcpy(gaussian->targets[output], samples->targets[output], measured * sizeof(float));
    for (size_t i = 0; samples->sloped_output < samples->output_count && i < measured; i++)
        for (size_t f = regression->distance_count; f < features; f++)
            gaussian->targets[samples->sloped_output][i] -=
                regression->slopes[f] * regression->points[i * features + f];
    for (int step = 0; step < steps; step++) {
        swt_gaussian_learn(gaussian, measured, measured);
        swt_gaussian_climb(gaussian);
    }
    gaussian->output_count = samples->output_count;
    swt_gaussian_learn(gaussian, measured, samples->count);
}

static SwtBlock prior_variance(const SwtRegression *regression)
{
    SwtBlock variance = (SwtBlock){0} + regression->signal->value + 1;
    for (size_t f = regression->distance_count; f < regression->feature_count; f++)
        variance += regression->weights[f].value * regression->block[f] * regression->block[f];
    return variance;
}

void swt_regression_predict(SwtRegression *regression, const float *points, size_t count, bool deviations,
                            SwtEstimate *predictions)
{
    const SwtGaussian *gaussian = &regression->gaussian;
    SwtBlock covariances[SWT_REGRESSION_MAX_POINTS];
    for (size_t first = 0; first < count; first += SWT_BLOCK) {
        size_t used = MIN(SWT_BLOCK, count - first);
        load_block(regression, points + first * regression->feature_count, used);
        covary_block(regression, gaussian->count, covariances);
        for (size_t output = 0; output < gaussian->output_count; output++) {
            SwtBlock mean = swt_gaussian_mean(gaussian, output, covariances);
            if (output == regression->sloped_output)
                for (size_t f = regression->distance_count; f < regression->feature_count; f++)
                    mean += regression->slopes[f] * regression->block[f];
            for (size_t lane = 0; lane < used; lane++)
                predictions[first + lane].means[output] = mean[lane];
        }
        SwtBlock variance = deviations
                                ? swt_gaussian_variance(gaussian, prior_variance(regression), covariances)
                                : (SwtBlock){0};
        for (size_t lane = 0; lane < used; lane++)
            predictions[first + lane].deviation = deviations ? sqrtf(MAX(variance[lane], LEAST_NOISE)) : 0;
    }
}

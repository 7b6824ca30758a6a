/* Puts features on one scale: logarithmic, but linear around 0 for a feature that reaches it. */
#include "model/samples.h"
#include "predict/model.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

enum { SMALL_SHARE = 20, LOGARITHMIC_MARGIN = 64, FEW_FEATURES = 4 };

#define LEAST_DEVIATION 0.02F /* keeps differences of a few percent from deciding who is near */

static float squash(double value, const SwtScale *scale)
{
    return (float)asinh(fmax(-FLT_MAX, fmin(value, FLT_MAX)) / scale->unit);
}

/* `sizes` has room for a column. */
static SwtScale fit_column(const double *column, size_t step, size_t count, double *sizes)
{
    size_t known = 0, size_count = 0;
    for (size_t row = 0; row < count; row++) {
        known += isfinite(column[row * step]);
        if (isfinite(column[row * step]) && column[row * step] != 0)
            sizes[size_count++] = fabs(column[row * step]);
    }
    if (known == 0)
        return (SwtScale){1, 0, INFINITY, -FLT_MAX, FLT_MAX};
    swt_samples_sort(sizes, size_count);
    double unit = size_count ? sizes[size_count / SMALL_SHARE] : 1;
    unit /= size_count == known ? LOGARITHMIC_MARGIN : 1;
    SwtScale scale = {swt_clamp((float)unit, FLT_MIN, FLT_MAX), 0, 0, FLT_MAX, -FLT_MAX};
    double sum = 0, squares = 0;
    for (size_t row = 0; row < count; row++) {
        if (!isfinite(column[row * step]))
            continue;
        float value = squash(column[row * step], &scale);
        sum += value;
        squares += (double)value * value;
        scale.low = fminf(scale.low, value);
        scale.high = fmaxf(scale.high, value);
    }
    scale.mean = (float)(sum / known);
    scale.deviation = fmaxf((float)sqrt(squares / known - (sum / known) * (sum / known)), LEAST_DEVIATION);
    return scale;
}

bool swt_scaling_fit(SwtPredictor *predictor, const double *features)
{
    size_t inputs = predictor->header->input_count, count = predictor->header->feature_count;
    double *sizes = malloc(inputs * sizeof *sizes);
    if (!sizes)
        return false;
    for (size_t feature = 0; feature < count; feature++)
        predictor->scales[feature] = fit_column(features + feature, count, inputs, sizes);
    free(sizes);
    for (size_t input = 0; input < inputs; input++)
        swt_scaling_apply(predictor, features + input * count, predictor->points + input * predictor->depth);
    return true;
}

float swt_scaling_apply(const SwtPredictor *predictor, const double *features, float *point)
{
    float excess = 0;
    memset(point, 0, predictor->depth * sizeof *point);
    for (size_t feature = 0; feature < predictor->header->feature_count; feature++) {
        const SwtScale *scale = &predictor->scales[feature];
        if (!isfinite(features[feature]))
            continue;
        float value = squash(features[feature], scale), seen = swt_clamp(value, scale->low, scale->high);
        excess += (value - seen) * (value - seen);
        point[feature] = (seen - scale->mean) / scale->deviation;
    }
    return sqrtf(excess / fmaxf((float)predictor->header->feature_count / FEW_FEATURES, 1));
}

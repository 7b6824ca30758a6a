/* Puts features on one scale: logarithmic, but linear around 0 for a feature that reaches it. */
#include "base/samples.h"
#include "predict/learning/model.h"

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
static SwtScale fit_column(const double *column, size_t count, double *sizes)
{
    size_t known = 0, size_count = 0;
    for (size_t row = 0; row < count; row++) {
        known += isfinite(column[row]);
        if (isfinite(column[row]) && column[row] != 0)
            sizes[size_count++] = fabs(column[row]);
    }
    if (known == 0)
        return (SwtScale){1, 0, INFINITY, -FLT_MAX, FLT_MAX};
    swt_samples_sort(sizes, size_count);
    double unit = size_count ? sizes[size_count / SMALL_SHARE] : 1;
    unit /= size_count == known ? LOGARITHMIC_MARGIN : 1;
    SwtScale scale = {swt_clamp((float)unit, FLT_MIN, FLT_MAX), 0, 0, FLT_MAX, -FLT_MAX};
    double sum = 0, squares = 0;
    for (size_t row = 0; row < count; row++) {
        if (!isfinite(column[row]))
            continue;
        float value = squash(column[row], &scale);
        sum += value;
        squares += (double)value * value;
        scale.low = fminf(scale.low, value);
        scale.high = fmaxf(scale.high, value);
    }
    scale.mean = (float)(sum / known);
    scale.deviation = fmaxf((float)sqrt(squares / known - (sum / known) * (sum / known)), LEAST_DEVIATION);
    return scale;
}

static double coordinate_of(const SwtPredictorHeader *header, const double *features, size_t coordinate)
{
    if (coordinate < header->feature_count)
        return features[coordinate];
    if (coordinate == header->feature_count) {
        double volume = 1;
        for (size_t axis = 0; axis < header->size_count; axis++)
            volume *= features[axis];
        return volume;
    }
    double extent = features[coordinate - header->feature_count - 1];
    return extent >= 1 && extent < 0x1p63 ? ldexp(1, __builtin_ctzll((uint64_t)extent)) : NAN;
}

bool swt_scaling_fit(SwtPredictor *predictor, const double *features)
{
    const SwtPredictorHeader *header = predictor->header;
    size_t inputs = header->input_count, count = header->feature_count;
    double *column = malloc(2 * inputs * sizeof *column);
    if (!column)
        return false;
    for (size_t coordinate = 0; coordinate < swt_coordinate_count(header); coordinate++) {
        for (size_t input = 0; input < inputs; input++)
            column[input] = coordinate_of(header, features + input * count, coordinate);
        predictor->scales[coordinate] = fit_column(column, inputs, column + inputs);
    }
    free(column);
    for (size_t input = 0; input < inputs; input++)
        swt_scaling_apply(predictor, features + input * count, predictor->points + input * predictor->depth);
    return true;
}

float swt_scaling_apply(const SwtPredictor *predictor, const double *features, float *point)
{
    const SwtPredictorHeader *header = predictor->header;
    float excess = 0;
    memset(point, 0, predictor->depth * sizeof *point);
    for (size_t coordinate = 0; coordinate < swt_coordinate_count(header); coordinate++) {
        const SwtScale *scale = &predictor->scales[coordinate];
        double given = coordinate_of(header, features, coordinate);
        if (!isfinite(given))
            continue;
        float value = squash(given, scale), seen = swt_clamp(value, scale->low, scale->high);
        excess += coordinate < header->feature_count ? (value - seen) * (value - seen) : 0;
        point[swt_coordinate_place(header, coordinate)] = (seen - scale->mean) / scale->deviation;
    }
    return sqrtf(excess / fmaxf((float)header->feature_count / FEW_FEATURES, 1));
}

/* Finds a process's likeliest unknowns, by resilient propagation on their logarithms. Before any data, each
 * logarithm is normal around its usual value. */
#include "predict/process.h"

#include <math.h>

enum { STEPS = 6 };

#define FIRST_STRIDE 0.5F
#define LONGEST_STRIDE 0.8F
#define LEAST_NOISE 5e-3F /* keeps the factor within the precision of floats */

typedef struct {
    float moved, stride, last_slope;
} Climber;

typedef struct {
    float whitened[SWT_MOST_KNOWN][SWT_MOST_KNOWN];  /* the columns of the factor's inverse */
    float by_inputs[SWT_FEW_INPUTS][SWT_FEW_INPUTS]; /* the slope by the distance of two inputs */
    float *slopes;                                   /* by unknown */
} Gradient;

/* `pull` is the slope of the log likelihood by the covariance of the two results. */
static void add_pair(const SwtProcess *process, const SwtKnown *one, const SwtKnown *other, float pull,
                     Gradient *gradient)
{
    const float *variances = process->variances;
    float likeness = swt_process_likeness(process, one->config, other->config);
    float nearness = process->input_likenesses[one->place][other->place],
          is_same = (float)(one->config == other->config);
    float terms[SWT_VARIANCE_COUNT] = {likeness,
                                       likeness * nearness,
                                       is_same,
                                       is_same * nearness,
                                       (float)(one->place == other->place),
                                       (float)(one == other)};
    for (SwtVariance kind = 0; kind < SWT_VARIANCE_COUNT; kind++) {
        gradient->slopes[kind] += pull * terms[kind];
        terms[kind] *= pull * variances[kind];
    }
    for (size_t parameter = 0; parameter < process->parameter_count; parameter++)
        gradient->slopes[SWT_VARIANCE_COUNT + parameter] -=
            (terms[SWT_VARIANCE_SHARED] + terms[SWT_VARIANCE_VARYING]) *
            swt_process_gap(process, one->config, other->config, parameter);
    gradient->by_inputs[one->place][other->place] -=
        terms[SWT_VARIANCE_VARYING] + terms[SWT_VARIANCE_OWN_VARYING];
}

static void add_features(const SwtProcess *process, Gradient *gradient)
{
    const SwtPredictor *predictor = process->predictor;
    float *slopes = gradient->slopes + (process->feature_weights - process->unknowns);
    for (size_t one = 0; one < process->inputs.count; one++)
        for (size_t other = 0; other < one; other++)
            for (size_t feature = 0; feature < predictor->header->feature_count; feature++) {
                const float *column = predictor->points + feature;
                float gap = column[process->inputs.inputs[one] * predictor->depth] -
                            column[process->inputs.inputs[other] * predictor->depth];
                slopes[feature] += gradient->by_inputs[one][other] * gap * gap;
            }
}

static void find_gradient(const SwtProcess *process, Gradient *gradient)
{
    memset(gradient->by_inputs, 0, sizeof gradient->by_inputs);
    memset(gradient->slopes, 0, process->unknown_count * sizeof(float));
    for (size_t one = 0; one < process->count; one++) {
        float *column = memset(gradient->whitened[one], 0, process->count * sizeof(float));
        column[one] = 1;
        swt_process_whiten(process, column, one);
        for (size_t other = 0; other <= one; other++) {
            float inverse = swt_dot(column + one, gradient->whitened[other] + one, process->count - one);
            float pull = process->coefficients[one] * process->coefficients[other] - inverse;
            add_pair(process, &process->known[one], &process->known[other], other == one ? pull / 2 : pull,
                     gradient);
        }
    }
    add_features(process, gradient);
}

static void climb(Climber *climber, float *unknown, float likelihood_slope)
{
    float slope = *unknown * likelihood_slope - climber->moved;
    climber->stride = fminf(
        (climber->stride ?: FIRST_STRIDE) * (slope * climber->last_slope < 0 ? 0.5F : 1.2F), LONGEST_STRIDE);
    float move = swt_clamp(slope, -climber->stride, climber->stride);
    climber->last_slope = slope;
    climber->moved += move;
    *unknown *= expf(move);
}

bool swt_process_fit(SwtProcess *process, SwtFold inputs, SwtScratch *scratch)
{
    Gradient *gradient = swt_scratch_take(scratch, 1, sizeof *gradient);
    Climber *climbers = swt_scratch_take(scratch, process->unknown_count, sizeof *climbers);
    if (scratch->failed || !SWT_TAKE(scratch, gradient->slopes, process->unknown_count))
        return false;
    for (size_t step = 0; step < STEPS; step++) {
        swt_process_learn(process, inputs);
        find_gradient(process, gradient);
        for (size_t index = 0; index < process->unknown_count; index++)
            climb(&climbers[index], &process->unknowns[index], gradient->slopes[index]);
        process->variances[SWT_VARIANCE_NOISE] = fmaxf(process->variances[SWT_VARIANCE_NOISE], LEAST_NOISE);
    }
    return true;
}

/* Unlike a BLAS, this starts no threads that would disturb the timing of a CPU. Nor does it round differently
 * on processors with FMA, which would change a seed's proposals. */
#include "base/gaussian.h"

#include <math.h>
#include <string.h>

_Static_assert(SWT_GAUSSIAN_MAX_POINTS % SWT_BLOCK == 0, "the points are whole blocks");

#define SHORTEST_STEP 0.03F
#define LONGEST_STEP 0.6F

SwtUnknown swt_unknown(float expected, float spread, float least)
{
    return (SwtUnknown){expected, expected, spread, least, .step = LONGEST_STEP / 2};
}

static size_t row_start(size_t row)
{
    return row * (row + 1) / 2;
}

static size_t block_end(const SwtGaussian *gaussian, size_t first)
{
    return first + SWT_BLOCK < gaussian->count ? first + SWT_BLOCK : gaussian->count;
}

static inline SwtBlock dot(const float *numbers, const SwtBlock *lanes, size_t count)
{
    SwtBlock first = {0}, second = {0}, third = {0}, fourth = {0};
    size_t i = 0;
    for (; i + 4 <= count; i += 4) {
        first += numbers[i] * lanes[i];
        second += numbers[i + 1] * lanes[i + 1];
        third += numbers[i + 2] * lanes[i + 2];
        fourth += numbers[i + 3] * lanes[i + 3];
    }
    for (; i < count; i++)
        first += numbers[i] * lanes[i];
    return (first + second) + (third + fourth);
}

/* Forward substitution for the rows from `first` up to `end`. */
static void solve_lower(const SwtGaussian *gaussian, size_t first, size_t end, SwtBlock *vector)
{
    for (size_t i = first; i < end; i++) {
        const float *row = gaussian->factor + row_start(i);
        vector[i] = (vector[i] - dot(row, vector, i)) / row[i];
    }
}

/* Back substitution with the factor's transpose. */
static void solve_upper(const SwtGaussian *gaussian, SwtBlock *vector)
{
    for (size_t i = gaussian->count; i-- > 0;) {
        const float *row = gaussian->factor + row_start(i);
        SwtBlock solved = vector[i] /= row[i];
        for (size_t j = 0; j < i; j++)
            vector[j] -= row[j] * solved;
    }
}

static void factorise(SwtGaussian *gaussian)
{
    SwtBlock vector[SWT_GAUSSIAN_MAX_POINTS];
    float noise = gaussian->unknowns[gaussian->unknown_count - 1].value;
    for (size_t first = 0; first < gaussian->count; first += SWT_BLOCK) {
        size_t end = block_end(gaussian, first);
        gaussian->covary(gaussian->context, first, end, vector);
        solve_lower(gaussian, 0, first, vector);
        for (size_t i = first; i < end; i++) {
            float *row = gaussian->factor + row_start(i);
            double rest = vector[i][i - first];
            for (size_t j = 0; j < i; j++) {
                row[j] = vector[j][i - first];
                rest -= row[j] * row[j];
            }
            row[i] = sqrt(fmax(rest, 0) + noise);
            solve_lower(gaussian, i, i + 1, vector);
        }
    }
}

/* The outputs take the lanes. */
static void find_coefficients(SwtGaussian *gaussian, size_t first_output)
{
    SwtBlock vector[SWT_GAUSSIAN_MAX_POINTS] = {0};
    size_t lanes = gaussian->output_count - first_output;
    lanes = lanes < SWT_BLOCK ? lanes : SWT_BLOCK;
    for (size_t lane = 0; lane < lanes; lane++)
        for (size_t i = 0; i < gaussian->count; i++)
            vector[i][lane] = gaussian->targets[first_output + lane][i];
    solve_lower(gaussian, 0, gaussian->count, vector);
    solve_upper(gaussian, vector);
    for (size_t lane = 0; lane < lanes; lane++)
        for (size_t i = 0; i < SWT_GAUSSIAN_MAX_POINTS; i++)
            gaussian->coefficients[first_output + lane][i] = vector[i][lane];
}

void swt_gaussian_learn(SwtGaussian *gaussian, size_t measured_count, size_t count)
{
    gaussian->count = count;
    factorise(gaussian);
    gaussian->count = measured_count; /* the factor's first rows are the factor of the first points */
    for (size_t output = 0; output < gaussian->output_count; output += SWT_BLOCK)
        find_coefficients(gaussian, output);
    gaussian->count = count;
}

/* The block's columns of the likelihood's derivative by the covariance matrix K: half the sum over the
 * outputs of c c' - K^-1, where c are the coefficients. Spare lanes are 0. */
static void find_sensitivities(const SwtGaussian *gaussian, size_t first, SwtBlock *vector)
{
    size_t count = gaussian->count;
    memset(vector, 0, count * sizeof *vector);
    for (size_t i = first; i < block_end(gaussian, first); i++)
        vector[i][i - first] = -0.5F * gaussian->output_count;
    solve_lower(gaussian, first, count, vector);
    solve_upper(gaussian, vector);
    for (size_t output = 0; output < gaussian->output_count; output++) {
        const float *coefficients = gaussian->coefficients[output];
        SwtBlock own;
        memcpy(&own, coefficients + first, sizeof own);
        for (size_t i = 0; i < count; i++)
            vector[i] += 0.5F * coefficients[i] * own;
    }
}

/* Resilient propagation on the logarithm. Clears the slope. */
static void climb(SwtUnknown *unknown)
{
    float slope = 0, variance = unknown->spread * unknown->spread;
    for (size_t lane = 0; lane < SWT_BLOCK; lane++)
        slope += unknown->slope[lane];
    float gradient = unknown->value * slope - logf(unknown->value / unknown->expected) / variance;
    float step = unknown->step * (gradient * unknown->last_gradient < 0 ? 0.5F : 1.3F);
    unknown->step = step = fminf(fmaxf(step, SHORTEST_STEP), LONGEST_STEP);
    float stride = fminf(fmaxf(gradient * variance, -step), step); /* exact where the data say nothing */
    unknown->value = fmaxf(unknown->value * expf(stride), unknown->least);
    unknown->last_gradient = gradient;
    unknown->slope = (SwtBlock){0};
}

void swt_gaussian_climb(SwtGaussian *gaussian)
{
    SwtBlock sensitivities[SWT_GAUSSIAN_MAX_POINTS];
    for (size_t first = 0; first < gaussian->count; first += SWT_BLOCK) {
        find_sensitivities(gaussian, first, sensitivities);
        gaussian->add_slopes(gaussian->context, first, gaussian->count, sensitivities);
        for (size_t i = first; i < block_end(gaussian, first); i++)
            gaussian->unknowns[gaussian->unknown_count - 1].slope[0] += sensitivities[i][i - first];
    }
    for (size_t index = 0; index < gaussian->unknown_count; index++)
        climb(&gaussian->unknowns[index]);
}

SwtBlock swt_gaussian_mean(const SwtGaussian *gaussian, size_t output, const SwtBlock *covariances)
{
    return dot(gaussian->coefficients[output], covariances, gaussian->count);
}

SwtBlock swt_gaussian_variance(const SwtGaussian *gaussian, SwtBlock prior, SwtBlock *covariances)
{
    solve_lower(gaussian, 0, gaussian->count, covariances);
    for (size_t i = 0; i < gaussian->count; i++)
        prior -= covariances[i] * covariances[i];
    return prior;
}

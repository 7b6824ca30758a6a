/* Finds a process's likeliest unknowns, by resilient propagation on their logarithms. Before any data, each
 * logarithm is normal around its usual value. */
#include "predict/learning/process.h"

#include <math.h>

enum { STEPS = 6, SAMPLE = 192 }; /* more results than that fit no better */

#define FIRST_STRIDE 0.5F
#define LONGEST_STRIDE 0.8F
#define LEAST_NOISE 5e-3F /* keeps the factor within the precision of floats */

typedef struct {
    float moved, stride, last_slope;
} Climber;

typedef struct {
    SwtPanels whitened; /* the inverse of the factor's transpose */
    SwtLanes pulls[SAMPLE], likenesses[SAMPLE];
    SwtLanes *slopes; /* by unknown: the slope of the log likelihood, in parts */
} Gradient;

/* The slope of the log likelihood by the covariances of a panel's results with themselves and earlier ones.
 */
static void find_pulls(const SwtProcess *process, Gradient *gradient, size_t column)
{
    SwtPanels whitened = gradient->whitened;
    SwtLanes *own = memset(swt_panel(whitened, column), 0, whitened.height * sizeof *own);
    for (size_t row = column; row < swt_least(column + SWT_LANES, process->count); row++)
        own[row][row - column] = 1;
    swt_factor_whiten(process->factor, own, column);
    for (size_t start = 0; start <= column; start += SWT_LANES)
        swt_panel_product(gradient->pulls + start, swt_panel(whitened, start), own, column, whitened.height);
    for (size_t row = 0; row < column + SWT_LANES; row++) {
        float coefficient = process->coefficients[row], share = row < column ? 1 : 0.5F;
        SwtLanes others;
        memcpy(others, process->coefficients + column, sizeof others);
        SWT_EACH_LANE(lane)
            gradient->pulls[row][lane] = share * (coefficient * others[lane] - gradient->pulls[row][lane]);
    }
}

/* Adds the pairs of a panel's results with the known ones from `first` to `end`, which are of one input.
 * `by_inputs` gets the slopes by the distances from that. */
SWT_VECTORISED static void add_pairs(const SwtProcess *process, const Gradient *gradient, size_t column,
                                     size_t first, size_t end, float *restrict by_inputs)
{
    const float *variances = process->variances;
    SwtLanes *restrict slopes = gradient->slopes;
    SwtLanes nearnesses, all = {0}, alike = {0}, same = {0};
    uint32_t place = process->places[first];
    for (size_t lane = 0; lane < SWT_LANES; lane++)
        nearnesses[lane] = process->input_likenesses[place][process->places[column + lane]];
    for (size_t row = first; row < end; row++) {
        const float *settings = process->settings + process->configs[row] * process->parameter_count;
        SwtLanes by_distance;
        SWT_EACH_LANE(lane) {
            float pull = gradient->pulls[row][lane], likeness = gradient->likenesses[row][lane];
            bool is_same = process->configs[row] == process->configs[column + lane];
            all[lane] += pull;
            alike[lane] += pull * likeness;
            same[lane] += is_same ? pull : 0;
            by_distance[lane] =
                (is_same ? 0 : -pull) * swt_process_bond(variances, likeness, false, nearnesses[lane]);
        }
        for (size_t parameter = 0; parameter < process->parameter_count; parameter++) {
            SwtLanes parts;
            SWT_EACH_LANE(lane)
                parts[lane] = by_distance[lane] *
                              swt_process_gap(settings[parameter], process->chosen_settings[parameter][lane]);
            SWT_EACH_LANE(lane)
                slopes[SWT_VARIANCE_COUNT + parameter][lane] += parts[lane];
        }
    }
    SWT_EACH_LANE(lane) {
        slopes[SWT_VARIANCE_SHARED][lane] += alike[lane];
        slopes[SWT_VARIANCE_VARYING][lane] += alike[lane] * nearnesses[lane];
        slopes[SWT_VARIANCE_OWN][lane] += same[lane];
        slopes[SWT_VARIANCE_OWN_VARYING][lane] += same[lane] * nearnesses[lane];
        slopes[SWT_VARIANCE_OFFSET][lane] += place == process->places[column + lane] ? all[lane] : 0;
        by_inputs[lane] = -nearnesses[lane] * (variances[SWT_VARIANCE_VARYING] * alike[lane] +
                                               variances[SWT_VARIANCE_OWN_VARYING] * same[lane]);
    }
}

static void add_features(const SwtProcess *process, Gradient *gradient, size_t column, size_t input,
                         const float *by_inputs)
{
    const SwtPredictor *predictor = process->predictor;
    SwtLanes *slopes = gradient->slopes + (process->feature_weights - process->unknowns);
    for (size_t lane = 0; lane < SWT_LANES; lane++)
        for (size_t feature = 0; feature < swt_coordinate_count(predictor->header); feature++) {
            const float *values = predictor->points + swt_coordinate_place(predictor->header, feature);
            float gap =
                values[input * predictor->depth] - values[process->places[column + lane] * predictor->depth];
            slopes[feature][lane] += by_inputs[lane] * gap * gap;
        }
}

static void find_gradient(const SwtProcess *process, Gradient *gradient)
{
    memset(gradient->slopes, 0, process->unknown_count * sizeof *gradient->slopes);
    gradient->whitened.height = process->factor.height;
    for (size_t column = 0; column < process->count; column += SWT_LANES) {
        size_t height = swt_least(column + SWT_LANES, process->count);
        find_pulls(process, gradient, column);
        swt_process_compare(process, process->configs + column, height, gradient->likenesses);
        for (size_t first = 0, end = 0; first < height; first = end) {
            while (end < height && process->places[end] == process->places[first])
                end++;
            SwtLanes by_inputs;
            add_pairs(process, gradient, column, first, end, by_inputs);
            add_features(process, gradient, column, process->places[first], by_inputs);
        }
        for (size_t row = column; row < height; row++)
            gradient->slopes[SWT_VARIANCE_NOISE][0] += gradient->pulls[row][row - column];
    }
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

bool swt_process_fit(SwtProcess *process, SwtScratch *scratch)
{
    Gradient *gradient = swt_scratch_take(scratch, 1, sizeof *gradient);
    Climber *climbers = swt_scratch_take(scratch, process->unknown_count, sizeof *climbers);
    if (scratch->failed || !SWT_TAKE(scratch, gradient->slopes, process->unknown_count) ||
        !SWT_TAKE(scratch, gradient->whitened.cells, (size_t)SAMPLE * SAMPLE / SWT_LANES))
        return false;
    for (size_t step = 0; step < STEPS; step++) {
        swt_process_learn(process, 0, process->predictor->header->input_count, SAMPLE);
        find_gradient(process, gradient);
        for (size_t index = 0; index < process->unknown_count; index++)
            climb(&climbers[index], &process->unknowns[index], swt_lanes_sum(gradient->slopes[index]));
        process->variances[SWT_VARIANCE_NOISE] = fmaxf(process->variances[SWT_VARIANCE_NOISE], LEAST_NOISE);
    }
    return true;
}

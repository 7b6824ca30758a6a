#include "predict/learning/process.h"

#include <math.h>

enum { MOST_OF_AN_INPUT = 128 };

#define PARAMETER_WEIGHT 1.5F /* of all together, before fitting */
#define FEATURE_WEIGHT 0.6F
#define VOLUME_WEIGHT 0.4F
#define EXTENT_WEIGHT 0.04F /* of each, and of its power of two */

/* A winner has been re-measured, and peaks are sharper than the process expects. */
#define WINNER_BONUS 0.05F

static const float USUAL_VARIANCES[SWT_VARIANCE_COUNT] = {1, 0.4F, 0.1F, 0.03F, 0.5F, 0.03F};

static bool varies(const SwtExamples *examples, size_t parameter)
{
    const double *column = examples->settings + parameter;
    double first = NAN;
    for (size_t config = 0; config < examples->config_count; config++) {
        double value = column[config * examples->parameter_count];
        if (value < first || value > first)
            return true;
        first = isnan(first) ? value : first;
    }
    return false;
}

static void scale_settings(const SwtExamples *examples, size_t parameter, float *column, size_t step)
{
    bool is_category = examples->is_category[parameter];
    float low = INFINITY, high = -INFINITY;
    for (size_t config = 0; config < examples->config_count; config++) {
        double value = examples->settings[config * examples->parameter_count + parameter];
        column[config * step] = (float)(is_category ? value : asinh(value));
        low = fminf(low, column[config * step]);
        high = fmaxf(high, column[config * step]);
    }
    for (size_t config = 0; !is_category && high > low && config < examples->config_count; config++)
        column[config * step] = (column[config * step] - low) / (high - low);
}

static float usual_weight(const SwtHeader *header, size_t coordinate)
{
    if (coordinate == header->feature_count)
        return VOLUME_WEIGHT;
    bool is_of_size = coordinate < header->size_count || coordinate > header->feature_count;
    return is_of_size ? EXTENT_WEIGHT : FEATURE_WEIGHT / (float)header->feature_count;
}

SwtProcess *swt_process_new(const SwtEvidence *evidence, const SwtPredictor *predictor, SwtScratch *scratch)
{
    const SwtExamples *examples = evidence->examples;
    size_t parameters = 0, features = swt_coordinate_count(predictor->header);
    for (size_t parameter = 0; parameter < examples->parameter_count; parameter++)
        parameters += varies(examples, parameter);
    size_t most = swt_least(swt_padded(examples->observation_count), SWT_MOST_KNOWN);
    SwtProcess *process = swt_scratch_take(scratch, 1, sizeof *process);
    if (!process || !SWT_TAKE(scratch, process->settings, examples->config_count * parameters) ||
        !SWT_TAKE(scratch, process->chosen_settings, parameters) ||
        !SWT_TAKE(scratch, process->factor.cells, most * most / SWT_LANES) ||
        !SWT_TAKE(scratch, process->unknowns, SWT_VARIANCE_COUNT + parameters + features))
        return NULL;
    process->evidence = evidence;
    process->predictor = predictor;
    process->parameter_count = parameters;
    process->unknown_count = SWT_VARIANCE_COUNT + parameters + features;
    process->variances = memcpy(process->unknowns, USUAL_VARIANCES, sizeof USUAL_VARIANCES);
    process->parameter_weights = process->variances + SWT_VARIANCE_COUNT;
    process->feature_weights = process->parameter_weights + parameters;
    for (size_t parameter = 0, kept = 0; parameter < examples->parameter_count; parameter++)
        if (varies(examples, parameter)) {
            scale_settings(examples, parameter, process->settings + kept, parameters);
            process->parameter_weights[kept++] = PARAMETER_WEIGHT / (float)parameters;
        }
    for (size_t feature = 0; feature < features; feature++)
        process->feature_weights[feature] = usual_weight(predictor->header, feature);
    return process;
}

SWT_VECTORISED static void compare(const SwtProcess *process, const uint32_t *restrict configs, size_t height,
                                   SwtLanes *restrict panel)
{
    for (size_t row = 0; row < height; row++) {
        uint32_t config = process->configs[row];
        const float *settings = process->settings + config * process->parameter_count;
        SwtLanes distances = {0};
        for (size_t parameter = 0; parameter < process->parameter_count; parameter++)
            SWT_EACH_LANE(lane)
                distances[lane] +=
                    process->parameter_weights[parameter] *
                    swt_process_gap(settings[parameter], process->chosen_settings[parameter][lane]);
        SWT_EACH_LANE(lane)
            panel[row][lane] = swt_decay(configs[lane] == config ? 0 : distances[lane]);
    }
}

void swt_process_compare(const SwtProcess *process, const uint32_t *configs, size_t height, SwtLanes *panel)
{
    for (size_t lane = 0; lane < SWT_LANES; lane++)
        for (size_t parameter = 0; parameter < process->parameter_count; parameter++)
            process->chosen_settings[parameter][lane] =
                process->settings[configs[lane] * process->parameter_count + parameter];
    compare(process, configs, height, panel);
}

static size_t success_count(const SwtEvidence *evidence, size_t input)
{
    size_t end = evidence->starts[input + 1];
    while (end > evidence->starts[input] && isinf(evidence->results[end - 1].time))
        end--;
    return end - evidence->starts[input];
}

/* The most results that each input may give, so that those with few leave room for the others. */
static size_t fair_share(const size_t *counts, size_t input_count, size_t most)
{
    for (size_t share = MOST_OF_AN_INPUT;; share--) {
        size_t total = 0;
        for (size_t place = 0; place < input_count; place++)
            total += swt_least(counts[place], share);
        if (total <= most)
            return share;
    }
}

/* A failure says nothing about speed, so it is left out. `scores` is zeroed. */
static void choose_known(SwtProcess *process, size_t most, float *scores)
{
    const SwtEvidence *evidence = process->evidence;
    size_t counts[SWT_FEW_INPUTS];
    process->count = 0;
    process->mean = process->deviation = 0;
    for (size_t place = 0, input = process->first_input; place < process->input_count; place++, input++) {
        counts[place] = success_count(evidence, input);
        process->mean += evidence->means[input] / (float)process->input_count;
        process->deviation += evidence->deviations[input] / (float)process->input_count;
    }
    size_t share = fair_share(counts, process->input_count, most), half = share / 2;
    for (uint32_t place = 0; place < process->input_count; place++)
        for (size_t index = 0, count = counts[place]; index < swt_least(count, share); index++) {
            size_t rank = count > share && index > half
                              ? half + (index - half) * (count - half) / (share - half)
                              : index;
            const SwtObservation *result =
                &evidence->results[evidence->starts[process->first_input + place] + rank];
            float speed = swt_result_speed(evidence, result) + (rank == 0 ? WINNER_BONUS : 0);
            scores[process->count] = (speed - process->mean) / process->deviation;
            process->places[process->count] = place;
            process->configs[process->count++] = result->config;
        }
    for (size_t index = process->count; index < swt_padded(process->count); index++)
        process->places[index] = process->configs[index] = 0;
}

/* A row of padding covaries with nothing but itself. */
SWT_VECTORISED static void fill_covariances(const SwtProcess *process, size_t column,
                                            SwtLanes *restrict panel)
{
    const float *variances = process->variances;
    const uint32_t *configs = process->configs + column, *places = process->places + column;
    size_t height = swt_least(column + SWT_LANES, process->count);
    swt_process_compare(process, configs, height, panel);
    memset(panel + height, 0, (column + SWT_LANES - height) * sizeof *panel);
    SwtLanes nearnesses, offsets;
    for (size_t row = 0; row < height; row++) {
        uint32_t place = process->places[row];
        for (size_t lane = 0; (row == 0 || place != process->places[row - 1]) && lane < SWT_LANES; lane++) {
            nearnesses[lane] = process->input_likenesses[place][places[lane]];
            offsets[lane] = place == places[lane] ? variances[SWT_VARIANCE_OFFSET] : 0;
        }
        SWT_EACH_LANE(lane)
            panel[row][lane] =
                offsets[lane] + swt_process_bond(variances, panel[row][lane],
                                                 configs[lane] == process->configs[row], nearnesses[lane]);
        for (size_t lane = height - column; lane < SWT_LANES; lane++)
            panel[row][lane] = 0;
    }
    for (size_t row = column; row < column + SWT_LANES; row++)
        panel[row][row - column] += row < height ? variances[SWT_VARIANCE_NOISE] : 1;
}

void swt_process_learn(SwtProcess *process, size_t first_input, size_t input_count, size_t most)
{
    const SwtPredictor *predictor = process->predictor;
    process->first_input = first_input;
    process->input_count = input_count;
    for (size_t one = 0; one < input_count; one++)
        for (size_t other = 0; other < input_count; other++)
            process->input_likenesses[one][other] = swt_input_likeness(
                predictor, process->feature_weights,
                predictor->points + (first_input + one) * predictor->depth, first_input + other);
    choose_known(process, most, memset(process->whitened_scores, 0, sizeof process->whitened_scores));
    process->factor.height = swt_padded(process->count);
    for (size_t column = 0; column < process->count; column += SWT_LANES)
        fill_covariances(process, column, swt_panel(process->factor, column));
    swt_factor_decompose(process->factor);
    swt_factor_forward(process->factor, process->whitened_scores);
    swt_factor_backward(process->factor, memcpy(process->coefficients, process->whitened_scores,
                                                sizeof process->coefficients));
}

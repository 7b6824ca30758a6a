#include "predict/learning/process.h"

#include "base/gaussian.h"

#include <math.h>

enum { MOST_OF_AN_INPUT = 128, FIT_STEPS = 7, FIT_RESULTS = 192 }; /* more results than that fit no better */

#define PARAMETER_WEIGHT 1.5F /* of all together, before fitting */
#define FEATURE_WEIGHT 0.6F
#define VOLUME_WEIGHT 0.4F
#define EXTENT_WEIGHT 0.04F /* of each, and of its power of two */

/* A winner has been re-measured, and peaks are sharper than the process expects. */
#define WINNER_BONUS 0.05F

#define NOISE 0.03F
#define LEAST_NOISE 5e-3F /* keeps the factor within the precision of floats */
#define LEAST_DOUBT 1e-3F
#define CAUTION 0.5F /* in standard deviations, taken off each answer */

enum { SHARED, VARYING, OWN, OWN_VARYING, OFFSET, VARIANCE_COUNT };

static const float USUAL_VARIANCES[VARIANCE_COUNT] = {1, 0.4F, 0.1F, 0.03F, 0.5F};

struct SwtSpeedProcess {
    SwtSpeedTable *table;
    SwtPredictor *predictor;
    size_t parameter_count; /* those that vary */
    float *settings; /* by configuration: numbers on a logarithmic scale from 0 to 1; codes as they are */
    SwtUnknown *variances, *parameter_weights, *feature_weights; /* in a row, before the noise */

    /* The results that were learnt, input after input. A place is a position in `inputs`. */
    uint32_t inputs[SWT_FEW_INPUTS], places[SWT_GAUSSIAN_MAX_POINTS], configs[SWT_GAUSSIAN_MAX_POINTS];
    size_t input_count;
    float input_likenesses[SWT_FEW_INPUTS][SWT_FEW_INPUTS]; /* by place */
    float mean, deviation; /* of their speeds; the targets are standardised */

    /* The block of configurations on inputs that is being compared with them. */
    SwtBlockBits block_configs;
    SwtBlock *block_settings;                                         /* by parameter */
    SwtBlock nearnesses[SWT_FEW_INPUTS], same_inputs[SWT_FEW_INPUTS]; /* by place */

    SwtGaussian gaussian;
};

static SwtBlock kept_where(SwtBlockBits mask, SwtBlock values)
{
    return (SwtBlock)(mask & (SwtBlockBits)values);
}

/* Of the block's settings and a result's. NAN is far from all, but a configuration is never far from itself.
 */
static inline SwtBlock gap(const SwtSpeedProcess *process, uint32_t config, size_t parameter)
{
    SwtBlock size = swt_block_magnitude(process->block_settings[parameter] -
                                        process->settings[config * process->parameter_count + parameter]);
    return kept_where(process->block_configs != (int32_t)config, 1 + kept_where(size < 1, size - 1));
}

static inline SwtBlock likeness(const SwtSpeedProcess *process, uint32_t config)
{
    SwtBlock distance = {0};
    for (size_t parameter = 0; parameter < process->parameter_count; parameter++)
        distance += process->parameter_weights[parameter].value * gap(process, config, parameter);
    float lanes[SWT_BLOCK];
    memcpy(lanes, &distance, sizeof lanes);
    for (size_t lane = 0; lane < SWT_BLOCK; lane++)
        lanes[lane] = swt_decay(lanes[lane]);
    memcpy(&distance, lanes, sizeof lanes);
    return distance;
}

static SwtBlock sameness(const SwtSpeedProcess *process, uint32_t config)
{
    return kept_where(process->block_configs == (int32_t)config, (SwtBlock){0} + 1);
}

static void load_configs(SwtSpeedProcess *process, const uint32_t *configs)
{
    memcpy(&process->block_configs, configs, sizeof process->block_configs);
    for (size_t lane = 0; lane < SWT_BLOCK; lane++)
        for (size_t parameter = 0; parameter < process->parameter_count; parameter++)
            process->block_settings[parameter][lane] =
                process->settings[configs[lane] * process->parameter_count + parameter];
}

static void load_input(SwtSpeedProcess *process, size_t lane, size_t own_place)
{
    for (size_t place = 0; place < process->input_count; place++) {
        process->nearnesses[place][lane] = process->input_likenesses[own_place][place];
        process->same_inputs[place][lane] = place == own_place;
    }
}

static void load_results(SwtSpeedProcess *process, size_t first)
{
    load_configs(process, process->configs + first);
    for (size_t lane = 0; lane < SWT_BLOCK; lane++)
        load_input(process, lane, process->places[first + lane]);
}

static void covary_block(const SwtSpeedProcess *process, size_t end, SwtBlock *covariances)
{
    const SwtUnknown *variances = process->variances;
    for (size_t row = 0; row < end; row++) {
        uint32_t config = process->configs[row], place = process->places[row];
        SwtBlock nearness = process->nearnesses[place];
        covariances[row] =
            likeness(process, config) * (variances[SHARED].value + variances[VARYING].value * nearness) +
            sameness(process, config) * (variances[OWN].value + variances[OWN_VARYING].value * nearness) +
            process->same_inputs[place] * variances[OFFSET].value;
    }
}

static void covary(void *process, size_t first, size_t end, SwtBlock *covariances)
{
    load_results(process, first);
    covary_block(process, end, covariances);
}

/* `by_distance` is the slope by the distance between the inputs of the block and the one at `place`. */
static void add_feature_slopes(SwtSpeedProcess *process, size_t first, size_t place, SwtBlock by_distance)
{
    const SwtPredictor *predictor = process->predictor;
    for (size_t feature = 0; feature < swt_coordinate_count(predictor->header); feature++)
        for (size_t lane = 0; lane < SWT_BLOCK; lane++) {
            const float *values = predictor->points + swt_coordinate_place(predictor->header, feature);
            float difference = values[process->inputs[place] * predictor->depth] -
                               values[process->inputs[process->places[first + lane]] * predictor->depth];
            process->feature_weights[feature].slope[lane] += by_distance[lane] * difference * difference;
        }
}

static void add_slopes(void *context, size_t first, size_t end, const SwtBlock *sensitivities)
{
    SwtSpeedProcess *process = context;
    SwtUnknown *variances = process->variances;
    load_results(process, first);
    for (size_t place = 0, row = 0; place < process->input_count; place++) {
        SwtBlock nearness = process->nearnesses[place], alike = {0}, same = {0};
        for (; row < end && process->places[row] == place; row++) {
            uint32_t config = process->configs[row];
            SwtBlock part = sensitivities[row] * likeness(process, config);
            SwtBlock by_distance = -part * (variances[SHARED].value + variances[VARYING].value * nearness);
            for (size_t parameter = 0; parameter < process->parameter_count; parameter++)
                process->parameter_weights[parameter].slope += by_distance * gap(process, config, parameter);
            alike += part;
            same += sensitivities[row] * sameness(process, config);
            variances[OFFSET].slope += sensitivities[row] * process->same_inputs[place];
        }
        variances[SHARED].slope += alike;
        variances[VARYING].slope += alike * nearness;
        variances[OWN].slope += same;
        variances[OWN_VARYING].slope += same * nearness;
        add_feature_slopes(process, first, place,
                           -nearness *
                               (variances[VARYING].value * alike + variances[OWN_VARYING].value * same));
    }
}

static size_t success_count(const SwtSpeedTable *table, size_t input)
{
    size_t end = table->starts[input + 1];
    while (end > table->starts[input] && isinf(table->results[end - 1].time))
        end--;
    return end - table->starts[input];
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

/* Of too many results, each input's fastest and an even sample of the rest stand for all. A failure says
 * nothing about speed, so it is left out. Returns how many were chosen. */
static size_t choose_results(SwtSpeedProcess *process, size_t most)
{
    const SwtSpeedTable *table = process->table;
    size_t counts[SWT_FEW_INPUTS], chosen = 0;
    process->mean = process->deviation = 0;
    for (size_t place = 0; place < process->input_count; place++) {
        counts[place] = success_count(table, process->inputs[place]);
        process->mean += table->means[process->inputs[place]] / (float)process->input_count;
        process->deviation += table->deviations[process->inputs[place]] / (float)process->input_count;
    }
    size_t share = fair_share(counts, process->input_count, most), half = share / 2;
    for (uint32_t place = 0; place < process->input_count; place++)
        for (size_t index = 0, count = counts[place]; index < swt_least(count, share); index++) {
            size_t rank = count > share && index > half
                              ? half + (index - half) * (count - half) / (share - half)
                              : index;
            const SwtObservation *result = &table->results[table->starts[process->inputs[place]] + rank];
            float speed = swt_result_speed(table, result) + (rank == 0 ? WINNER_BONUS : 0);
            process->gaussian.targets[0][chosen] = (speed - process->mean) / process->deviation;
            process->places[chosen] = place;
            process->configs[chosen++] = result->config;
        }
    for (size_t spare = chosen; spare % SWT_BLOCK != 0; spare++)
        process->places[spare] = 0;
    return chosen;
}

/* Forgets all results, and learns up to `most` of up to SWT_FEW_INPUTS inputs. */
static void learn(SwtSpeedProcess *process, const uint32_t *inputs, size_t input_count, size_t most)
{
    const SwtPredictor *predictor = process->predictor;
    memmove(process->inputs, inputs, input_count * sizeof *inputs);
    process->input_count = input_count;
    for (size_t one = 0; one < input_count; one++)
        for (size_t other = 0; other < input_count; other++)
            process->input_likenesses[one][other] =
                one == other
                    ? 1
                    : swt_input_likeness(predictor, predictor->points + inputs[one] * predictor->depth,
                                         inputs[other]);
    size_t count = choose_results(process, most);
    swt_gaussian_learn(&process->gaussian, count, count);
}

static void fit(SwtSpeedProcess *process)
{
    SwtPredictor *predictor = process->predictor;
    for (uint32_t input = 0; input < predictor->header->input_count; input++)
        process->inputs[input] = input;
    for (size_t step = 0; step <= FIT_STEPS; step++) {
        if (step > 0) {
            learn(process, process->inputs, predictor->header->input_count, FIT_RESULTS);
            swt_gaussian_climb(&process->gaussian);
        }
        for (size_t feature = 0; feature < swt_coordinate_count(predictor->header); feature++)
            predictor->feature_weights[feature] = process->feature_weights[feature].value;
    }
}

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

static float usual_weight(const SwtPredictorHeader *header, size_t coordinate)
{
    if (coordinate == header->feature_count)
        return VOLUME_WEIGHT;
    bool is_of_size = coordinate < header->size_count || coordinate > header->feature_count;
    return is_of_size ? EXTENT_WEIGHT : FEATURE_WEIGHT / (float)header->feature_count;
}

SwtSpeedProcess *swt_speed_process_new(SwtSpeedTable *table, SwtPredictor *predictor,
                                       SwtScratchMemory *scratch)
{
    const SwtExamples *examples = table->examples;
    size_t parameters = 0, features = swt_coordinate_count(predictor->header);
    for (size_t parameter = 0; parameter < examples->parameter_count; parameter++)
        parameters += varies(examples, parameter);
    size_t unknowns = VARIANCE_COUNT + parameters + features + 1;
    SwtSpeedProcess *process = swt_scratch_take(scratch, 1, sizeof *process);
    if (!process || !SWT_TAKE(scratch, process->settings, examples->config_count * parameters) ||
        !SWT_TAKE(scratch, process->block_settings, parameters) ||
        !SWT_TAKE(scratch, process->variances, unknowns))
        return NULL;
    process->table = table;
    process->predictor = predictor;
    process->parameter_count = parameters;
    process->parameter_weights = process->variances + VARIANCE_COUNT;
    process->feature_weights = process->parameter_weights + parameters;
    process->gaussian =
        (SwtGaussian){covary, add_slopes, process, process->variances, unknowns, .output_count = 1};
    for (size_t variance = 0; variance < VARIANCE_COUNT; variance++)
        process->variances[variance] = swt_unknown(USUAL_VARIANCES[variance], 1, 0);
    for (size_t parameter = 0, kept = 0; parameter < examples->parameter_count; parameter++)
        if (varies(examples, parameter)) {
            scale_settings(examples, parameter, process->settings + kept, parameters);
            process->parameter_weights[kept++] = swt_unknown(PARAMETER_WEIGHT / (float)parameters, 1, 0);
        }
    for (size_t feature = 0; feature < features; feature++)
        process->feature_weights[feature] = swt_unknown(usual_weight(predictor->header, feature), 1, 0);
    process->variances[unknowns - 1] = swt_unknown(NOISE, 1, LEAST_NOISE);
    if (predictor->header->has_process)
        fit(process);
    return process;
}

/* Before any data, and without the offset. */
static float prior_variance(const SwtSpeedProcess *process)
{
    const SwtUnknown *variances = process->variances;
    return variances[SHARED].value + variances[VARYING].value + variances[OWN].value +
           variances[OWN_VARYING].value;
}

/* Replaces the unmeasured `speeds` of the input at `place`, and their `doubts` unless that is NULL. */
static void estimate_input(SwtSpeedProcess *process, size_t place, float *speeds, float *doubts)
{
    const SwtSpeedTable *table = process->table;
    const SwtGaussian *gaussian = &process->gaussian;
    SwtBlock covariances[SWT_GAUSSIAN_MAX_POINTS];
    SwtBlock prior = (SwtBlock){0} + prior_variance(process) + process->variances[OFFSET].value;
    for (size_t lane = 0; lane < SWT_BLOCK; lane++)
        load_input(process, lane, place);
    for (size_t first = 0; first < table->candidate_count; first += SWT_BLOCK) {
        load_configs(process, table->configs + first);
        covary_block(process, gaussian->count, covariances);
        SwtBlock means = process->mean + process->deviation * swt_gaussian_mean(gaussian, 0, covariances);
        SwtBlock variances = doubts ? swt_gaussian_variance(gaussian, prior, covariances) : prior;
        for (size_t lane = 0; lane < swt_least(SWT_BLOCK, table->candidate_count - first); lane++) {
            size_t cell = process->inputs[place] * table->candidate_count + first + lane;
            if (table->doubts[cell] == 0)
                continue;
            speeds[cell] = swt_clamp(means[lane], 0, 1);
            if (doubts)
                doubts[cell] = swt_clamp(variances[lane] / prior[lane], LEAST_DOUBT, 1);
        }
    }
}

static bool has_unmeasured(const SwtSpeedTable *table, size_t input)
{
    for (size_t candidate = 0; candidate < table->candidate_count; candidate++)
        if (table->doubts[input * table->candidate_count + candidate] > 0)
            return true;
    return false;
}

void swt_speed_process_estimate(SwtSpeedProcess *process)
{
    SwtSpeedTable *table = process->table;
    for (uint32_t input = 0; input < table->examples->input_count; input++)
        if (has_unmeasured(table, input)) {
            learn(process, &input, 1, SWT_GAUSSIAN_MAX_POINTS);
            estimate_input(process, 0, table->speeds, table->doubts);
        }
}

void swt_speed_process_complete(SwtSpeedProcess *process, float *speeds)
{
    for (size_t place = 0; place < process->input_count; place++)
        if (has_unmeasured(process->table, process->inputs[place]))
            estimate_input(process, place, speeds, NULL);
}

/* An answer is linear in the new input's likenesses to the known ones, so a row of effects for each of them
 * holds it all. Only the doubt is not, and is taken for the input that is loaded. */
static void store_block(SwtSpeedProcess *process, size_t first)
{
    SwtPredictor *predictor = process->predictor;
    const SwtGaussian *gaussian = &process->gaussian;
    const SwtUnknown *variances = process->variances;
    SwtBlock covariances[SWT_GAUSSIAN_MAX_POINTS], shared = {0};
    load_configs(process, process->table->configs + first);
    for (size_t place = 0, row = 0; place < process->input_count; place++) {
        SwtBlock alike = {0}, same = {0};
        for (; row < gaussian->count && process->places[row] == place; row++) {
            alike += gaussian->coefficients[0][row] * likeness(process, process->configs[row]);
            same += gaussian->coefficients[0][row] * sameness(process, process->configs[row]);
        }
        shared += variances[SHARED].value * alike + variances[OWN].value * same;
        SwtBlock effects =
            process->deviation * (variances[VARYING].value * alike + variances[OWN_VARYING].value * same);
        memcpy(predictor->effects + process->inputs[place] * predictor->width + first, &effects,
               sizeof effects);
    }
    covary_block(process, gaussian->count, covariances);
    SwtBlock doubts = swt_gaussian_variance(gaussian, (SwtBlock){0} + prior_variance(process), covariances);
    for (size_t lane = 0; lane < SWT_BLOCK; lane++)
        predictor->shared_speeds[first + lane] =
            process->mean + process->deviation * (shared[lane] - CAUTION * sqrtf(fmaxf(doubts[lane], 0)));
}

void swt_speed_process_store(SwtSpeedProcess *process, const SwtFold *fold)
{
    SwtPredictor *predictor = process->predictor;
    learn(process, fold->inputs, fold->count, SWT_GAUSSIAN_MAX_POINTS);
    for (size_t place = 0; place < fold->count; place++) { /* loads a new input of average likeness */
        process->nearnesses[place] = process->same_inputs[place] = (SwtBlock){0};
        for (size_t other = 0; other < fold->count; other++)
            process->nearnesses[place] += process->input_likenesses[place][other] / (float)fold->count;
    }
    memset(predictor->effects, 0, predictor->header->input_count * predictor->width * sizeof(float));
    for (size_t first = 0; first < predictor->header->candidate_count; first += SWT_BLOCK)
        store_block(process, first);
}

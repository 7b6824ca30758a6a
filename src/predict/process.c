#include "predict/process.h"

#include <math.h>

enum { MOST_OF_AN_INPUT = 128 };

#define PARAMETER_WEIGHT 1.5F /* of all together, before fitting */
#define FEATURE_WEIGHT 0.6F
#define WINNER_BONUS                                                                       \
    0.05F /* a winner has been re-measured, and peaks are sharper than the process expects \
           */
#define LEAST_DOUBT 1e-3F
#define CAUTION 0.5F /* in standard deviations, taken off each answer */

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

SwtProcess *swt_process_new(const SwtEvidence *evidence, const SwtPredictor *predictor, SwtScratch *scratch)
{
    const SwtExamples *examples = evidence->examples;
    size_t parameters = 0, features = examples->feature_count;
    for (size_t parameter = 0; parameter < examples->parameter_count; parameter++)
        parameters += varies(examples, parameter);
    SwtProcess *process = swt_scratch_take(scratch, 1, sizeof *process);
    if (!process || !SWT_TAKE(scratch, process->settings, examples->config_count * parameters) ||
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
        process->feature_weights[feature] = FEATURE_WEIGHT / (float)features;
    return process;
}

float swt_process_likeness(const SwtProcess *process, size_t one_config, size_t other_config)
{
    float distance = 0;
    for (size_t parameter = 0; parameter < process->parameter_count; parameter++)
        distance += process->parameter_weights[parameter] *
                    swt_process_gap(process, one_config, other_config, parameter);
    return expf(-distance);
}

static size_t success_count(const SwtEvidence *evidence, size_t input)
{
    size_t end = evidence->starts[input + 1];
    while (end > evidence->starts[input] && isinf(evidence->results[end - 1].time))
        end--;
    return end - evidence->starts[input];
}

/* The most results that each input may give, so that those with few leave room for the others. */
static size_t fair_share(const SwtProcess *process)
{
    size_t counts[SWT_FEW_INPUTS];
    for (size_t place = 0; place < process->inputs.count; place++)
        counts[place] = success_count(process->evidence, process->inputs.inputs[place]);
    for (size_t share = MOST_OF_AN_INPUT;; share--) {
        size_t total = 0;
        for (size_t place = 0; place < process->inputs.count; place++)
            total += swt_least(counts[place], share);
        if (total <= SWT_MOST_KNOWN)
            return share;
    }
}

/* A failure says nothing about speed, so it is left out. */
static void choose_known(SwtProcess *process)
{
    const SwtEvidence *evidence = process->evidence;
    size_t share = fair_share(process), half = share / 2;
    process->count = 0;
    process->mean = process->deviation = 0;
    for (size_t place = 0; place < process->inputs.count; place++) {
        size_t input = process->inputs.inputs[place], count = success_count(evidence, input);
        for (size_t index = 0; index < swt_least(count, share); index++) {
            size_t rank = count > share && index > half
                              ? half + (index - half) * (count - half) / (share - half)
                              : index;
            const SwtObservation *result = &evidence->results[evidence->starts[input] + rank];
            process->known[process->count++] = (SwtKnown){
                place, result->config, swt_result_speed(evidence, result) + (rank == 0 ? WINNER_BONUS : 0)};
        }
        process->mean += evidence->means[input] / (float)process->inputs.count;
        process->deviation += evidence->deviations[input] / (float)process->inputs.count;
    }
    for (SwtKnown *known = process->known; known < process->known + process->count; known++)
        known->score = (known->score - process->mean) / process->deviation;
}

/* The covariance of a configuration with a known result: what all inputs share, and what like ones add. */
typedef struct {
    float shared, varying;
} Bond;

static Bond bond(const SwtProcess *process, size_t config, const SwtKnown *known)
{
    const float *variances = process->variances;
    float likeness = swt_process_likeness(process, config, known->config),
          is_same = (float)(config == known->config);
    return (Bond){variances[SWT_VARIANCE_SHARED] * likeness + variances[SWT_VARIANCE_OWN] * is_same,
                  variances[SWT_VARIANCE_VARYING] * likeness + variances[SWT_VARIANCE_OWN_VARYING] * is_same};
}

/* For the configuration on one of the process's inputs. */
static float covariance(const SwtProcess *process, Bond parts, size_t place, const SwtKnown *known)
{
    return parts.shared + parts.varying * process->input_likenesses[place][known->place] +
           (place == known->place ? process->variances[SWT_VARIANCE_OFFSET] : 0);
}

static void whiten(const SwtProcess *process, float *vector, size_t first, size_t end)
{
    for (size_t index = first; index < end; index++)
        vector[index] =
            (vector[index] - swt_dot(process->factor[index] + first, vector + first, index - first)) /
            process->factor[index][index];
}

void swt_process_whiten(const SwtProcess *process, float *vector, size_t first)
{
    whiten(process, vector, first, process->count);
}

static void factorise(SwtProcess *process)
{
    for (size_t index = 0; index < process->count; index++) {
        const SwtKnown *known = &process->known[index];
        float *row = process->factor[index];
        for (size_t other = 0; other <= index; other++)
            row[other] = covariance(process, bond(process, known->config, &process->known[other]),
                                    known->place, &process->known[other]);
        whiten(process, row, 0, index);
        row[index] =
            sqrtf(fmaxf(row[index] - swt_dot(row, row, index), 0) + process->variances[SWT_VARIANCE_NOISE]);
        process->coefficients[index] = known->score;
    }
    swt_process_whiten(process, process->coefficients, 0);
    for (size_t index = process->count; index-- > 0;) {
        float solved = process->coefficients[index] /= process->factor[index][index];
        for (size_t other = 0; other < index; other++)
            process->coefficients[other] -= process->factor[index][other] * solved;
    }
}

void swt_process_learn(SwtProcess *process, SwtFold inputs)
{
    const SwtPredictor *predictor = process->predictor;
    process->inputs = inputs;
    for (size_t one = 0; one < inputs.count; one++)
        for (size_t other = 0; other < inputs.count; other++)
            process->input_likenesses[one][other] = swt_input_likeness(
                predictor, process->feature_weights,
                predictor->points + inputs.inputs[one] * predictor->depth, inputs.inputs[other]);
    choose_known(process);
    factorise(process);
}

/* The variance that the known results leave of `prior`. Uses up `covariances`. */
static float variance_left(const SwtProcess *process, float prior, float *covariances)
{
    swt_process_whiten(process, covariances, 0);
    return fmaxf(prior - swt_dot(covariances, covariances, process->count), 0);
}

static float speed_variance(const SwtProcess *process)
{
    Bond parts = bond(process, process->known->config, process->known);
    return parts.shared + parts.varying;
}

void swt_process_estimate(SwtProcess *process, SwtEvidence *evidence)
{
    for (uint32_t input = 0; input < evidence->examples->input_count; input++) {
        bool has_learnt = false;
        for (size_t candidate = 0, cell = input * evidence->candidate_count;
             candidate < evidence->candidate_count; candidate++, cell++) {
            if (evidence->doubts[cell] == 0)
                continue;
            if (!has_learnt)
                swt_process_learn(process, (SwtFold){&input, 1, 0});
            has_learnt = true;
            float row[SWT_MOST_KNOWN],
                prior = speed_variance(process) + process->variances[SWT_VARIANCE_OFFSET];
            for (size_t index = 0; index < process->count; index++)
                row[index] =
                    covariance(process, bond(process, evidence->configs[candidate], &process->known[index]),
                               0, &process->known[index]);
            float score = swt_dot(row, process->coefficients, process->count);
            evidence->speeds[cell] = swt_clamp(process->mean + process->deviation * score, 0, 1);
            evidence->doubts[cell] = swt_clamp(variance_left(process, prior, row) / prior, LEAST_DOUBT, 1);
        }
    }
}

void swt_process_complete(const SwtProcess *process, float *speeds)
{
    const SwtEvidence *evidence = process->evidence;
    for (size_t candidate = 0; candidate < evidence->candidate_count; candidate++) {
        float scores[SWT_FEW_INPUTS] = {0};
        for (size_t index = 0; index < process->count; index++) {
            const SwtKnown *known = &process->known[index];
            Bond parts = bond(process, evidence->configs[candidate], known);
            for (size_t place = 0; place < process->inputs.count; place++)
                scores[place] += covariance(process, parts, place, known) * process->coefficients[index];
        }
        for (size_t place = 0; place < process->inputs.count; place++) {
            size_t cell = process->inputs.inputs[place] * evidence->candidate_count + candidate;
            if (evidence->doubts[cell] > 0)
                speeds[cell] = swt_clamp(process->mean + process->deviation * scores[place], 0, 1);
        }
    }
}

/* An answer is linear in the new input's likenesses to the known ones, so a row for each of them holds it
 * all. Only the doubt is not, and is taken for an input of average likeness. */
void swt_process_store(const SwtProcess *process, SwtPredictor *predictor)
{
    size_t width = predictor->width;
    float usual_likenesses[SWT_FEW_INPUTS] = {0};
    for (size_t one = 0; one < process->inputs.count; one++)
        for (size_t other = 0; other < process->inputs.count; other++)
            usual_likenesses[one] += process->input_likenesses[one][other] / (float)process->inputs.count;
    memcpy(predictor->feature_weights, process->feature_weights,
           predictor->header->feature_count * sizeof(float));
    memset(predictor->effects, 0, predictor->header->input_count * width * sizeof(float));
    for (size_t candidate = 0; candidate < predictor->header->candidate_count; candidate++) {
        float row[SWT_MOST_KNOWN], score = 0;
        for (size_t index = 0; index < process->count; index++) {
            const SwtKnown *known = &process->known[index];
            Bond parts = bond(process, predictor->configs[candidate], known);
            score += parts.shared * process->coefficients[index];
            predictor->effects[process->inputs.inputs[known->place] * width + candidate] +=
                process->deviation * parts.varying * process->coefficients[index];
            row[index] = parts.shared + parts.varying * usual_likenesses[known->place];
        }
        score -= CAUTION * sqrtf(variance_left(process, speed_variance(process), row));
        predictor->shared_speeds[candidate] = process->mean + process->deviation * score;
    }
}

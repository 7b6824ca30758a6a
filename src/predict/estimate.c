/* Estimates an input's unmeasured speeds from its measured ones, by a Gaussian process over the parameters.
 */
#include "predict/evidence.h"

#include <math.h>

enum { MOST_KNOWN = 128 };

#define NOISE 0.05F
#define LEAST_DOUBT 1e-3F

typedef struct {
    SwtEvidence *evidence;
    float *settings; /* by configuration: numbers on a logarithmic scale from 0 to 1, and codes as they are */
    float reach;     /* the distance at which likeness falls to 1/e */
    size_t count;
    uint32_t configs[MOST_KNOWN];
    float whitened[MOST_KNOWN];           /* the speeds' differences from their mean */
    float factor[MOST_KNOWN][MOST_KNOWN]; /* Cholesky's, of the likenesses */
} Process;

static void scale_settings(Process *process)
{
    const SwtExamples *examples = process->evidence->examples;
    size_t step = examples->parameter_count, end = examples->config_count * step, varying = 0;
    for (size_t parameter = 0; parameter < step; parameter++) {
        bool is_category = examples->is_category[parameter];
        float low = INFINITY, high = -INFINITY;
        for (size_t cell = parameter; cell < end; cell += step) {
            process->settings[cell] =
                (float)(is_category ? examples->settings[cell] : asinh(examples->settings[cell]));
            low = fminf(low, process->settings[cell]);
            high = fmaxf(high, process->settings[cell]);
        }
        varying += high > low;
        for (size_t cell = parameter; !is_category && high > low && cell < end; cell += step)
            process->settings[cell] = (process->settings[cell] - low) / (high - low);
    }
    process->reach = 0.5F + 0.4F * (float)varying;
}

static float likeness(const Process *process, size_t one, size_t other)
{
    size_t count = process->evidence->examples->parameter_count;
    const float *left = process->settings + one * count, *right = process->settings + other * count;
    float distance = 0;
    for (size_t parameter = 0; parameter < count; parameter++)
        distance += swt_clamp(fabsf(left[parameter] - right[parameter]), 0, 1);
    return expf(-distance / process->reach);
}

static float dot(const float *left, const float *right, size_t count)
{
    float sum = 0;
    for (size_t index = 0; index < count; index++)
        sum += left[index] * right[index];
    return sum;
}

/* Solves the factor for the likenesses of `config` to those known. Returns the share that they explain. */
static float explain(const Process *process, size_t config, float *row)
{
    for (size_t known = 0; known < process->count; known++)
        row[known] =
            (likeness(process, config, process->configs[known]) - dot(row, process->factor[known], known)) /
            process->factor[known][known];
    return dot(row, row, process->count);
}

/* Of many results, the fastest and an even sample of the rest stand for all. */
static const SwtObservation *sample(const SwtEvidence *evidence, size_t input, size_t index)
{
    size_t count = evidence->starts[input + 1] - evidence->starts[input], half = MOST_KNOWN / 2;
    if (count > MOST_KNOWN && index > half)
        index = half + (index - half) * (count - half) / half;
    return &evidence->results[evidence->starts[input] + index];
}

static void summarise(SwtEvidence *evidence, size_t input, size_t count)
{
    float sum = 0, squares = 0;
    for (size_t index = 0; index < count; index++) {
        float speed = swt_result_speed(evidence, sample(evidence, input, index));
        sum += speed;
        squares += speed * speed;
    }
    /* One imagined result of half the speed keeps a lone winner from vouching for everything. */
    float mean = evidence->means[input] = (sum + 0.5F) / ((float)count + 1);
    evidence->deviations[input] = sqrtf(fmaxf((squares + 0.25F) / ((float)count + 1) - mean * mean, 0));
}

static void fit(Process *process, size_t input, size_t count)
{
    const SwtEvidence *evidence = process->evidence;
    for (process->count = 0; process->count < count; process->count++) {
        size_t index = process->count;
        const SwtObservation *result = sample(evidence, input, index);
        float *row = process->factor[index],
              difference = swt_result_speed(evidence, result) - evidence->means[input];
        row[index] = sqrtf(fmaxf(1 + NOISE - explain(process, result->config, row), NOISE));
        process->whitened[index] = (difference - dot(row, process->whitened, index)) / row[index];
        process->configs[index] = result->config;
    }
}

bool swt_evidence_estimate(SwtEvidence *evidence, SwtScratch *scratch)
{
    const SwtExamples *examples = evidence->examples;
    Process *process = swt_scratch_take(scratch, 1, sizeof *process);
    if (!process || !SWT_TAKE(scratch, process->settings, examples->config_count * examples->parameter_count))
        return false;
    process->evidence = evidence;
    scale_settings(process);
    for (size_t input = 0, cell = 0; input < examples->input_count; input++) {
        size_t count = swt_least(evidence->starts[input + 1] - evidence->starts[input], MOST_KNOWN);
        summarise(evidence, input, count);
        process->count = 0;
        for (size_t candidate = 0; candidate < evidence->candidate_count; candidate++, cell++) {
            if (evidence->doubts[cell] == 0)
                continue;
            if (process->count == 0)
                fit(process, input, count);
            float row[MOST_KNOWN] = {0};
            evidence->doubts[cell] =
                swt_clamp(1 - explain(process, evidence->configs[candidate], row), LEAST_DOUBT, 1);
            evidence->speeds[cell] =
                swt_clamp(evidence->means[input] + dot(row, process->whitened, count), 0, 1);
        }
    }
    return true;
}

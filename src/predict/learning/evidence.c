#include "predict/learning/evidence.h"

#include <math.h>
#include <stdlib.h>

#define ORDER(left, right) (((left) > (right)) - ((left) < (right)))

/* How far below its estimate an unmeasured speed is put, in standard deviations: searches try good ones. */
#define CAUTION 0.3F
#define LEAST_VARIANCE 1e-6F
#define MOST_ESTIMATE 0.98F /* below the measured best */

typedef struct {
    uint32_t config;
    size_t best_place; /* on any input; SIZE_MAX when it never succeeded */
    double total_speed;
} Standing;

static int compare_by_config(const void *one, const void *other)
{
    const SwtObservation *left = one, *right = other;
    return ORDER(left->config, right->config) ?: ORDER(left->time, right->time);
}

static int compare_by_time(const void *one, const void *other)
{
    const SwtObservation *left = one, *right = other;
    return ORDER(left->time, right->time) ?: ORDER(left->config, right->config);
}

static int compare_standings(const void *one, const void *other)
{
    const Standing *left = one, *right = other;
    return ORDER(left->best_place, right->best_place) ?: ORDER(right->total_speed, left->total_speed) ?: ORDER(left->config, right->config);
}

static int compare_configs(const void *one, const void *other)
{
    return ORDER(((const Standing *)one)->config, ((const Standing *)other)->config);
}

/* Repeats become their median, or a failure if one failed. `merged` may lie at or before `results`. */
static size_t merge_repeats(SwtObservation *results, size_t count, SwtObservation *merged)
{
    qsort(results, count, sizeof *results, compare_by_config);
    size_t kept = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && results[end].config == results[first].config)
            end++;
        merged[kept++] = results[isinf(results[end - 1].time) ? end - 1 : (first + end - 1) / 2];
    }
    qsort(merged, kept, sizeof *merged, compare_by_time);
    return kept;
}

/* `ends` is zeroed, and has room for one more than the inputs. */
static void sort_results(SwtEvidence *evidence, size_t *ends)
{
    const SwtExamples *examples = evidence->examples;
    for (size_t index = 0; index < examples->observation_count; index++)
        ends[examples->observations[index].input + 1]++;
    for (size_t input = 0; input < examples->input_count; input++)
        ends[input + 1] += ends[input];
    for (size_t index = 0; index < examples->observation_count; index++)
        evidence->results[ends[examples->observations[index].input]++] = examples->observations[index];
    for (size_t input = 0, first = 0; input < examples->input_count; first = ends[input++])
        evidence->starts[input + 1] =
            evidence->starts[input] + merge_repeats(evidence->results + first, ends[input] - first,
                                                    evidence->results + evidence->starts[input]);
}

/* Every input's winner, then every runner-up, and so on. */
static void choose_candidates(SwtEvidence *evidence, Standing *standings)
{
    const SwtExamples *examples = evidence->examples;
    for (uint32_t config = 0; config < examples->config_count; config++)
        standings[config] = (Standing){config, SIZE_MAX, 0};
    for (size_t index = 0; index < evidence->starts[examples->input_count]; index++) {
        const SwtObservation *result = &evidence->results[index];
        if (isinf(result->time) || (examples->is_barred && examples->is_barred[result->config]))
            continue;
        Standing *standing = &standings[result->config];
        size_t place =
            result->config == examples->default_config ? 0 : 1 + index - evidence->starts[result->input];
        standing->best_place = swt_least(standing->best_place, place);
        standing->total_speed += swt_result_speed(evidence, result);
    }
    qsort(standings, examples->config_count, sizeof *standings, compare_standings);
    size_t count = 0;
    while (count < swt_least(examples->config_count, SWT_MOST_CANDIDATES) &&
           standings[count].best_place != SIZE_MAX)
        count++;
    qsort(standings, count, sizeof *standings, compare_configs);
    for (size_t candidate = 0; candidate < count; candidate++)
        evidence->configs[candidate] = standings[candidate].config;
    evidence->candidate_count = count;
}

/* One imagined result of half the speed keeps a lone winner from vouching for everything. */
static void summarise(SwtEvidence *evidence, size_t input)
{
    float sum = 0.5F, squares = 0.25F, count = 1;
    for (size_t index = evidence->starts[input]; index < evidence->starts[input + 1]; index++, count++) {
        float speed = swt_result_speed(evidence, &evidence->results[index]);
        sum += speed;
        squares += speed * speed;
    }
    evidence->means[input] = sum / count;
    evidence->deviations[input] = sqrtf(fmaxf((squares - sum * sum / count) / count, LEAST_VARIANCE));
}

/* `candidates` is zeroed, and has room for each configuration. */
static void enter_results(SwtEvidence *evidence, uint32_t *candidates)
{
    size_t width = evidence->candidate_count;
    for (size_t candidate = 0; candidate < width; candidate++)
        candidates[evidence->configs[candidate]] = candidate + 1;
    for (size_t input = 0; input < evidence->examples->input_count; input++) {
        summarise(evidence, input);
        for (size_t candidate = 0; candidate < width; candidate++)
            evidence->doubts[input * width + candidate] = 1;
        for (size_t index = evidence->starts[input]; index < evidence->starts[input + 1]; index++) {
            uint32_t candidate = candidates[evidence->results[index].config];
            if (candidate-- == 0)
                continue;
            evidence->speeds[input * width + candidate] =
                swt_result_speed(evidence, &evidence->results[index]);
            evidence->doubts[input * width + candidate] = 0;
        }
    }
}

bool swt_evidence_gather(SwtEvidence *evidence, const SwtExamples *examples, SwtScratch *scratch)
{
    size_t inputs = examples->input_count;
    *evidence = (SwtEvidence){.examples = examples};
    SWT_TAKE(scratch, evidence->results, examples->observation_count);
    SWT_TAKE(scratch, evidence->starts, inputs + 1);
    SWT_TAKE(scratch, evidence->speeds, inputs * swt_least(examples->config_count, SWT_MOST_CANDIDATES));
    SWT_TAKE(scratch, evidence->doubts, inputs * swt_least(examples->config_count, SWT_MOST_CANDIDATES));
    SWT_TAKE(scratch, evidence->means, inputs);
    SWT_TAKE(scratch, evidence->deviations, inputs);
    size_t *ends = swt_scratch_take(scratch, inputs + 1, sizeof *ends);
    Standing *standings = swt_scratch_take(scratch, examples->config_count, sizeof *standings);
    uint32_t *candidates = swt_scratch_take(scratch, examples->config_count, sizeof *candidates);
    if (scratch->failed)
        return false;
    sort_results(evidence, ends);
    choose_candidates(evidence, standings);
    enter_results(evidence, candidates);
    return true;
}

void swt_evidence_pool(const SwtEvidence *evidence, const SwtFold *fold, SwtPredictor *predictor)
{
    size_t width = evidence->candidate_count;
    float advantages[SWT_MOST_CANDIDATES] = {0}, weights[SWT_MOST_CANDIDATES] = {0};
    for (const uint32_t *input = fold->inputs; input < fold->inputs + fold->count; input++)
        for (size_t candidate = 0, cell = *input * width; candidate < width; candidate++, cell++) {
            advantages[candidate] += evidence->speeds[cell] - evidence->means[*input];
            weights[candidate] += 1 - evidence->doubts[cell];
        }
    memset(predictor->mean_speeds, 0, predictor->width * sizeof(float));
    for (const uint32_t *input = fold->inputs; input < fold->inputs + fold->count; input++) {
        float *speeds = predictor->speeds + *input * predictor->width;
        for (size_t candidate = 0, cell = *input * width; candidate < width; candidate++, cell++) {
            float doubt = evidence->doubts[cell], own = evidence->speeds[cell];
            float lent = doubt * advantages[candidate] / (weights[candidate] + 1);
            float caution = CAUTION * sqrtf(doubt) * evidence->deviations[*input];
            speeds[candidate] =
                doubt > 0 ? swt_clamp(own + lent - caution, SWT_LEAST_SPEED, MOST_ESTIMATE) : own;
            *swt_unmeasured_word(predictor, *input, candidate) |= (uint32_t)(doubt > 0) << candidate % 32;
        }
        swt_add_scaled(predictor->mean_speeds, speeds, 1 / (float)fold->count, predictor->width);
    }
}

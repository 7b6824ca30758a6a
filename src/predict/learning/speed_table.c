#include "predict/learning/speed_table.h"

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
static void sort_results(SwtSpeedTable *table, size_t *ends)
{
    const SwtExamples *examples = table->examples;
    for (size_t index = 0; index < examples->observation_count; index++)
        ends[examples->observations[index].input + 1]++;
    for (size_t input = 0; input < examples->input_count; input++)
        ends[input + 1] += ends[input];
    for (size_t index = 0; index < examples->observation_count; index++)
        table->results[ends[examples->observations[index].input]++] = examples->observations[index];
    for (size_t input = 0, first = 0; input < examples->input_count; first = ends[input++])
        table->starts[input + 1] =
            table->starts[input] +
            merge_repeats(table->results + first, ends[input] - first, table->results + table->starts[input]);
}

/* Every input's winner, then every runner-up, and so on. */
static void choose_candidates(SwtSpeedTable *table, Standing *standings)
{
    const SwtExamples *examples = table->examples;
    for (uint32_t config = 0; config < examples->config_count; config++)
        standings[config] = (Standing){config, SIZE_MAX, 0};
    for (size_t index = 0; index < table->starts[examples->input_count]; index++) {
        const SwtObservation *result = &table->results[index];
        if (isinf(result->time) || (examples->is_barred && examples->is_barred[result->config]))
            continue;
        Standing *standing = &standings[result->config];
        size_t place =
            result->config == examples->default_config ? 0 : 1 + index - table->starts[result->input];
        standing->best_place = swt_least(standing->best_place, place);
        standing->total_speed += swt_result_speed(table, result);
    }
    qsort(standings, examples->config_count, sizeof *standings, compare_standings);
    size_t count = 0;
    while (count < swt_least(examples->config_count, SWT_MOST_CANDIDATES) &&
           standings[count].best_place != SIZE_MAX)
        count++;
    qsort(standings, count, sizeof *standings, compare_configs);
    for (size_t candidate = 0; candidate < count; candidate++)
        table->configs[candidate] = standings[candidate].config;
    table->candidate_count = count;
}

/* One imagined result of half the speed keeps a lone winner from vouching for everything. */
static void summarise(SwtSpeedTable *table, size_t input)
{
    float sum = 0.5F, squares = 0.25F, count = 1;
    for (size_t index = table->starts[input]; index < table->starts[input + 1]; index++, count++) {
        float speed = swt_result_speed(table, &table->results[index]);
        sum += speed;
        squares += speed * speed;
    }
    table->means[input] = sum / count;
    table->deviations[input] = sqrtf(fmaxf((squares - sum * sum / count) / count, LEAST_VARIANCE));
}

/* `candidates` is zeroed, and has room for each configuration. */
static void enter_results(SwtSpeedTable *table, uint32_t *candidates)
{
    size_t width = table->candidate_count;
    for (size_t candidate = 0; candidate < width; candidate++)
        candidates[table->configs[candidate]] = candidate + 1;
    for (size_t input = 0; input < table->examples->input_count; input++) {
        summarise(table, input);
        for (size_t candidate = 0; candidate < width; candidate++)
            table->doubts[input * width + candidate] = 1;
        for (size_t index = table->starts[input]; index < table->starts[input + 1]; index++) {
            uint32_t candidate = candidates[table->results[index].config];
            if (candidate-- == 0)
                continue;
            table->speeds[input * width + candidate] = swt_result_speed(table, &table->results[index]);
            table->doubts[input * width + candidate] = 0;
        }
    }
}

bool swt_speed_table_gather(SwtSpeedTable *table, const SwtExamples *examples, SwtScratchMemory *scratch)
{
    size_t inputs = examples->input_count;
    *table = (SwtSpeedTable){.examples = examples};
    SWT_TAKE(scratch, table->results, examples->observation_count);
    SWT_TAKE(scratch, table->starts, inputs + 1);
    SWT_TAKE(scratch, table->speeds, inputs * swt_least(examples->config_count, SWT_MOST_CANDIDATES));
    SWT_TAKE(scratch, table->doubts, inputs * swt_least(examples->config_count, SWT_MOST_CANDIDATES));
    SWT_TAKE(scratch, table->means, inputs);
    SWT_TAKE(scratch, table->deviations, inputs);
    size_t *ends = swt_scratch_take(scratch, inputs + 1, sizeof *ends);
    Standing *standings = swt_scratch_take(scratch, examples->config_count, sizeof *standings);
    uint32_t *candidates = swt_scratch_take(scratch, examples->config_count, sizeof *candidates);
    if (scratch->failed)
        return false;
    sort_results(table, ends);
    choose_candidates(table, standings);
    enter_results(table, candidates);
    return true;
}

void swt_speed_table_pool(const SwtSpeedTable *table, const SwtFold *fold, SwtPredictor *predictor)
{
    size_t width = table->candidate_count;
    float advantages[SWT_MOST_CANDIDATES] = {0}, weights[SWT_MOST_CANDIDATES] = {0};
    for (const uint32_t *input = fold->inputs; input < fold->inputs + fold->count; input++)
        for (size_t candidate = 0, cell = *input * width; candidate < width; candidate++, cell++) {
            advantages[candidate] += table->speeds[cell] - table->means[*input];
            weights[candidate] += 1 - table->doubts[cell];
        }
    memset(predictor->mean_speeds, 0, predictor->width * sizeof(float));
    for (const uint32_t *input = fold->inputs; input < fold->inputs + fold->count; input++) {
        float *speeds = predictor->speeds + *input * predictor->width;
        for (size_t candidate = 0, cell = *input * width; candidate < width; candidate++, cell++) {
            float doubt = table->doubts[cell], own = table->speeds[cell];
            float lent = doubt * advantages[candidate] / (weights[candidate] + 1);
            float caution = CAUTION * sqrtf(doubt) * table->deviations[*input];
            speeds[candidate] =
                doubt > 0 ? swt_clamp(own + lent - caution, SWT_LEAST_SPEED, MOST_ESTIMATE) : own;
            *swt_unmeasured_word(predictor, *input, candidate) |= (uint32_t)(doubt > 0) << candidate % 32;
        }
        swt_add_scaled(predictor->mean_speeds, speeds, 1 / (float)fold->count, predictor->width);
    }
}

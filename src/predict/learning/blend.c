#include "predict/learning/blend.h"

#include "base/samples.h"

#include <math.h>

enum { MOST_ROUNDS = 4, NO_FOLD = SWT_MOST_FOLDS };

#define PRIOR_SPREAD 0.02 /* how much evidence it takes to move the calibration's slope from 1 */

typedef struct {
    float weights[SWT_EXPERT_COUNT];
} Blend;

typedef struct {
    float speed, best_of_three, promise;
    bool is_measured;
} Verdict;

static Verdict judge(const SwtValidation *validation, const Blend *blend, size_t input, size_t picks)
{
    const SwtEvidence *evidence = validation->evidence;
    size_t count = evidence->candidate_count;
    float scores[SWT_MOST_CANDIDATES] = {0};
    for (SwtExpert expert = 0; expert < SWT_EXPERT_COUNT; expert++)
        if (blend->weights[expert] > 0)
            swt_add_scaled(scores, swt_validation_answer(validation, input, expert), blend->weights[expert],
                           validation->predictor->width);
    Verdict verdict = {0};
    for (size_t pick = 0; pick < swt_least(picks, count); pick++) {
        size_t best = 0;
        for (size_t candidate = 1; candidate < count; candidate++)
            best = scores[candidate] > scores[best] ? candidate : best;
        if (scores[best] < 0)
            break;
        float speed = validation->truths[input * count + best];
        float nearby = swt_validation_answer(validation, input, SWT_EXPERT_NEAREST_3)[best];
        if (pick == 0)
            verdict = (Verdict){speed, 0, swt_promise(scores[best], nearby),
                                evidence->doubts[input * count + best] == 0};
        verdict.best_of_three = fmaxf(verdict.best_of_three, speed);
        scores[best] = SWT_RULED_OUT;
    }
    return verdict;
}

/* The mean gain of `blend` over the speeds so far, less two standard errors, outside fold `skipped`. */
static double sure_gain(const SwtValidation *validation, const Blend *blend, size_t skipped,
                        const float *speeds)
{
    double sum = 0, squares = 0, count = 0;
    for (size_t input = 0; input < validation->predictor->header->input_count; input++) {
        if (validation->folds[input] == skipped)
            continue;
        double gain = judge(validation, blend, input, 1).speed - speeds[input];
        sum += gain;
        squares += gain * gain;
        count++;
    }
    return count < 3 ? 0 : sum / count - 2 * sqrt(fmax(squares - sum * sum / count, 0) / (count - 1) / count);
}

static Blend shift(Blend blend, SwtExpert expert, float share)
{
    for (SwtExpert other = 0; other < SWT_EXPERT_COUNT; other++)
        blend.weights[other] *= 1 - share;
    blend.weights[expert] += share;
    return blend;
}

/* One that is seldom bad. The more inputs there are, the fewer of each one's results the process holds. */
static Blend first_blend(const SwtHeader *header)
{
    static const Blend rich = {{[SWT_EXPERT_NETWORK] = 0.5F, [SWT_EXPERT_FOREST] = 0.5F}};
    static const Blend nearby = {{[SWT_EXPERT_NEAREST_2] = 0.5F, [SWT_EXPERT_NEAREST_5] = 0.5F}};
    float share =
        header->has_process ? fminf(SWT_INPUTS_FOR_PROCESS_ALONE / (float)header->input_count, 1) : 0;
    return shift(header->is_rich ? rich : nearby, SWT_EXPERT_PROCESS, share);
}

/* Shifts weight to an expert only for a gain that is no accident. */
static Blend choose(const SwtValidation *validation, size_t skipped)
{
    const SwtPredictor *predictor = validation->predictor;
    Blend blend = first_blend(predictor->header);
    double best_gain = predictor->header->fold_count;
    for (size_t round = 0; round < MOST_ROUNDS && best_gain > 0; round++) {
        for (size_t input = 0; input < predictor->header->input_count; input++)
            validation->speeds[input] = judge(validation, &blend, input, 1).speed;
        Blend start = blend;
        best_gain = 0;
        for (SwtExpert expert = 0; expert < SWT_EXPERT_COUNT; expert++)
            for (int quarters = 1; quarters <= 4 && swt_expert_exists(predictor, expert); quarters *= 2) {
                Blend shifted = shift(start, expert, (float)quarters / 4);
                double gain = sure_gain(validation, &shifted, skipped, validation->speeds);
                blend = gain > best_gain ? shifted : blend;
                best_gain = fmax(gain, best_gain);
            }
    }
    return blend;
}

/* Each fold is judged with a blend that the other folds chose, so the choice does not flatter the figures. */
static void judge_blend(const SwtValidation *validation, SwtHeader *header)
{
    double speed = 0, three = 0, measured = 0, promise = 0, squares = 0, products = 0,
           count = header->input_count;
    for (size_t fold = 0; fold < header->fold_count; fold++) {
        Blend blend = choose(validation, fold);
        for (size_t input = 0; input < header->input_count; input++) {
            Verdict verdict =
                validation->folds[input] == fold ? judge(validation, &blend, input, 3) : (Verdict){0};
            speed += verdict.speed;
            three += verdict.best_of_three;
            measured += verdict.is_measured;
            promise += verdict.promise;
            squares += (double)verdict.promise * verdict.promise;
            products += (double)verdict.promise * verdict.speed;
        }
    }
    header->mean_speed = header->quality.blend = (float)(speed / count);
    header->quality.best_of_three = (float)(three / count);
    header->quality.measured_share = (float)(measured / count);
    header->mean_promise = (float)(promise / count);
    double slope = (products - promise * speed / count + PRIOR_SPREAD) /
                   (squares - promise * promise / count + PRIOR_SPREAD);
    header->slope = swt_clamp((float)slope, 0.25F, 2);
    header->trust = (float)((count - 1) / (count - 0.8));
}

static float judge_expert(const SwtValidation *validation, SwtExpert expert)
{
    const SwtHeader *header = validation->predictor->header;
    if (header->fold_count == 0 || !swt_expert_exists(validation->predictor, expert))
        return NAN;
    Blend alone = shift((Blend){0}, expert, 1);
    double sum = 0;
    for (size_t input = 0; input < header->input_count; input++)
        sum += judge(validation, &alone, input, 1).speed;
    return (float)(sum / header->input_count);
}

void swt_blend_choose(SwtValidation *validation)
{
    SwtHeader *header = validation->predictor->header;
    header->quality.blend = header->quality.best_of_three = header->quality.measured_share = NAN;
    header->mean_speed = header->mean_promise = header->slope = 1;
    if (header->fold_count > 0)
        judge_blend(validation, header);
    for (SwtExpert expert = 0; expert < SWT_EXPERT_COUNT; expert++)
        header->quality.experts[expert] = judge_expert(validation, expert);
    memcpy(header->quality.weights, choose(validation, NO_FOLD).weights, sizeof header->quality.weights);
    swt_samples_sort(validation->distances, header->input_count);
    header->usual_distance = (float)fmax(validation->distances[header->input_count * (size_t)9 / 10], 0.05);
}

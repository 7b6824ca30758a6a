#include "predict/learning/validation.h"

#include "base/samples.h"

#include <math.h>

#define PRIOR_SPREAD 0.02 /* how much evidence it takes to move the calibration's slope from 1 */

typedef struct {
    float speed, best_of_three, promise;
    bool is_measured;
} Verdict;

static Verdict judge(const SwtValidation *validation, const float *weights, size_t input, size_t picks)
{
    const SwtSpeedTable *table = validation->table;
    size_t count = table->candidate_count;
    float scores[SWT_MOST_CANDIDATES] = {0};
    for (SwtExpert expert = 0; expert < SWT_EXPERT_COUNT; expert++)
        if (weights[expert] > 0)
            swt_add_scaled(scores, swt_validation_answer(validation, input, expert), weights[expert],
                           validation->predictor->width);
    Verdict verdict = {0};
    for (size_t pick = 0; pick < swt_least(picks, count); pick++) {
        size_t best = 0;
        for (size_t candidate = 1; candidate < count; candidate++)
            best = scores[candidate] > scores[best] ? candidate : best;
        if (scores[best] < 0)
            break;
        float speed = validation->truths[input * count + best];
        float nearby = swt_validation_answer(validation, input, SWT_EXPERT_NEAREST_5)[best];
        if (pick == 0)
            verdict = (Verdict){speed, 0, swt_promise(scores[best], nearby),
                                table->doubts[input * count + best] == 0};
        verdict.best_of_three = fmaxf(verdict.best_of_three, speed);
        scores[best] = SWT_RULED_OUT;
    }
    return verdict;
}

static void judge_blend(const SwtValidation *validation, SwtPredictorHeader *header)
{
    double speed = 0, three = 0, measured = 0, promise = 0, squares = 0, products = 0,
           count = header->input_count;
    for (size_t input = 0; input < header->input_count; input++) {
        Verdict verdict = judge(validation, header->quality.weights, input, 3);
        speed += verdict.speed;
        three += verdict.best_of_three;
        measured += verdict.is_measured;
        promise += verdict.promise;
        squares += (double)verdict.promise * verdict.promise;
        products += (double)verdict.promise * verdict.speed;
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
    const SwtPredictorHeader *header = validation->predictor->header;
    if (header->fold_count == 0 || !swt_expert_exists(validation->predictor, expert))
        return NAN;
    float alone[SWT_EXPERT_COUNT] = {0};
    alone[expert] = 1;
    double sum = 0;
    for (size_t input = 0; input < header->input_count; input++)
        sum += judge(validation, alone, input, 1).speed;
    return (float)(sum / header->input_count);
}

void swt_validation_judge(SwtValidation *validation)
{
    SwtPredictorHeader *header = validation->predictor->header;
    header->quality.blend = header->quality.best_of_three = header->quality.measured_share = NAN;
    header->mean_speed = header->mean_promise = header->slope = 1;
    if (header->fold_count > 0)
        judge_blend(validation, header);
    for (SwtExpert expert = 0; expert < SWT_EXPERT_COUNT; expert++)
        header->quality.experts[expert] = judge_expert(validation, expert);
    swt_samples_sort(validation->distances, header->input_count);
    header->usual_distance = (float)fmax(validation->distances[header->input_count * (size_t)9 / 10], 0.05);
}

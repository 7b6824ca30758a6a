/* Softmax regression on soft labels, which give every fast configuration a share. Trained by AdamW. A fold's
 * model is a row of weights for each feature, and one of biases. */
#include "predict/learning/model.h"

#include <math.h>

enum { BATCH = 32, EPOCHS = 8, LEAST_STEPS = 40, MOST_STEPS = 4000 };

#define TEMPERATURE 0.08F /* the loss of speed that divides a label by e */
#define RATE 0.1F
#define DECAY 0.02F

typedef struct {
    const SwtPredictor *predictor;
    float *weights, *labels, *gradient, *momentum, *energy;
} Trainer;

static void score(const SwtPredictor *predictor, const float *weights, const float *point, float *scores)
{
    size_t features = predictor->header->feature_count, width = predictor->width;
    memcpy(scores, weights + features * width, width * sizeof *scores);
    for (size_t feature = 0; feature < features; feature++)
        swt_add_scaled(scores, weights + feature * width, point[feature], width);
}

static float greatest(const float *values, size_t count)
{
    float most = -INFINITY;
    for (size_t index = 0; index < count; index++)
        most = values[index] > most ? values[index] : most;
    return most;
}

/* Both rows are padded. */
SWT_VECTORISED static void softmax(const float *restrict scores, size_t count, float factor,
                                   float *restrict shares)
{
    float most = greatest(scores, count);
    size_t width = swt_padded(count);
    SwtLanes sums = {0};
    for (size_t start = 0; start < width; start += SWT_LANES)
        SWT_EACH_LANE(lane)
            shares[start + lane] = swt_decay(fabsf(most - scores[start + lane]) * factor);
    memset(shares + count, 0, (width - count) * sizeof *shares);
    for (size_t start = 0; start < width; start += SWT_LANES)
        SWT_EACH_LANE(lane)
            sums[lane] += shares[start + lane];
    float inverse = 1 / swt_lanes_sum(sums);
    for (size_t start = 0; start < width; start += SWT_LANES)
        SWT_EACH_LANE(lane)
            shares[start + lane] *= inverse;
}

void swt_softmax_add(const SwtPredictor *predictor, size_t fold, const float *point, float weight,
                     float *speeds)
{
    float scores[SWT_MOST_CANDIDATES];
    score(predictor, predictor->softmax_weights + fold * swt_softmax_size(predictor), point, scores);
    float most = greatest(scores, predictor->header->candidate_count);
    for (size_t index = 0; index < predictor->header->candidate_count; index++)
        speeds[index] += weight * swt_clamp(1 + TEMPERATURE * (scores[index] - most), 0, 1);
}

/* Clears the gradient. The small terms keep the averages of idle weights from becoming slow subnormals. */
SWT_VECTORISED static void descend(float *restrict weights, float *restrict gradient,
                                   float *restrict momentum, float *restrict energy, size_t count, float rate,
                                   float kept)
{
    for (size_t start = 0; start < count; start += SWT_LANES)
        SWT_EACH_LANE(lane) {
            size_t index = start + lane;
            momentum[index] += 0.1F * (gradient[index] + 1e-20F - momentum[index]);
            energy[index] += 0.01F * (gradient[index] * gradient[index] + 1e-8F - energy[index]);
            weights[index] = kept * weights[index] - rate * momentum[index] / __builtin_sqrtf(energy[index]);
            gradient[index] = 0;
        }
}

static void add_gradient(Trainer *trainer, size_t input)
{
    const SwtPredictor *predictor = trainer->predictor;
    size_t features = predictor->header->feature_count, width = predictor->width;
    const float *point = predictor->points + input * predictor->depth;
    float scores[SWT_MOST_CANDIDATES], errors[SWT_MOST_CANDIDATES];
    score(predictor, trainer->weights, point, scores);
    softmax(scores, predictor->header->candidate_count, 1, errors);
    swt_add_scaled(errors, trainer->labels + input * width, -1, width);
    for (size_t feature = 0; feature <= features; feature++)
        swt_add_scaled(trainer->gradient + feature * width, errors, feature < features ? point[feature] : 1,
                       width);
}

/* It starts as the best fixed answer. */
static void start_biases(Trainer *trainer, const SwtFold *fold)
{
    const SwtPredictor *predictor = trainer->predictor;
    size_t width = predictor->width, count = predictor->header->candidate_count;
    float *biases = trainer->weights + predictor->header->feature_count * width;
    for (size_t row = 0; row < fold->count; row++) {
        float *labels = trainer->labels + fold->inputs[row] * width;
        softmax(predictor->speeds + fold->inputs[row] * width, count, 1 / TEMPERATURE, labels);
        swt_add_scaled(biases, labels, (float)count / (float)fold->count, width);
    }
    for (size_t index = 0; index < count; index++)
        biases[index] = logf(biases[index]);
}

static void run_steps(Trainer *trainer, uint32_t *order, size_t count, uint64_t random)
{
    size_t rows = swt_least(count, BATCH), batches = count / rows;
    size_t steps = swt_least(LEAST_STEPS + EPOCHS * batches, MOST_STEPS);
    /* Adam moves every weight alike, so the scores move with the number of features. */
    float top_rate = RATE / sqrtf(1 + (float)trainer->predictor->header->feature_count / 4);
    for (size_t step = 0; step < steps; step++) {
        if (step % batches == 0)
            swt_shuffle(order, count, &random);
        for (size_t row = 0; row < rows; row++)
            add_gradient(trainer, order[step % batches * rows + row]);
        float progress = ((float)step + 1) / ((float)steps + 1),
              rate = top_rate * fminf(10 * progress, 1 - progress);
        descend(trainer->weights, trainer->gradient, trainer->momentum, trainer->energy,
                swt_softmax_size(trainer->predictor), rate * sqrtf(1 - powf(0.99F, (float)step + 1)),
                1 - rate * DECAY);
    }
}

bool swt_softmax_train(SwtPredictor *predictor, const SwtFold *fold)
{
    SwtScratchMemory scratch = {0};
    size_t size = swt_softmax_size(predictor);
    Trainer trainer = {.predictor = predictor, .weights = predictor->softmax_weights + fold->index * size};
    SWT_TAKE(&scratch, trainer.labels, predictor->header->input_count * predictor->width);
    SWT_TAKE(&scratch, trainer.gradient, size);
    SWT_TAKE(&scratch, trainer.momentum, size);
    SWT_TAKE(&scratch, trainer.energy, size);
    uint32_t *order = swt_scratch_take(&scratch, fold->count, sizeof *order);
    if (!scratch.failed) {
        start_biases(&trainer, fold);
        run_steps(&trainer, memcpy(order, fold->inputs, fold->count * sizeof *order), fold->count,
                  fold->index);
    }
    swt_arena_clear(&scratch.arena);
    return !scratch.failed;
}

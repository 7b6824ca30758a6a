/* Softmax regression on soft labels, which give every fast configuration a share. Trained by AdamW. Beside
 * the features it reads hinges: learnt sums of them, cut off below 0, by which a feature can matter for some
 * inputs only.
 *
 * A fold's model has weights for the candidates: a row for each feature, one of biases, and one for each
 * hinge. Then come those for the hinges: a row for each feature, and one of biases. */
#include "predict/learning/model.h"

#include <math.h>

enum { BATCH = 32, EPOCHS = 8, EPOCHS_WITH_HINGES = 16, LEAST_STEPS = 40, MOST_STEPS = 4000 };

#define TEMPERATURE 0.08F /* the loss of speed that divides a label by e */
#define RATE 0.1F
#define DECAY 0.02F

typedef struct {
    const SwtPredictor *predictor;
    float *weights, *labels, *gradient, *momentum, *energy;
} Trainer;

/* Where the candidates' weights by hinge start, and the hinges' own. */
static size_t by_hinge(const SwtPredictor *predictor, size_t hinge)
{
    return (predictor->header->feature_count + 1 + hinge) * predictor->width;
}

static size_t of_hinges(const SwtPredictor *predictor)
{
    return by_hinge(predictor, swt_hinge_count(predictor->header));
}

static void weigh(const float *weights, const float *point, size_t features, float *sums, size_t width)
{
    memcpy(sums, weights + features * width, width * sizeof *sums);
    for (size_t feature = 0; feature < features; feature++)
        swt_add_scaled(sums, weights + feature * width, point[feature], width);
}

static void add_errors(float *gradient, const float *point, size_t features, const float *errors,
                       size_t width)
{
    for (size_t feature = 0; feature <= features; feature++)
        swt_add_scaled(gradient + feature * width, errors, feature < features ? point[feature] : 1, width);
}

/* Leaves the hinges' sums, before they are cut off. */
static void score(const SwtPredictor *predictor, const float *weights, const float *point, float *hinges,
                  float *scores)
{
    size_t features = predictor->header->feature_count, width = predictor->width;
    weigh(weights, point, features, scores, width);
    weigh(weights + of_hinges(predictor), point, features, hinges, swt_hinge_count(predictor->header));
    for (size_t hinge = 0; hinge < swt_hinge_count(predictor->header); hinge++)
        if (hinges[hinge] > 0)
            swt_add_scaled(scores, weights + by_hinge(predictor, hinge), hinges[hinge], width);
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
    float scores[SWT_MOST_CANDIDATES], hinges[SWT_MOST_HINGES];
    score(predictor, predictor->softmax_weights + fold * swt_softmax_size(predictor), point, hinges, scores);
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
    float scores[SWT_MOST_CANDIDATES], errors[SWT_MOST_CANDIDATES], hinges[SWT_MOST_HINGES];
    score(predictor, trainer->weights, point, hinges, scores);
    softmax(scores, predictor->header->candidate_count, 1, errors);
    swt_add_scaled(errors, trainer->labels + input * width, -1, width);
    add_errors(trainer->gradient, point, features, errors, width);
    float hinge_errors[SWT_MOST_HINGES] = {0};
    for (size_t hinge = 0; hinge < swt_hinge_count(predictor->header); hinge++) {
        if (hinges[hinge] <= 0)
            continue;
        swt_add_scaled(trainer->gradient + by_hinge(predictor, hinge), errors, hinges[hinge], width);
        for (size_t index = 0; index < width; index++)
            hinge_errors[hinge] += errors[index] * trainer->weights[by_hinge(predictor, hinge) + index];
    }
    add_errors(trainer->gradient + of_hinges(predictor), point, features, hinge_errors,
               swt_hinge_count(predictor->header));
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

/* Each starts as a random sum with a variance of 1. */
static void start_hinges(Trainer *trainer, uint64_t random)
{
    const SwtPredictor *predictor = trainer->predictor;
    size_t features = predictor->header->feature_count;
    for (size_t index = 0; index < features * swt_hinge_count(predictor->header); index++)
        trainer->weights[of_hinges(predictor) + index] =
            (swt_draw_fraction(&random) - 0.5F) * sqrtf(12 / (float)features);
}

static void run_steps(Trainer *trainer, uint32_t *order, size_t count, uint64_t random)
{
    size_t rows = swt_least(count, BATCH), batches = count / rows;
    size_t epochs = swt_hinge_count(trainer->predictor->header) > 0 ? EPOCHS_WITH_HINGES : EPOCHS;
    size_t steps = swt_least(LEAST_STEPS + epochs * batches, MOST_STEPS);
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
    if (!scratch.failed && fold->count > 0) {
        start_biases(&trainer, fold);
        start_hinges(&trainer, fold->index);
        run_steps(&trainer, memcpy(order, fold->inputs, fold->count * sizeof *order), fold->count,
                  fold->index);
    }
    swt_arena_clear(&scratch.arena);
    return !scratch.failed;
}

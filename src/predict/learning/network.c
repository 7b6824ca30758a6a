/* Softmax regression on soft labels, which give every fast configuration a share: on the features themselves,
 * or on two hidden layers. Trained by AdamW. A layer is a row of weights for each input, and one of biases.
 */
#include "predict/learning/model.h"

#include <math.h>

enum { HIDDEN = 64, MOST_LAYERS = 3, BATCH = 32, MOST_STEPS = 4000 };

#define TEMPERATURE 0.08F /* the loss of speed that divides a label by e */

typedef struct {
    size_t layer_count, epochs, least_steps;
    float rate, decay;
} Recipe;

static const Recipe RECIPES[SWT_NETWORK_KINDS] = {
    {1, 8, 40, 0.1F, 0.02F}, {1, 8, 40, 0.1F, 0.5F}, {3, 30, 200, 0.004F, 0.1F}};

typedef struct {
    const Recipe *recipe;
    size_t widths[MOST_LAYERS + 1], offsets[MOST_LAYERS + 1];
    float *weights;
} Network;

typedef struct {
    Network network;
    float *values[MOST_LAYERS + 1], *errors[MOST_LAYERS + 1]; /* a batch of each layer */
    float *labels, *gradient, *momentum, *energy, *transposed;
} Trainer;

static Network shape_of(const SwtPredictor *predictor, SwtExpert expert)
{
    Network network = {.recipe = &RECIPES[expert - SWT_EXPERT_SOFTMAX],
                       .widths = {predictor->header->feature_count}};
    for (size_t layer = 0; layer < network.recipe->layer_count; layer++) {
        network.widths[layer + 1] = layer + 1 < network.recipe->layer_count ? HIDDEN : predictor->width;
        network.offsets[layer + 1] =
            network.offsets[layer] + (network.widths[layer] + 1) * network.widths[layer + 1];
    }
    return network;
}

size_t swt_network_size(const SwtPredictor *predictor, SwtExpert expert)
{
    Network network = shape_of(predictor, expert);
    return network.offsets[network.recipe->layer_count];
}

static Network network_of(const SwtPredictor *predictor, SwtExpert expert, size_t fold)
{
    Network network = shape_of(predictor, expert);
    network.weights =
        predictor->networks[expert - SWT_EXPERT_SOFTMAX] + fold * swt_network_size(predictor, expert);
    return network;
}

static void pass_forward(const Network *network, size_t layer, const float *inputs, size_t rows,
                         float *outputs)
{
    size_t depth = network->widths[layer], width = network->widths[layer + 1];
    const float *weights = network->weights + network->offsets[layer];
    for (size_t row = 0; row < rows; row++)
        memcpy(outputs + row * width, weights + depth * width, width * sizeof *outputs);
    swt_add_product(outputs, &(SwtMatrix){inputs, rows, depth, depth, 1}, weights, width);
    for (size_t start = 0; layer + 1 < network->recipe->layer_count && start < rows * width;
         start += SWT_LANES)
        SWT_EACH_LANE(lane)
            outputs[start + lane] = outputs[start + lane] > 0 ? outputs[start + lane] : 0;
}

static inline float greatest(const float *values, size_t count)
{
    SwtLanes mosts;
    SWT_EACH_LANE(lane)
        mosts[lane] = -INFINITY;
    for (; count >= SWT_LANES; count -= SWT_LANES, values += SWT_LANES)
        SWT_EACH_LANE(lane)
            mosts[lane] = values[lane] > mosts[lane] ? values[lane] : mosts[lane];
    float most = -INFINITY;
    for (size_t index = 0; index < SWT_LANES + count; index++) {
        float value = index < SWT_LANES ? mosts[index] : values[index - SWT_LANES];
        most = value > most ? value : most;
    }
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

void swt_network_add(const SwtPredictor *predictor, SwtExpert expert, size_t fold, const float *point,
                     float weight, float *speeds)
{
    Network network = network_of(predictor, expert, fold);
    float layers[2][SWT_MOST_CANDIDATES];
    for (size_t layer = 0; layer < network.recipe->layer_count; point = layers[layer++ % 2])
        pass_forward(&network, layer, point, 1, layers[layer % 2]);
    size_t count = predictor->header->candidate_count;
    float most = greatest(point, count);
    for (size_t index = 0; index < count; index++)
        speeds[index] += weight * swt_clamp(1 + TEMPERATURE * (point[index] - most), 0, 1);
}

static void pass_backward(Trainer *trainer, size_t layer, size_t rows)
{
    const Network *network = &trainer->network;
    size_t depth = network->widths[layer], width = network->widths[layer + 1];
    const float *errors = trainer->errors[layer + 1], *weights = network->weights + network->offsets[layer];
    float *gradient = trainer->gradient + network->offsets[layer];
    swt_add_product(gradient, &(SwtMatrix){trainer->values[layer], depth, rows, 1, depth}, errors, width);
    for (size_t row = 0; row < rows; row++)
        swt_add_scaled(gradient + depth * width, errors + row * width, 1, width);
    if (layer == 0)
        return;
    for (size_t column = 0; column < width; column++)
        for (size_t row = 0; row < depth; row++)
            trainer->transposed[column * depth + row] = weights[row * width + column];
    float *earlier = memset(trainer->errors[layer], 0, rows * depth * sizeof *earlier);
    swt_add_product(earlier, &(SwtMatrix){errors, rows, width, width, 1}, trainer->transposed, depth);
    for (size_t index = 0; index < rows * depth; index++)
        earlier[index] *= (float)(trainer->values[layer][index] > 0);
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

static void find_gradient(Trainer *trainer, const SwtPredictor *predictor, const uint32_t *inputs,
                          size_t rows)
{
    const Network *network = &trainer->network;
    size_t layers = network->recipe->layer_count, depth = network->widths[0], width = predictor->width;
    for (size_t row = 0; row < rows; row++)
        memcpy(trainer->values[0] + row * depth, predictor->points + inputs[row] * predictor->depth,
               depth * sizeof(float));
    for (size_t layer = 0; layer < layers; layer++)
        pass_forward(network, layer, trainer->values[layer], rows, trainer->values[layer + 1]);
    for (size_t row = 0; row < rows; row++) {
        float *errors = trainer->errors[layers] + row * width;
        softmax(trainer->values[layers] + row * width, predictor->header->candidate_count, 1, errors);
        swt_add_scaled(errors, trainer->labels + inputs[row] * width, -1, width);
    }
    for (size_t layer = layers; layer-- > 0;)
        pass_backward(trainer, layer, rows);
}

/* Hidden layers start at random, and the last one as the best fixed answer. */
static void start_weights(Trainer *trainer, const SwtPredictor *predictor, const SwtFold *fold,
                          uint64_t *random)
{
    const Network *network = &trainer->network;
    size_t layers = network->recipe->layer_count, width = predictor->width,
           count = predictor->header->candidate_count;
    for (size_t layer = 0; layer + 1 < layers; layer++)
        for (size_t index = 0; index < network->widths[layer] * HIDDEN; index++)
            network->weights[network->offsets[layer] + index] =
                (2 * swt_draw_fraction(random) - 1) * sqrtf(3.0F / (float)network->widths[layer]);
    float *biases = network->weights + network->offsets[layers] - width;
    for (size_t row = 0; row < fold->count; row++) {
        float *labels = trainer->labels + fold->inputs[row] * width;
        softmax(predictor->speeds + fold->inputs[row] * width, count, 1 / TEMPERATURE, labels);
        swt_add_scaled(biases, labels, (float)count / (float)fold->count, width);
    }
    for (size_t index = 0; index < count; index++)
        biases[index] = logf(biases[index]);
}

static void run_steps(Trainer *trainer, const SwtPredictor *predictor, uint32_t *order, size_t count,
                      uint64_t *random)
{
    const Network *network = &trainer->network;
    const Recipe *recipe = network->recipe;
    size_t rows = swt_least(count, BATCH), batches = count / rows,
           size = network->offsets[recipe->layer_count];
    size_t steps = swt_least(recipe->least_steps + recipe->epochs * batches, MOST_STEPS);
    /* Adam moves every weight alike, so a linear model's scores move with the number of its features. */
    float top_rate = recipe->rate / (recipe->layer_count == 1 ? sqrtf(1 + (float)network->widths[0] / 4) : 1);
    for (size_t step = 0; step < steps; step++) {
        if (step % batches == 0)
            swt_shuffle(order, count, random);
        find_gradient(trainer, predictor, order + step % batches * rows, rows);
        float progress = ((float)step + 1) / ((float)steps + 1),
              rate = top_rate * fminf(10 * progress, 1 - progress);
        descend(network->weights, trainer->gradient, trainer->momentum, trainer->energy, size,
                rate * sqrtf(1 - powf(0.99F, (float)step + 1)), 1 - rate * recipe->decay);
    }
}

bool swt_network_train(SwtPredictor *predictor, SwtExpert expert, const SwtFold *fold)
{
    SwtScratch scratch = {0};
    Trainer trainer = {.network = network_of(predictor, expert, fold->index)};
    size_t size = swt_network_size(predictor, expert);
    for (size_t layer = 0; layer <= MOST_LAYERS; layer++) {
        SWT_TAKE(&scratch, trainer.values[layer], BATCH * trainer.network.widths[layer]);
        SWT_TAKE(&scratch, trainer.errors[layer], BATCH * trainer.network.widths[layer]);
    }
    SWT_TAKE(&scratch, trainer.labels, predictor->header->input_count * predictor->width);
    SWT_TAKE(&scratch, trainer.gradient, size);
    SWT_TAKE(&scratch, trainer.momentum, size);
    SWT_TAKE(&scratch, trainer.energy, size);
    SWT_TAKE(&scratch, trainer.transposed, HIDDEN * (HIDDEN + predictor->width));
    uint32_t *order = swt_scratch_take(&scratch, fold->count, sizeof *order);
    if (!scratch.failed) {
        uint64_t random = fold->index;
        memcpy(order, fold->inputs, fold->count * sizeof *order);
        start_weights(&trainer, predictor, fold, &random);
        run_steps(&trainer, predictor, order, fold->count, &random);
    }
    swt_arena_clear(&scratch.arena);
    return !scratch.failed;
}

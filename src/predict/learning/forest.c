/* Extremely randomised trees that group inputs with like rows of speeds. Each tree judges its splits on its
 * own random projection of those rows, which keeps distances and makes a split cost one vector sum an input.
 * Most splits are on the difference of two features, which on their logarithmic scales is like a ratio.
 */
#include "predict/learning/model.h"

#include <math.h>

enum { LEAST_LEAF = 2, LEAST_TRIES = 8, MOST_TRIES = 64 };

#define PAIRED_SHARE 0.7F

typedef struct {
    const SwtPredictor *predictor;
    float *columns;   /* by feature and input */
    float *projected; /* by input: SWT_LANES numbers */
    float *signs;
    float *values; /* what a split compares, for the inputs of one node */
    uint64_t random;
} Grower;

typedef struct {
    uint16_t feature, other;
    float threshold, gain;
} Split;

static uint16_t draw_feature(Grower *grower)
{
    return (uint16_t)(swt_draw(&grower->random) % grower->predictor->header->feature_count);
}

static float *find_values(const Grower *grower, Split split, const uint32_t *inputs, size_t count)
{
    size_t height = grower->predictor->header->input_count;
    const float *column = grower->columns + split.feature * height,
                *other = grower->columns + split.other * height;
    for (size_t index = 0; index < count; index++)
        grower->values[index] = column[inputs[index]] - (other == column ? 0 : other[inputs[index]]);
    return grower->values;
}

/* The gain is the fall in the sum of squares, but for a constant. */
SWT_VECTORISED static Split try_split(Grower *grower, const uint32_t *inputs, size_t count,
                                      const float *total)
{
    Split split = {.feature = draw_feature(grower), .gain = -1};
    split.other = swt_draw_fraction(&grower->random) < PAIRED_SHARE ? draw_feature(grower) : split.feature;
    const float *values = find_values(grower, split, inputs, count);
    float low = INFINITY, high = -INFINITY;
    for (size_t index = 0; index < count; index++) {
        low = low < values[index] ? low : values[index];
        high = high > values[index] ? high : values[index];
    }
    split.threshold = low + (high - low) * swt_draw_fraction(&grower->random);
    SwtOctet first = {0}, second = {0};
    size_t left = 0;
    for (size_t index = 0; index < count; index++) {
        const SwtOctet *row = (const SwtOctet *)(grower->projected + (size_t)inputs[index] * SWT_LANES);
        int is_left = values[index] <= split.threshold;
        left += is_left;
        first += (float)is_left * row[0];
        second += (float)is_left * row[1];
    }
    if (left < LEAST_LEAF || count - left < LEAST_LEAF)
        return split;
    SwtOctet third = ((const SwtOctet *)total)[0] - first, fourth = ((const SwtOctet *)total)[1] - second;
    SwtOctet gains = (first * first + second * second) / (float)left +
                     (third * third + fourth * fourth) / (float)(count - left);
    split.gain = 0;
    for (size_t lane = 0; lane < 8; lane++)
        split.gain += gains[lane];
    return split;
}

static Split choose_split(Grower *grower, const uint32_t *inputs, size_t count)
{
    size_t features = grower->predictor->header->feature_count;
    Split best = {.gain = -1};
    if (count < 2 * (size_t)LEAST_LEAF || features == 0)
        return best;
    float total[SWT_LANES] = {0};
    for (size_t index = 0; index < count; index++)
        swt_add_scaled(total, grower->projected + (size_t)inputs[index] * SWT_LANES, 1, SWT_LANES);
    for (size_t tries = swt_least(LEAST_TRIES + features / 4, MOST_TRIES); tries > 0; tries--) {
        Split split = try_split(grower, inputs, count, total);
        best = split.gain > best.gain ? split : best;
    }
    return best;
}

/* Returns how many inputs go left, and moves them to the front. */
static uint32_t partition(const Grower *grower, Split split, uint32_t *inputs, size_t count)
{
    const float *values = find_values(grower, split, inputs, count);
    uint32_t left = 0;
    for (size_t index = 0; index < count; index++) {
        uint32_t input = inputs[index];
        if (values[index] <= split.threshold) {
            inputs[index] = inputs[left];
            inputs[left++] = input;
        }
    }
    return left;
}

SWT_VECTORISED static void project(Grower *grower, size_t input)
{
    const float *speeds = grower->predictor->speeds + input * grower->predictor->width;
    SwtLanes sums = {0};
    for (size_t candidate = 0; candidate < grower->predictor->header->candidate_count; candidate++)
        SWT_EACH_LANE(lane)
            sums[lane] += speeds[candidate] * grower->signs[candidate * SWT_LANES + lane];
    memcpy(grower->projected + input * SWT_LANES, sums, sizeof sums);
}

static void grow(Grower *grower, const SwtFold *fold, SwtTreeNode *nodes, uint32_t *leaves)
{
    for (size_t index = 0; index < grower->predictor->width * SWT_LANES; index++)
        grower->signs[index] = swt_draw(&grower->random) & 1 ? 1 : -1;
    for (const uint32_t *input = fold->inputs; input < fold->inputs + fold->count; input++)
        project(grower, *input);

    memcpy(leaves, fold->inputs, fold->count * sizeof *leaves);
    nodes[0] = (SwtTreeNode){.first = 0, .count = fold->count};
    for (uint32_t index = 0, count = 1; index < count; index++) {
        SwtTreeNode leaf = nodes[index];
        Split split = choose_split(grower, leaves + leaf.first, leaf.count);
        if (split.gain < 0)
            continue;
        uint32_t left = partition(grower, split, leaves + leaf.first, leaf.count);
        nodes[index] = (SwtTreeNode){
            .children = count, .feature = split.feature, .other = split.other, .threshold = split.threshold};
        nodes[count++] = (SwtTreeNode){.first = leaf.first, .count = left};
        nodes[count++] = (SwtTreeNode){.first = leaf.first + left, .count = leaf.count - left};
    }
}

bool swt_forest_train(SwtPredictor *predictor, const SwtFold *fold)
{
    size_t inputs = predictor->header->input_count, features = predictor->header->feature_count;
    SwtScratchMemory scratch = {0};
    Grower grower = {.predictor = predictor, .random = fold->index};
    SWT_TAKE(&scratch, grower.columns, features * inputs);
    SWT_TAKE(&scratch, grower.projected, inputs * SWT_LANES);
    SWT_TAKE(&scratch, grower.values, inputs);
    SWT_TAKE(&scratch, grower.signs, predictor->width * SWT_LANES);
    for (size_t cell = 0; !scratch.failed && cell < features * inputs; cell++)
        grower.columns[cell] = predictor->points[cell % inputs * predictor->depth + cell / inputs];
    for (size_t tree = 0; !scratch.failed && tree < SWT_TREES_PER_FOLD; tree++) {
        size_t start = (fold->index * SWT_TREES_PER_FOLD + tree) * inputs;
        grow(&grower, fold, predictor->nodes + start, predictor->leaves + start);
    }
    swt_arena_clear(&scratch.arena);
    return !scratch.failed;
}

void swt_forest_add(const SwtPredictor *predictor, size_t fold, const float *point, float weight,
                    float *speeds)
{
    for (size_t tree = 0; tree < SWT_TREES_PER_FOLD; tree++) {
        size_t start = (fold * SWT_TREES_PER_FOLD + tree) * predictor->header->input_count;
        const SwtTreeNode *nodes = predictor->nodes + start, *node = nodes;
        while (node->children) {
            float value = point[node->feature] - (node->other == node->feature ? 0 : point[node->other]);
            node = nodes + node->children + (value > node->threshold);
        }
        for (size_t index = node->first; index < node->first + node->count; index++)
            swt_add_scaled(speeds, predictor->speeds + predictor->leaves[start + index] * predictor->width,
                           weight / SWT_TREES_PER_FOLD / (float)node->count, predictor->width);
    }
}

bool swt_forest_is_sound(const SwtPredictor *predictor)
{
    const SwtPredictorHeader *header = predictor->header;
    uint32_t inputs = header->input_count;
    for (size_t start = 0; start < (size_t)header->fold_count * SWT_TREES_PER_FOLD * inputs; start += inputs)
        for (uint32_t index = 0; index < inputs; index++) {
            SwtTreeNode node = predictor->nodes[start + index];
            bool is_sound = node.children ? node.children > index && node.children < inputs - 1 &&
                                                node.feature < header->feature_count &&
                                                node.other < header->feature_count
                                          : (uint64_t)node.first + node.count <= inputs;
            if (!is_sound || predictor->leaves[start + index] >= inputs)
                return false;
        }
    return true;
}

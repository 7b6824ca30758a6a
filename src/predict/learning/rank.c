/* Asking the experts, and ranking the candidates for an input. */
#include "predict/learning/model.h"

#include <math.h>
#include <stdlib.h>

#define FAR_EXCESS 1.2F   /* the logarithm of a factor between 3 and 4 */
#define FAR_DISTANCE 2.0F /* times the usual one */
#define BLIND_SPEED 0.7F  /* what to expect without evidence */

SwtNeighbours swt_neighbours_find(const SwtPredictor *predictor, const SwtFold *fold, const float *point)
{
    SwtNeighbours found = {0};
    for (size_t index = 0; index < (fold ? fold->count : predictor->header->input_count); index++) {
        size_t input = fold ? fold->inputs[index] : index;
        float distance = swt_squared_distance(point, predictor->points + input * predictor->depth,
                                              swt_padded(predictor->header->feature_count));
        if (found.count == SWT_NEIGHBOURS && !(distance < found.distances[SWT_NEIGHBOURS - 1]))
            continue;
        found.count += found.count < SWT_NEIGHBOURS;
        size_t place = found.count - 1;
        for (; place > 0 && distance < found.distances[place - 1]; place--) {
            found.distances[place] = found.distances[place - 1];
            found.inputs[place] = found.inputs[place - 1];
        }
        found.distances[place] = distance;
        found.inputs[place] = input;
    }
    for (size_t index = 0; index < found.count; index++)
        found.distances[index] =
            sqrtf(found.distances[index] / fmaxf((float)predictor->header->feature_count, 1));
    return found;
}

static void add_neighbours(const SwtPredictor *predictor, const SwtNeighbours *neighbours, float weight,
                           float *speeds)
{
    float shares[SWT_NEIGHBOURS], sum = 0;
    for (size_t index = 0; index < neighbours->count; index++)
        sum += shares[index] = 1 / (neighbours->distances[index] + 1e-3F);
    for (size_t index = 0; index < neighbours->count; index++)
        swt_add_scaled(speeds, predictor->speeds + neighbours->inputs[index] * predictor->width,
                       weight * shares[index] / sum, predictor->width);
}

float swt_input_likeness(const SwtPredictor *predictor, const float *point, size_t input)
{
    const float *other = predictor->points + input * predictor->depth;
    float distance = 0;
    for (size_t coordinate = 0; coordinate < swt_coordinate_count(predictor->header); coordinate++) {
        size_t place = swt_coordinate_place(predictor->header, coordinate);
        distance += predictor->feature_weights[coordinate] * (point[place] - other[place]) *
                    (point[place] - other[place]);
    }
    return expf(-distance);
}

static void add_process(const SwtPredictor *predictor, const float *point, float weight, float *speeds)
{
    swt_add_scaled(speeds, predictor->shared_speeds, weight, predictor->width);
    for (size_t input = 0; input < predictor->header->input_count; input++)
        swt_add_scaled(speeds, predictor->effects + input * predictor->width,
                       weight * swt_input_likeness(predictor, point, input), predictor->width);
}

void swt_expert_add(const SwtPredictor *predictor, SwtExpert expert, const SwtFold *fold, const float *point,
                    const SwtNeighbours *neighbours, float weight, float *speeds)
{
    size_t first = fold ? fold->index : 0, folds = fold ? 1 : predictor->header->fold_count;
    if (expert == SWT_EXPERT_FIXED)
        swt_add_scaled(speeds, predictor->mean_speeds, weight, predictor->width);
    else if (expert == SWT_EXPERT_NEAREST)
        for (size_t candidate = 0; candidate < predictor->header->candidate_count; candidate++)
            speeds[candidate] += weight * swt_predictor_speed(predictor, neighbours->inputs[0], candidate);
    else if (expert == SWT_EXPERT_PROCESS)
        add_process(predictor, point, weight, speeds);
    else if (expert == SWT_EXPERT_NEAREST_5)
        add_neighbours(predictor, neighbours, weight, speeds);
    else if (expert == SWT_EXPERT_FOREST)
        for (size_t index = first; index < first + folds; index++)
            swt_forest_add(predictor, index, point, weight / (float)folds, speeds);
    else
        for (size_t index = first; index < first + folds; index++)
            swt_softmax_add(predictor, index, point, weight / (float)folds, speeds);
}

static void insert_guess(SwtRanking *ranking, SwtGuess guess)
{
    size_t low = 0, high = ranking->count++;
    while (low < high) {
        size_t middle = (low + high) / 2;
        bool is_after = ranking->guesses[middle].score >= guess.score;
        low = is_after ? middle + 1 : low;
        high = is_after ? high : middle;
    }
    memmove(ranking->guesses + low + 1, ranking->guesses + low, (ranking->count - 1 - low) * sizeof guess);
    ranking->guesses[low] = guess;
}

bool swt_predictor_rank(const SwtPredictor *predictor, const double *features, SwtRanking *ranking)
{
    const SwtPredictorHeader *header = predictor->header;
    float *point = malloc((predictor->depth + 1) * sizeof *point);
    if (!point)
        return false;
    float excess = swt_scaling_apply(predictor, features, point);
    SwtNeighbours neighbours = swt_neighbours_find(predictor, NULL, point);
    float blended[SWT_MOST_CANDIDATES] = {0}, nearby[SWT_MOST_CANDIDATES] = {0};
    for (SwtExpert expert = 0; expert < SWT_EXPERT_COUNT; expert++)
        if (header->quality.weights[expert] > 0 && swt_expert_exists(predictor, expert))
            swt_expert_add(predictor, expert, NULL, point, &neighbours, header->quality.weights[expert],
                           blended);
    swt_expert_add(predictor, SWT_EXPERT_NEAREST_5, NULL, point, &neighbours, 1, nearby);
    free(point);

    float remoteness =
        fmaxf(excess / FAR_EXCESS, neighbours.distances[0] / (FAR_DISTANCE * header->usual_distance));
    float trust = header->trust / (1 + remoteness * remoteness * remoteness * remoteness / 4);
    ranking->count = 0;
    ranking->nearest = neighbours.inputs[0];
    ranking->distance = neighbours.distances[0];
    ranking->is_far = remoteness > 1;
    for (uint32_t candidate = 0; candidate < header->candidate_count; candidate++) {
        float promise = swt_promise(blended[candidate], nearby[candidate]);
        float speed = swt_clamp(header->mean_speed + header->slope * (promise - header->mean_promise), 0, 1);
        if (predictor->speeds[ranking->nearest * predictor->width + candidate] > 0)
            insert_guess(ranking, (SwtGuess){candidate, blended[candidate],
                                             speed * (trust + (1 - trust) * BLIND_SPEED)});
    }
    return true;
}

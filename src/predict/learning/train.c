/* Training: each fold's experts learn without its inputs, and then answer for them. */
#include "predict/learning/process.h"
#include "predict/learning/validation.h"

enum { USUAL_FOLDS = 5 };

#define FOREST_SHARE 0.625F
#define SOFTMAX_SHARE 0.25F

/* Deals the groups out to the folds: one each, while there are few. */
static void deal_folds(const SwtExamples *examples, SwtPredictorHeader *header, uint32_t *folds,
                       SwtScratchMemory *scratch)
{
    uint32_t *groups = swt_scratch_take(scratch, examples->input_count, sizeof *groups);
    uint32_t *places = swt_scratch_take(scratch, examples->input_count, sizeof *places);
    if (scratch->failed)
        return;
    uint32_t count = 0;
    for (size_t input = 0; input < examples->input_count; input++)
        if (places[examples->groups[input]]++ == 0)
            groups[count++] = examples->groups[input];
    uint64_t random = 1;
    swt_shuffle(groups, count, &random);
    for (uint32_t place = 0; place < count; place++)
        places[groups[place]] = place;
    header->has_forest = count > SWT_MOST_FOLDS && examples->input_count > SWT_INPUTS_FOR_PROCESS_ALONE;
    header->fold_count = count > SWT_MOST_FOLDS ? USUAL_FOLDS : count > 1 ? count : 0;
    for (size_t input = 0; header->fold_count > 0 && input < examples->input_count; input++)
        folds[input] = places[examples->groups[input]] % header->fold_count;
}

/* The more inputs there are, the fewer of each one's results the process holds, and the more the others know.
 */
static void weigh_experts(SwtPredictorHeader *header)
{
    float *weights = header->quality.weights;
    if (header->has_process)
        weights[SWT_EXPERT_PROCESS] =
            swt_clamp(SWT_INPUTS_FOR_PROCESS_ALONE / (float)header->input_count, 0, 1);
    float rest = 1 - weights[SWT_EXPERT_PROCESS];
    if (header->has_forest && swt_hinge_count(header) > 0) {
        weights[SWT_EXPERT_FOREST] = weights[SWT_EXPERT_SOFTMAX] = rest / 2;
        rest = 0;
    } else if (header->has_forest) {
        weights[SWT_EXPERT_FOREST] = rest * FOREST_SHARE;
        weights[SWT_EXPERT_SOFTMAX] = rest * SOFTMAX_SHARE;
        rest *= 1 - FOREST_SHARE - SOFTMAX_SHARE;
    }
    weights[SWT_EXPERT_NEAREST_5] = rest;
}

/* `is_known` tells the candidates that succeeded on one of the fold's own inputs. */
static void answer(SwtValidation *validation, const SwtFold *fold, const bool *is_known, size_t input)
{
    const SwtPredictor *predictor = validation->predictor;
    const SwtExamples *examples = validation->table->examples;
    const float *point = predictor->points + input * predictor->depth;
    SwtNeighbours neighbours = swt_neighbours_find(predictor, fold, point);
    validation->distances[input] = neighbours.distances[0];
    for (SwtExpert expert = 0; expert < SWT_EXPERT_COUNT; expert++)
        if (swt_expert_exists(predictor, expert))
            swt_expert_add(predictor, expert, fold, point, &neighbours, 1,
                           swt_validation_answer(validation, input, expert));
    for (size_t candidate = 0; candidate < predictor->header->candidate_count; candidate++) {
        if (is_known[candidate] &&
            predictor->speeds[neighbours.inputs[0] * predictor->width + candidate] > 0 &&
            (!examples->admits || examples->admits(examples->context, input, predictor->configs[candidate])))
            continue;
        for (SwtExpert expert = 0; expert < SWT_EXPERT_COUNT; expert++)
            swt_validation_answer(validation, input, expert)[candidate] = SWT_RULED_OUT;
    }
}

static bool train_fold(SwtValidation *validation, const SwtFold *fold)
{
    SwtPredictor *predictor = validation->predictor;
    const SwtSpeedTable *table = validation->table;
    if (!swt_softmax_train(predictor, fold) ||
        (predictor->header->has_forest && !swt_forest_train(predictor, fold)))
        return false;
    bool is_known[SWT_MOST_CANDIDATES] = {0};
    for (const uint32_t *input = fold->inputs; input < fold->inputs + fold->count; input++)
        for (size_t candidate = 0, cell = *input * table->candidate_count; candidate < table->candidate_count;
             candidate++, cell++)
            is_known[candidate] |= table->doubts[cell] == 0 && table->speeds[cell] > 0;
    for (size_t input = 0; input < predictor->header->input_count; input++)
        if (validation->folds[input] == fold->index)
            answer(validation, fold, is_known, input);
    return true;
}

/* The round after the last fold holds nothing out, and leaves the speeds that the predictor keeps. */
static bool train_folds(SwtValidation *validation, SwtSpeedProcess *process, SwtScratchMemory *scratch)
{
    SwtPredictor *predictor = validation->predictor;
    size_t count = predictor->header->input_count, folds = predictor->header->fold_count;
    uint32_t *inputs = swt_scratch_take(scratch, count, sizeof *inputs);
    SWT_TAKE(scratch, validation->answers, count * SWT_EXPERT_COUNT * predictor->width);
    SWT_TAKE(scratch, validation->distances, count);
    for (SwtFold fold = {inputs, 0, 0}; !scratch->failed && fold.index <= folds; fold.index++) {
        fold.count = 0;
        for (size_t input = 0; input < count; input++)
            if (fold.index == folds || validation->folds[input] != fold.index)
                inputs[fold.count++] = input;
        swt_speed_table_pool(validation->table, &fold, predictor);
        if (predictor->header->has_process)
            swt_speed_process_store(process, &fold);
        if (fold.index < folds && !train_fold(validation, &fold))
            return false;
    }
    return !scratch->failed;
}

static bool train_experts(SwtValidation *validation, SwtSpeedTable *table, SwtScratchMemory *scratch)
{
    SwtPredictor *predictor = validation->predictor;
    memcpy(predictor->configs, table->configs, table->candidate_count * sizeof *predictor->configs);
    if (!swt_scaling_fit(predictor, table->examples->features))
        return false;
    SwtSpeedProcess *process = swt_speed_process_new(table, predictor, scratch);
    if (!process)
        return false;
    swt_speed_process_estimate(process);
    size_t cells = predictor->header->input_count * table->candidate_count;
    if (!SWT_TAKE(scratch, validation->truths, cells) || !train_folds(validation, process, scratch))
        return false;
    memcpy(validation->truths, table->speeds, cells * sizeof(float));
    if (predictor->header->has_process)
        swt_speed_process_complete(process, validation->truths);
    return true;
}

SwtPredictor *swt_predictor_train(const SwtExamples *examples)
{
    SwtScratchMemory scratch = {0};
    SwtSpeedTable table;
    SwtValidation validation = {.table = &table};
    SwtPredictorHeader header = {.input_count = examples->input_count,
                                 .feature_count = examples->feature_count,
                                 .has_process = examples->input_count <= SWT_FEW_INPUTS};
    header.size_count = header.has_process ? examples->size_count : 0;
    SWT_TAKE(&scratch, validation.folds, examples->input_count);
    deal_folds(examples, &header, validation.folds, &scratch);
    weigh_experts(&header);
    if (swt_speed_table_gather(&table, examples, &scratch)) {
        header.candidate_count = table.candidate_count;
        validation.predictor = swt_predictor_new(&header);
    }
    SwtPredictor *predictor = validation.predictor;
    if (predictor && train_experts(&validation, &table, &scratch)) {
        swt_validation_judge(&validation);
    } else {
        swt_predictor_free(predictor);
        predictor = NULL;
    }
    swt_arena_clear(&scratch.arena);
    return predictor;
}

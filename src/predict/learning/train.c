/* Training: each fold's experts learn without its inputs, and then answer for them. */
#include "predict/learning/blend.h"
#include "predict/learning/posterior.h"

enum { USUAL_FOLDS = 5 };

/* Deals the groups out to the folds: one each, while there are few. */
static void deal_folds(const SwtExamples *examples, SwtHeader *header, uint32_t *folds, SwtScratch *scratch)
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
    header->is_rich = count > SWT_MOST_FOLDS && examples->input_count > SWT_INPUTS_FOR_PROCESS_ALONE;
    header->fold_count = count > SWT_MOST_FOLDS ? USUAL_FOLDS : count > 1 ? count : 0;
    for (size_t input = 0; header->fold_count > 0 && input < examples->input_count; input++)
        folds[input] = places[examples->groups[input]] % header->fold_count;
}

/* `is_known` tells the candidates that succeeded on one of the fold's own inputs. */
static void answer(SwtValidation *validation, const SwtFold *fold, const bool *is_known, size_t input)
{
    const SwtPredictor *predictor = validation->predictor;
    const SwtExamples *examples = validation->evidence->examples;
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
    const SwtEvidence *evidence = validation->evidence;
    for (SwtExpert expert = SWT_EXPERT_SOFTMAX;
         expert <= SWT_EXPERT_FOREST && swt_expert_exists(predictor, expert); expert++)
        if (!(expert == SWT_EXPERT_FOREST ? swt_forest_train(predictor, fold)
                                          : swt_network_train(predictor, expert, fold)))
            return false;
    bool is_known[SWT_MOST_CANDIDATES] = {0};
    for (const uint32_t *input = fold->inputs; input < fold->inputs + fold->count; input++)
        for (size_t candidate = 0, cell = *input * evidence->candidate_count;
             candidate < evidence->candidate_count; candidate++, cell++)
            is_known[candidate] |= evidence->doubts[cell] == 0 && evidence->speeds[cell] > 0;
    for (size_t input = 0; input < predictor->header->input_count; input++)
        if (validation->folds[input] == fold->index)
            answer(validation, fold, is_known, input);
    return true;
}

/* The round after the last fold holds nothing out, and leaves the speeds that the predictor keeps. */
static bool train_folds(SwtValidation *validation, SwtPosterior *posterior, SwtScratch *scratch)
{
    SwtPredictor *predictor = validation->predictor;
    size_t count = predictor->header->input_count, folds = predictor->header->fold_count;
    uint32_t *inputs = swt_scratch_take(scratch, count, sizeof *inputs);
    SWT_TAKE(scratch, validation->answers, count * SWT_EXPERT_COUNT * predictor->width);
    SWT_TAKE(scratch, validation->distances, count);
    SWT_TAKE(scratch, validation->speeds, count);
    for (SwtFold fold = {inputs, 0, 0}; !scratch->failed && fold.index <= folds; fold.index++) {
        fold.count = 0;
        for (size_t input = 0; input < count; input++)
            if (fold.index == folds || validation->folds[input] != fold.index)
                inputs[fold.count++] = input;
        swt_evidence_pool(validation->evidence, &fold, predictor);
        if (posterior && !swt_posterior_store(posterior, &fold, predictor))
            return false;
        if (fold.index < folds && !train_fold(validation, &fold))
            return false;
    }
    return !scratch->failed;
}

static bool train_experts(SwtValidation *validation, SwtEvidence *evidence, SwtScratch *scratch)
{
    SwtPredictor *predictor = validation->predictor;
    memcpy(predictor->configs, evidence->configs, evidence->candidate_count * sizeof *predictor->configs);
    if (!swt_scaling_fit(predictor, evidence->examples->features))
        return false;
    bool has_process = predictor->header->has_process;
    SwtProcess *process = swt_process_new(evidence, predictor, scratch);
    if (!process || (has_process && !swt_process_fit(process, scratch)))
        return false;
    swt_posterior_estimate(process, evidence);
    SwtPosterior *posterior = has_process ? swt_posterior_new(process, scratch) : NULL;
    size_t cells = predictor->header->input_count * evidence->candidate_count;
    if (!SWT_TAKE(scratch, validation->truths, cells) || !train_folds(validation, posterior, scratch))
        return false;
    memcpy(validation->truths, evidence->speeds, cells * sizeof(float));
    if (posterior)
        swt_posterior_complete(posterior, predictor, validation->truths);
    return true;
}

SwtPredictor *swt_predictor_train(const SwtExamples *examples)
{
    SwtScratch scratch = {0};
    SwtEvidence evidence;
    SwtValidation validation = {.evidence = &evidence};
    SwtHeader header = {.input_count = examples->input_count,
                        .feature_count = examples->feature_count,
                        .has_process = examples->input_count <= SWT_FEW_INPUTS};
    header.size_count = header.has_process ? examples->size_count : 0;
    SWT_TAKE(&scratch, validation.folds, examples->input_count);
    deal_folds(examples, &header, validation.folds, &scratch);
    if (swt_evidence_gather(&evidence, examples, &scratch)) {
        header.candidate_count = evidence.candidate_count;
        validation.predictor = swt_predictor_new(&header);
    }
    SwtPredictor *predictor = validation.predictor;
    if (predictor && train_experts(&validation, &evidence, &scratch)) {
        swt_blend_choose(&validation);
    } else {
        swt_predictor_free(predictor);
        predictor = NULL;
    }
    swt_arena_clear(&scratch.arena);
    return predictor;
}

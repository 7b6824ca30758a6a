/* Laying out, storing and loading a predictor. */
#include "predict/model.h"

#include <stdlib.h>

enum { FORMAT = 0x53575001, MOST_CELLS = 1 << 30 };

const char *const swt_expert_names[SWT_EXPERT_COUNT] = {
    "fixed", "nearest", "knn_2", "knn_3", "knn_5", "knn_8", "softmax", "firm_softmax", "network", "forest"};

static void *place(SwtPredictor *predictor, char *block, size_t count, size_t size)
{
    void *start = block ? block + predictor->size : NULL;
    predictor->size += count * size;
    return start;
}

/* Without a block it only finds the size. */
static void lay_out(SwtPredictor *predictor, char *block)
{
    const SwtHeader *header = predictor->header;
    size_t inputs = header->input_count, folds = header->fold_count;
    size_t trees = header->is_rich ? folds * SWT_TREES_PER_FOLD : 0;
    predictor->depth = swt_padded(header->feature_count);
    predictor->width = swt_padded(header->candidate_count);
    predictor->size = sizeof *header;
    predictor->scales = place(predictor, block, header->feature_count, sizeof(SwtScale));
    predictor->configs = place(predictor, block, header->candidate_count, sizeof(uint32_t));
    predictor->points = place(predictor, block, inputs * predictor->depth, sizeof(float));
    predictor->speeds = place(predictor, block, inputs * predictor->width, sizeof(float));
    predictor->mean_speeds = place(predictor, block, predictor->width, sizeof(float));
    for (SwtExpert expert = SWT_EXPERT_SOFTMAX; expert <= SWT_EXPERT_NETWORK; expert++)
        predictor->networks[expert - SWT_EXPERT_SOFTMAX] =
            place(predictor, block,
                  swt_expert_exists(predictor, expert) ? folds * swt_network_size(predictor, expert) : 0,
                  sizeof(float));
    predictor->nodes = place(predictor, block, trees * inputs, sizeof(SwtNode));
    predictor->leaves = place(predictor, block, trees * inputs, sizeof(uint32_t));
}

static size_t size_for(SwtHeader header)
{
    SwtPredictor predictor = {.header = &header};
    lay_out(&predictor, NULL);
    return predictor.size;
}

SwtPredictor *swt_predictor_new(const SwtHeader *header)
{
    SwtPredictor *predictor = calloc(1, sizeof *predictor + size_for(*header));
    if (!predictor)
        return NULL;
    predictor->header = memcpy(predictor + 1, header, sizeof *header);
    predictor->header->format = FORMAT;
    lay_out(predictor, (char *)predictor->header);
    return predictor;
}

void swt_predictor_free(SwtPredictor *predictor)
{
    free(predictor);
}

const void *swt_predictor_bytes(const SwtPredictor *predictor, size_t *size)
{
    *size = predictor->size;
    return predictor->header;
}

SwtPredictor *swt_predictor_load(const void *bytes, size_t size, size_t input_count, size_t feature_count)
{
    SwtHeader header;
    if (size < sizeof header)
        return NULL;
    memcpy(&header, bytes, sizeof header);
    if (header.format != FORMAT || header.feature_count != feature_count ||
        header.input_count != input_count || input_count == 0 ||
        (uint64_t)header.input_count * (feature_count + 1) > MOST_CELLS ||
        header.candidate_count > SWT_MOST_CANDIDATES || header.fold_count > SWT_MOST_FOLDS ||
        size != size_for(header))
        return NULL;
    SwtPredictor *predictor = swt_predictor_new(&header);
    if (predictor)
        memcpy(predictor->header, bytes, size);
    if (predictor && (!header.is_rich || swt_forest_is_sound(predictor)))
        return predictor;
    free(predictor);
    return NULL;
}

const SwtQuality *swt_predictor_quality(const SwtPredictor *predictor)
{
    return &predictor->header->quality;
}

void swt_predictor_choose_expert(SwtPredictor *predictor, SwtExpert expert)
{
    for (SwtExpert each = 0; each < SWT_EXPERT_COUNT; each++)
        predictor->header->quality.weights[each] = each == expert;
}

size_t swt_predictor_candidate_count(const SwtPredictor *predictor)
{
    return predictor->header->candidate_count;
}

size_t swt_predictor_config(const SwtPredictor *predictor, size_t candidate)
{
    return predictor->configs[candidate];
}

float swt_predictor_speed(const SwtPredictor *predictor, size_t input, size_t candidate)
{
    return predictor->speeds[input * predictor->width + candidate];
}

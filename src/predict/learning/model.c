/* Laying out, storing and loading a predictor. */
#include "predict/learning/model.h"

#include <math.h>
#include <stdlib.h>

enum { FIRST_FORMAT = 0x53575001, FORMAT = FIRST_FORMAT + 4, MOST_CELLS = 1 << 30 };

#define UNMEASURED_SHARE 1e-3F

const char *const swt_expert_names[SWT_EXPERT_COUNT] = {"fixed",   "nearest", "knn_5",
                                                        "softmax", "forest",  "gaussian"};

static void *place(SwtPredictor *predictor, char *block, size_t count, size_t size)
{
    void *start = block ? block + predictor->size : NULL;
    predictor->size += count * size;
    return start;
}

/* Without a block it only finds the size. */
static void lay_out(SwtPredictor *predictor, char *block)
{
    const SwtPredictorHeader *header = predictor->header;
    size_t inputs = header->input_count, folds = header->fold_count;
    size_t trees = header->has_forest ? folds * SWT_TREES_PER_FOLD : 0;
    predictor->depth = swt_padded(swt_coordinate_place(header, swt_coordinate_count(header)));
    predictor->width = swt_padded(header->candidate_count);
    predictor->size = sizeof *header;
    predictor->scales = place(predictor, block, swt_coordinate_count(header), sizeof(SwtScale));
    predictor->configs = place(predictor, block, header->candidate_count, sizeof(uint32_t));
    predictor->points = place(predictor, block, inputs * predictor->depth, sizeof(float));
    predictor->speeds = place(predictor, block, inputs * predictor->width, sizeof(float));
    predictor->mean_speeds = place(predictor, block, predictor->width, sizeof(float));
    predictor->softmax_weights = place(predictor, block, folds * swt_softmax_size(predictor), sizeof(float));
    predictor->nodes = place(predictor, block, trees * inputs, sizeof(SwtTreeNode));
    predictor->leaves = place(predictor, block, trees * inputs, sizeof(uint32_t));
    predictor->unmeasured = place(predictor, block, inputs, SWT_MOST_CANDIDATES / 8);
    size_t process_float = header->has_process ? sizeof(float) : 0;
    predictor->feature_weights = place(predictor, block, swt_coordinate_count(header), process_float);
    predictor->shared_speeds = place(predictor, block, predictor->width, process_float);
    predictor->effects = place(predictor, block, inputs * predictor->width, process_float);
}

static size_t size_for(SwtPredictorHeader header)
{
    SwtPredictor predictor = {.header = &header};
    lay_out(&predictor, NULL);
    return predictor.size;
}

SwtPredictor *swt_predictor_new(const SwtPredictorHeader *header)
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

size_t swt_predictor_earlier_candidate_count(const void *bytes, size_t size)
{
    SwtPredictorHeader header = {0};
    if (size >= sizeof header)
        memcpy(&header, bytes, sizeof header);
    return header.format >= FIRST_FORMAT && header.format < FORMAT &&
                   header.candidate_count <= SWT_MOST_CANDIDATES
               ? header.candidate_count
               : 0;
}

SwtPredictor *swt_predictor_load(const void *bytes, size_t size, size_t input_count, size_t feature_count)
{
    SwtPredictorHeader header;
    if (size < sizeof header)
        return NULL;
    memcpy(&header, bytes, sizeof header);
    if (header.format != FORMAT || header.feature_count != feature_count ||
        header.input_count != input_count || input_count == 0 ||
        (uint64_t)header.input_count * (feature_count + 1) > MOST_CELLS ||
        header.size_count > swt_least(feature_count, SWT_MOST_AXES) ||
        header.candidate_count > SWT_MOST_CANDIDATES || header.fold_count > SWT_MOST_FOLDS ||
        size != size_for(header))
        return NULL;
    SwtPredictor *predictor = swt_predictor_new(&header);
    if (predictor)
        memcpy(predictor->header, bytes, size);
    if (predictor && (!header.has_forest || swt_forest_is_sound(predictor)))
        return predictor;
    free(predictor);
    return NULL;
}

const SwtQuality *swt_predictor_quality(const SwtPredictor *predictor)
{
    return &predictor->header->quality;
}

void swt_predictor_choose_experts(SwtPredictor *predictor, unsigned experts)
{
    for (SwtExpert each = 0; each < SWT_EXPERT_COUNT; each++)
        experts &= ~((unsigned)!swt_expert_exists(predictor, each) << each);
    for (SwtExpert each = 0; each < SWT_EXPERT_COUNT; each++)
        predictor->header->quality.weights[each] =
            experts >> each & 1 ? 1 / (float)__builtin_popcount(experts) : 0;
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
    bool is_unmeasured = *swt_unmeasured_word(predictor, input, candidate) >> candidate % 32 & 1;
    return predictor->speeds[input * predictor->width + candidate] * (is_unmeasured ? UNMEASURED_SHARE : 1);
}

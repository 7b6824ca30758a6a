/* Private to predict/learning: what a predictor holds. It is one block of 4-byte fields, stored as it is.
 *
 * Softmax models and trees are trained once for each fold of the validation, and then all answer
 * together. So what was validated is what predicts. */
#pragma once

#include "predict/learning/numbers.h"
#include "predict/learning/predictor.h"

enum { SWT_TREES_PER_FOLD = 20, SWT_MOST_FOLDS = 8 };
enum { SWT_FEW_INPUTS = 64 };               /* the most for the process */
enum { SWT_INPUTS_FOR_PROCESS_ALONE = 12 }; /* up to so many, no forest is trained */

typedef struct {
    uint32_t format, input_count, feature_count, candidate_count,
        fold_count; /* the first four lead every format */
    uint32_t has_forest;
    SwtQuality quality;
    float usual_distance;                         /* few held-out inputs lay further from their nearest */
    float mean_promise, mean_speed, slope, trust; /* turn a guess's promise into its confidence */
    uint32_t has_process, size_count;
} SwtPredictorHeader;

/* The process sees more of an input than its features. After them come a size's volume, which tells how far
 * it fills the device, and the greatest power of two in each extent, which tells how its rows meet in caches.
 */
static inline size_t swt_coordinate_count(const SwtPredictorHeader *header)
{
    return header->feature_count + (header->size_count ? 1 + (size_t)header->size_count : 0);
}

/* Its place in a point, where the features are padded on their own. */
static inline size_t swt_coordinate_place(const SwtPredictorHeader *header, size_t coordinate)
{
    return coordinate < header->feature_count
               ? coordinate
               : coordinate - header->feature_count + swt_padded(header->feature_count);
}

/* A feature becomes (asinh(value / unit) - mean) / deviation, after clamping to what was seen. */
typedef struct {
    float unit, mean, deviation, low, high;
} SwtScale;

/* A leaf has no children, and holds `count` of the tree's inputs from `first` on. */
typedef struct {
    uint32_t children; /* the left one, which the right one follows */
    union {
        struct {
            uint16_t feature,
                other; /* it splits on their difference, or on the one where they are the same */
            float threshold;
        };
        struct {
            uint32_t first, count;
        };
    };
} SwtTreeNode;

struct SwtPredictor {
    SwtPredictorHeader *header;
    size_t size;
    size_t depth, width; /* the padded lengths of a point and of a row of speeds */
    SwtScale *scales;    /* by coordinate */
    uint32_t *configs;
    float *points; /* the inputs' scaled coordinates */
    float *speeds; /* by input and candidate: measured or estimated; 0 for a failure */
    float *mean_speeds;
    float *softmax_weights;         /* by fold */
    SwtTreeNode *nodes;             /* by tree, room for `input_count` */
    uint32_t *leaves;               /* the same */
    uint32_t *unmeasured;           /* by input: a bit for each candidate */
    float *feature_weights;         /* the process's, by coordinate; see process.c */
    float *shared_speeds, *effects; /* by candidate; by input and candidate */
};

static inline uint32_t *swt_unmeasured_word(const SwtPredictor *predictor, size_t input, size_t candidate)
{
    return predictor->unmeasured + (input * SWT_MOST_CANDIDATES + candidate) / 32;
}

/* A zeroed predictor with the counts of `header`. */
SwtPredictor *swt_predictor_new(const SwtPredictorHeader *header);

static inline bool swt_expert_exists(const SwtPredictor *predictor, SwtExpert expert)
{
    if (expert == SWT_EXPERT_PROCESS)
        return predictor->header->has_process;
    if (expert == SWT_EXPERT_FOREST)
        return predictor->header->has_forest;
    return expert != SWT_EXPERT_SOFTMAX || predictor->header->fold_count > 0;
}

/* The inputs that a fold learns from. */
typedef struct {
    const uint32_t *inputs;
    size_t count, index;
} SwtFold;

/* scaling.c */
bool swt_scaling_fit(SwtPredictor *predictor, const double *features);

/* Returns how far the features lie outside what was seen, as the natural logarithm of a factor. Among many
 * features, one counts for less. */
float swt_scaling_apply(const SwtPredictor *predictor, const double *features, float *point);

/* softmax.c; `speeds` gets the fold's estimates, times `weight`, added. */
bool swt_softmax_train(SwtPredictor *predictor, const SwtFold *fold);
void swt_softmax_add(const SwtPredictor *predictor, size_t fold, const float *point, float weight,
                     float *speeds);

enum { SWT_MOST_HINGES = 64 };

/* The features that the softmax learns for itself, which takes many inputs. */
static inline size_t swt_hinge_count(const SwtPredictorHeader *header)
{
    return header->input_count > 8 * SWT_MOST_HINGES ? SWT_MOST_HINGES : 0;
}

static inline size_t swt_softmax_size(const SwtPredictor *predictor)
{
    size_t rows = predictor->header->feature_count + (size_t)1, hinges = swt_hinge_count(predictor->header);
    return (rows + hinges) * predictor->width + rows * hinges;
}

/* forest.c */
bool swt_forest_train(SwtPredictor *predictor, const SwtFold *fold);
void swt_forest_add(const SwtPredictor *predictor, size_t fold, const float *point, float weight,
                    float *speeds);
bool swt_forest_is_sound(const SwtPredictor *predictor);

/* rank.c */
enum { SWT_NEIGHBOURS = 5 };

typedef struct {
    size_t count;
    uint32_t inputs[SWT_NEIGHBOURS]; /* nearest first */
    float distances[SWT_NEIGHBOURS];
} SwtNeighbours;

/* Of a point and an input: from 0 to 1. */
float swt_input_likeness(const SwtPredictor *predictor, const float *point, size_t input);

/* Without a `fold`, these use all inputs and all folds' models. */
SwtNeighbours swt_neighbours_find(const SwtPredictor *predictor, const SwtFold *fold, const float *point);
void swt_expert_add(const SwtPredictor *predictor, SwtExpert expert, const SwtFold *fold, const float *point,
                    const SwtNeighbours *neighbours, float weight, float *speeds);

/* What the blend and the neighbours together expect of a candidate, before calibration. */
static inline float swt_promise(float blended_speed, float speed_on_neighbours)
{
    return (blended_speed + speed_on_neighbours) / 2;
}

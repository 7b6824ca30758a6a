/* Learns from measured times which configuration suits which input. Uses libc only, does no I/O, and gives
 * the same predictor for the same examples. A speed is always a fraction of the input's best. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { SWT_MOST_AXES = 3 };
enum { SWT_MOST_CANDIDATES = 256 }; /* a predictor chooses among the most promising configurations */

typedef struct {
    uint32_t input, config;
    double time; /* in a unit of the input's own; above 0, and INFINITY for a failure */
} SwtObservation;

typedef struct {
    size_t input_count, feature_count, config_count, parameter_count, observation_count;
    const double *features;             /* a row for each input; NAN where unknown */
    const uint32_t *groups;             /* by input, below `input_count`: validation keeps a group together */
    const double *settings;             /* a row for each configuration; NAN is unlike every value */
    const bool *is_category;            /* by parameter: its settings are codes without an order */
    const SwtObservation *observations; /* in any order, with repeats; every input has a success */
    const bool *is_barred;              /* NULL, or by configuration: learnt from, but never predicted */
    size_t default_config;              /* stays a candidate however slow it is; or SIZE_MAX */
    bool (*admits)(void *context, size_t input, size_t config); /* the constraints; NULL for none */
    void *context;
    size_t size_count; /* the first features, at most SWT_MOST_AXES, are the extents of one size */
} SwtExamples;

/* Two baselines to compare with, and the four models that a predictor blends. */
typedef enum {
    SWT_EXPERT_FIXED,   /* one configuration for all inputs */
    SWT_EXPERT_NEAREST, /* what was measured on the nearest input */
    SWT_EXPERT_NEAREST_5,
    SWT_EXPERT_SOFTMAX,
    SWT_EXPERT_FOREST,  /* extremely randomised trees */
    SWT_EXPERT_PROCESS, /* a Gaussian process over configurations and inputs together */
    SWT_EXPERT_COUNT,
} SwtExpert;

extern const char *const swt_expert_names[SWT_EXPERT_COUNT];

/* Mean speeds on held-out inputs; NAN with a single group, and for an expert that had too few or too many.
 */
typedef struct {
    float blend, best_of_three, experts[SWT_EXPERT_COUNT];
    float measured_share; /* of the blend's picks; the speeds of the others are estimates */
    float weights[SWT_EXPERT_COUNT];
} SwtQuality;

typedef struct SwtPredictor SwtPredictor;

/* Needs at least one input. NULL when memory runs out. */
SwtPredictor *swt_predictor_train(const SwtExamples *examples);
void swt_predictor_free(SwtPredictor *predictor);

/* The predictor as bytes, which it owns, and a predictor from a copy of them. Loading gives NULL for bytes
 * that are damaged, of another release or byte order, or made for other counts. */
const void *swt_predictor_bytes(const SwtPredictor *predictor, size_t *size);
SwtPredictor *swt_predictor_load(const void *bytes, size_t size, size_t input_count, size_t feature_count);

/* How many candidates the predictor in these bytes had, if an earlier release made it; else 0. */
size_t swt_predictor_earlier_candidate_count(const void *bytes, size_t size);

const SwtQuality *swt_predictor_quality(const SwtPredictor *predictor);

/* From now on those of `experts`, which has a bit for each, answer with equal weights if they were trained.
 */
void swt_predictor_choose_experts(SwtPredictor *predictor, unsigned experts);

/* Candidates are the configurations that it can predict. */
size_t swt_predictor_candidate_count(const SwtPredictor *predictor);
size_t swt_predictor_config(const SwtPredictor *predictor, size_t candidate);

/* On one of the examples' inputs. Where it was not measured there, a small part of its estimate: so it ranks
 * after all that were. */
float swt_predictor_speed(const SwtPredictor *predictor, size_t input, size_t candidate);

typedef struct {
    uint32_t candidate;
    float score;
    float confidence; /* the speed to expect, judged by held-out inputs and lowered for far ones */
} SwtGuess;

typedef struct {
    size_t count;
    SwtGuess guesses[SWT_MOST_CANDIDATES]; /* best first; none failed on the nearest input */
    size_t nearest;                        /* of the examples' inputs; the first among equals */
    float distance;                        /* to it, in standard deviations a feature */
    bool is_far;
} SwtRanking;

/* Several threads may rank at once. Fails only when memory runs out. */
bool swt_predictor_rank(const SwtPredictor *predictor, const double *features, SwtRanking *ranking);

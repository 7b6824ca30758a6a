/* Private to predict/learning: a Gaussian process of speed over configurations and inputs together. Two
 * results covary by
 *
 *     like(configurations) * (SHARED + VARYING * like(inputs))
 *     + same(configurations) * (OWN + OWN_VARYING * like(inputs))
 *     + same(inputs) * OFFSET + same(results) * NOISE
 *
 * A likeness is exp(-distance), with a fitted weight for each parameter or feature. So a result speaks for
 * like configurations on like inputs, and a lucky time is outvoted. The offset allows for each search having
 * come more or less near to its input's true best. */
#pragma once

#include "predict/learning/evidence.h"
#include "predict/learning/factor.h"

enum { SWT_MOST_KNOWN = 384 };

typedef enum {
    SWT_VARIANCE_SHARED,
    SWT_VARIANCE_VARYING,
    SWT_VARIANCE_OWN,
    SWT_VARIANCE_OWN_VARYING,
    SWT_VARIANCE_OFFSET,
    SWT_VARIANCE_NOISE,
    SWT_VARIANCE_COUNT,
} SwtVariance;

typedef struct {
    const SwtEvidence *evidence;
    const SwtPredictor *predictor;
    size_t parameter_count; /* those that vary */
    float *settings; /* by configuration: numbers on a logarithmic scale from 0 to 1; codes as they are */
    SwtLanes *chosen_settings; /* by parameter, for the configurations of the last swt_process_compare */

    size_t unknown_count;
    float *unknowns; /* the next three in a row */
    float *variances, *parameter_weights, *feature_weights;

    /* The known results, input after input. The last arrays are padded. */
    size_t first_input, input_count, count;
    float input_likenesses[SWT_FEW_INPUTS][SWT_FEW_INPUTS]; /* by place: from `first_input` on */
    float mean, deviation;                                  /* of their speeds */
    uint32_t places[SWT_MOST_KNOWN], configs[SWT_MOST_KNOWN];
    float whitened_scores[SWT_MOST_KNOWN]; /* a score is a standardised speed */
    float coefficients[SWT_MOST_KNOWN];    /* the inverse of the covariances, times the scores */
    SwtPanels factor;                      /* of the covariances */
} SwtProcess;

/* Its unknowns start at their usual values. The predictor's points must be set. All memory is the scratch's.
 */
SwtProcess *swt_process_new(const SwtEvidence *evidence, const SwtPredictor *predictor, SwtScratch *scratch);

/* Forgets all results, and learns up to `most` of up to SWT_FEW_INPUTS inputs. Of too many, each input's
 * fastest and an even sample of the rest stand for all. */
void swt_process_learn(SwtProcess *process, size_t first_input, size_t input_count, size_t most);

/* Fills `height` rows of a panel with the likenesses of known results to SWT_LANES configurations. */
void swt_process_compare(const SwtProcess *process, const uint32_t *configs, size_t height, SwtLanes *panel);

/* Of two settings. NAN is far from all. */
static inline float swt_process_gap(float one, float other)
{
    float gap = __builtin_fabsf(one - other);
    return gap < 1 ? gap : 1;
}

/* How two results covary, but for the offset and the noise. */
static inline float swt_process_bond(const float *variances, float likeness, bool is_same, float nearness)
{
    float own = variances[SWT_VARIANCE_OWN] + variances[SWT_VARIANCE_OWN_VARYING] * nearness;
    return likeness * (variances[SWT_VARIANCE_SHARED] + variances[SWT_VARIANCE_VARYING] * nearness) +
           (is_same ? own : 0);
}

/* process_fit.c: moves the unknowns to the values that make all inputs' results likeliest. */
bool swt_process_fit(SwtProcess *process, SwtScratch *scratch);

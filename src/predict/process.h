/* Private to src/predict: a Gaussian process of speed over configurations and inputs together. Two results
 * covary by
 *
 *     like(configurations) * (SHARED + VARYING * like(inputs))
 *     + same(configurations) * (OWN + OWN_VARYING * like(inputs))
 *     + same(inputs) * OFFSET + same(results) * NOISE
 *
 * A likeness is exp(-distance), with a fitted weight for each parameter or feature. So a result speaks for
 * like configurations on like inputs, and a lucky time is outvoted. The offset allows for each search having
 * come more or less near to its input's true best. */
#pragma once

#include "predict/evidence.h"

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
    uint32_t place; /* of its input, among the process's */
    uint32_t config;
    float score; /* its speed, standardised */
} SwtKnown;

typedef struct {
    const SwtEvidence *evidence;
    const SwtPredictor *predictor;
    size_t parameter_count; /* those that vary */
    float *settings; /* by configuration: numbers on a logarithmic scale from 0 to 1; codes as they are */

    size_t unknown_count;
    float *unknowns; /* the next three in a row */
    float *variances, *parameter_weights, *feature_weights;

    SwtFold inputs;
    float input_likenesses[SWT_FEW_INPUTS][SWT_FEW_INPUTS];
    size_t count;
    SwtKnown known[SWT_MOST_KNOWN];
    float mean, deviation;                        /* of their speeds */
    float factor[SWT_MOST_KNOWN][SWT_MOST_KNOWN]; /* Cholesky's, of their covariances */
    float coefficients[SWT_MOST_KNOWN];           /* the inverse of those, times the scores */
} SwtProcess;

/* Its unknowns start at their usual values. The predictor's points must be set. All memory is the scratch's.
 */
SwtProcess *swt_process_new(const SwtEvidence *evidence, const SwtPredictor *predictor, SwtScratch *scratch);

/* Forgets all results, and learns those of up to SWT_FEW_INPUTS inputs. Of too many, each input's fastest and
 * an even sample of the rest stand for all. */
void swt_process_learn(SwtProcess *process, SwtFold inputs);

/* process_fit.c: moves the unknowns to the values that make these inputs' results likeliest. */
bool swt_process_fit(SwtProcess *process, SwtFold inputs, SwtScratch *scratch);

/* Sets the evidence's unmeasured speeds, each from its input's own results. */
void swt_process_estimate(SwtProcess *process, SwtEvidence *evidence);

/* Replaces the unmeasured ones among `speeds`, which lie as the evidence's do, by what it knows now. */
void swt_process_complete(const SwtProcess *process, float *speeds);

/* Makes the predictor's expert answer as the process does now. */
void swt_process_store(const SwtProcess *process, SwtPredictor *predictor);

static inline float swt_process_gap(const SwtProcess *process, size_t one, size_t other, size_t parameter)
{
    const float *column = process->settings + parameter;
    float gap =
        __builtin_fabsf(column[one * process->parameter_count] - column[other * process->parameter_count]);
    return one == other ? 0 : gap < 1 ? gap : 1;
}

float swt_process_likeness(const SwtProcess *process, size_t one_config, size_t other_config);

/* Solves the factor for `vector`, which is 0 before `first`. */
void swt_process_whiten(const SwtProcess *process, float *vector, size_t first);

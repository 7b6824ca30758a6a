/* Private to predict/learning: what the process expects of the candidates. */
#pragma once

#include "predict/learning/process.h"

/* Sets the evidence's unmeasured speeds, each from its input's own results. */
void swt_posterior_estimate(SwtProcess *process, SwtEvidence *evidence);

typedef struct SwtPosterior SwtPosterior;

/* Has the process learn from all inputs. All memory is the scratch's. */
SwtPosterior *swt_posterior_new(SwtProcess *process, SwtScratch *scratch);

/* Makes the predictor's expert answer as a process would that knew only the results on the fold's inputs.
 * Fails only when memory runs out. */
bool swt_posterior_store(SwtPosterior *posterior, const SwtFold *fold, SwtPredictor *predictor);

/* After a fold of all inputs was stored: replaces the unmeasured ones among `speeds`, which lie as the
 * evidence's do. */
void swt_posterior_complete(const SwtPosterior *posterior, const SwtPredictor *predictor, float *speeds);

/* Private to predict/learning: the Gaussian process of speed over configurations and inputs together. Two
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

#include "predict/learning/speed_table.h"

typedef struct SwtSpeedProcess SwtSpeedProcess;

/* The predictor's points must be set. If it has this expert, the variances and weights are fitted to all
 * inputs. All memory is the scratch's. */
SwtSpeedProcess *swt_speed_process_new(SwtSpeedTable *table, SwtPredictor *predictor,
                                       SwtScratchMemory *scratch);

/* Sets the table's unmeasured speeds, each from its input's own results. */
void swt_speed_process_estimate(SwtSpeedProcess *process);

/* Makes the predictor's expert answer from the results on the fold's inputs. */
void swt_speed_process_store(SwtSpeedProcess *process, const SwtFold *fold);

/* After a fold of all inputs was stored: replaces the unmeasured ones among `speeds`, which lie as the
 * table's do. */
void swt_speed_process_complete(SwtSpeedProcess *process, float *speeds);

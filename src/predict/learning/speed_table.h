/* Private to predict/learning: turns observations, which may differ from input to input, into a full row of
 * speeds for each input. */
#pragma once

#include "predict/learning/model.h"

typedef struct {
    const SwtExamples *examples;
    SwtObservation *results; /* by input and then fastest first, one for each configuration that it tried */
    size_t *starts;          /* by input, and one more: positions in `results` */
    uint32_t configs[SWT_MOST_CANDIDATES];
    size_t candidate_count;

    /* By input and candidate, from that input's own results alone. */
    float *speeds;
    float *doubts;             /* 0 where measured, up to 1 where its results say nothing */
    float *means, *deviations; /* by input */
} SwtSpeedTable;

/* Leaves the unmeasured speeds to swt_speed_process_estimate. All memory is the scratch's. */
bool swt_speed_table_gather(SwtSpeedTable *table, const SwtExamples *examples, SwtScratchMemory *scratch);

/* Writes the predictor's speeds for the fold's inputs, which lend each other what they know. */
void swt_speed_table_pool(const SwtSpeedTable *table, const SwtFold *fold, SwtPredictor *predictor);

#define SWT_LEAST_SPEED 1e-6F /* of a success */

static inline float swt_result_speed(const SwtSpeedTable *table, const SwtObservation *result)
{
    double speed = table->results[table->starts[result->input]].time / result->time;
    return result->time < __builtin_inf() ? swt_clamp((float)speed, SWT_LEAST_SPEED, 1) : 0;
}

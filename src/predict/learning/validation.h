/* Private to predict/learning: judges the experts and their blend by their answers for held-out inputs. */
#pragma once

#include "predict/learning/speed_table.h"

#define SWT_RULED_OUT (-1.0F)

typedef struct {
    SwtPredictor *predictor;
    const SwtSpeedTable *table;
    uint32_t *folds;   /* by input: the one that held it out */
    float *answers;    /* by input, expert and candidate; SWT_RULED_OUT for one that could not be predicted */
    double *distances; /* by input: to its nearest in that fold */
    float *truths;     /* by input and candidate: the speed as measured, else as all results make likeliest */
} SwtValidation;

static inline float *swt_validation_answer(const SwtValidation *validation, size_t input, SwtExpert expert)
{
    return validation->answers + (input * SWT_EXPERT_COUNT + expert) * validation->predictor->width;
}

/* Sets the predictor's quality and calibration. */
void swt_validation_judge(SwtValidation *validation);

/* A training job: the settings, the scaled rows and their order. */
#pragma once

#include "kernels/logreg/model.h"
#include "swarmtune/workload.h"

typedef struct {
    SwtLogregTable table; /* scaled */
    SwtLogregModel model; /* its weights are 0 until they are fetched */
    uint32_t *order;      /* the training rows as each iteration visits them, then the held-out rows */
    size_t rows, held_out_rows, batch_rows, iterations;
    /* By L-BFGS on all rows, since no setting asks for gradient descent. The rate is then 0, and so are the
     * iterations until they are fetched. */
    bool minimises, has_converged;
    double rate;
    bool rate_fades; /* evenly, from one iteration to the next, towards 0 */
    bool is_double;

    size_t class_rows[SWT_LOGREG_MAX_CLASSES];    /* in training */
    double class_weights[SWT_LOGREG_MAX_CLASSES]; /* whose mean over the training rows is 1 */
    double *penalties; /* for each feature: the loss gains half of this times its squared weight */
    /* Where two classes have unequal weights, `order` begins with the rows of class 0. */
    bool is_weighted, is_penalised;
} SwtLogregTraining;

/* Reads the file and the settings. Clear `training` after a failure too. */
void swt_logreg_training_load(SwtLogregTraining *training, SwtHost *host, const char *path);
void swt_logreg_training_clear(SwtLogregTraining *training);

/* On the training rows, after an iteration, with the classes' weights. */
typedef struct {
    double log_loss, mse;
    double ms; /* since L-BFGS began; 0 in a descent */
} SwtLogregProgress;

/* The descent in plain serial C, in double precision. `weights` has a place for each feature and the bias,
 * and `history` for each iteration. */
void swt_logreg_reference(const SwtLogregTraining *training, double *weights, SwtLogregProgress *history);

/* An estimate of the loss's second derivatives, which makes the steps of L-BFGS nearly those of Newton's
 * method, whatever the features' tails and correlations. */
#pragma once

#include "kernels/logreg/training.h"

/* Of one output. The features are taken about their centres, which sets the bias apart. */
typedef struct {
    size_t features;
    bool is_diagonal; /* for many features */
    double bias;
    double *centres;
    double *factor; /* Cholesky's, of the features' matrix: its lower triangle, row by row, or its diagonal */
} SwtLogregCurvature;

/* Takes one for each output at `weights` from about `rows` of the training rows. The diagonal is raised by
 * the share `ridge`, so that features that repeat others do not magnify rounding errors. */
void swt_logreg_curvature_take(SwtLogregCurvature *curvatures, const SwtLogregTraining *training,
                               const double *weights, size_t rows, double ridge);
void swt_logreg_curvature_clear(SwtLogregCurvature *curvature);

/* Multiplies a vector of the features and the bias by the inverse. */
void swt_logreg_curvature_solve(const SwtLogregCurvature *curvature, double *vector);

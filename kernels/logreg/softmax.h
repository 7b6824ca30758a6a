/* The device's sums for three classes or more. */
#pragma once

#include "kernels/logreg/training.h"

typedef struct {
    cl_mem data, labels; /* the caller's, as softmax.cl describes them */
    size_t vector, group_size;
    cl_kernel find_errors, add_products;
} SwtLogregSoftmax;

/* Takes up the present configuration. `softmax` starts as zeros. */
void swt_logreg_softmax_reset(SwtLogregSoftmax *softmax, SwtHost *host, cl_mem data, cl_mem labels);
void swt_logreg_softmax_clear(SwtLogregSoftmax *softmax);

/* As SwtLogregSums. */
SwtLogregProgress swt_logreg_softmax_sums(const SwtLogregSoftmax *softmax, SwtHost *host,
                                          const SwtLogregTraining *training, const double *weights,
                                          double *gradient);

/* The device's sums for three classes or more. */
#pragma once

#include "kernels/logreg/training.h"

/* As SwtLogregSums. softmax.cl describes `data` and `labels`. */
SwtLogregProgress swt_logreg_softmax_sums(SwtHost *host, const SwtLogregTraining *training, cl_mem data,
                                          cl_mem labels, const double *weights, double *gradient);

/* The area under the ROC curve. */
#pragma once

#include "kernels/logreg/model.h"

/* The chance that a row of class 1 scores above one of class 0, with ties as halves. For several classes, the
 * mean of each against the others. NaN where the rows are all of one class. `rows` is as for
 * swt_logreg_score. */
double swt_logreg_auc(const double *weights, const SwtLogregTable *table, const uint32_t *rows, size_t count);

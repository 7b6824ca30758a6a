/* Finds the weights of the least loss by L-BFGS. */
#pragma once

#include "kernels/logreg/training.h"

/* The means over the training rows at `weights`: the losses, and the gradient of the log-loss. They have the
 * classes' weights, but no penalty. */
typedef SwtLogregProgress SwtLogregSums(void *data, const double *weights, double *gradient);

/* Those of the host, in double precision, for a SwtLogregTraining. */
SwtLogregSums swt_logreg_host_sums;

/* Starts from zeros and goes as far as the precision of `sums` allows. The host's sums then confirm the
 * minimum, or go the rest of the way. Leaves a SwtLogregProgress in `history` for each iteration, and at
 * least one; its loss has the penalty. False if the iterations ran out. */
bool swt_logreg_minimise(const SwtLogregTraining *training, SwtLogregSums *sums, void *data, double *weights,
                         GArray *history);

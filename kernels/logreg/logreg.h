/* Logistic regression , as a workload. */
#pragma once

#include "kernels/logreg/training.h"

extern const SwtWorkload swt_logreg_workload;

/* Reads the last run's weights into the model of the workload's state, `data`, and returns its job. `history`
 * is set to a list with an entry for each iteration. The state owns both. */
const SwtLogregTraining *swt_logreg_fetch(SwtHost *host, void *data, const SwtLogregProgress **history);

/* What the settings add to the plain log-loss: weights for the classes, and a penalty on the model's. */
#pragma once

#include "kernels/logreg/training.h"

/* Sets `class_weights`, `penalties` and their flags, once the rows are split and the scales known. */
void swt_logreg_objective_load(SwtLogregTraining *training, SwtHost *host, const char *path);

/* The penalty at `weights`. Its slope is added to `gradient`. */
double swt_logreg_penalise(const SwtLogregTraining *training, const double *weights, double *gradient);

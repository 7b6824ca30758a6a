/* Measuring the training kernels. */
#pragma once

#include "tune/run.h"

/* Measures on each device of `setup` what is not stored yet, and tells `progress` of each launch. Adds
 * `devices` to `json`, each with the `quality` of predictions for `held_out` launches: of the blend, kNN,
 * softmax, the best fixed choice and the launch's own. */
bool swt_train_kernels(const SwtRunSetup *setup, SwtNotes progress, cJSON *json, GError **error);

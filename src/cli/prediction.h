/* What `train` and `predict` share: showing a model's quality, and tables of times. */
#pragma once

#include "cli/command.h"
#include "tune/result.h"
#include "tune/training.h"

/* Goes into the command's JSON, and without --json to `stream`. */
SwtTrainingReport swt_training_report(const SwtInvocation *invocation, FILE *stream);

/* Trains on the two files, reports the quality and, if it `predicts`, answers for inputs without times. */
bool swt_learn_from_tables(SwtInvocation *invocation, const char *times_path, const char *features_path,
                           bool predicts, GError **error);

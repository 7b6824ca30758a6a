/* What the commands share of prediction: tables of times, and the report of held-out quality. */
#pragma once

#include "cli/command.h"
#include "predict/learning/predictor.h"
#include "tune/result.h"

/* Trains on the two files, reports the quality and, if it `predicts`, answers for the inputs without times.
 */
bool swt_learn_from_tables(SwtInvocation *invocation, const char *times_path, const char *features_path,
                           bool predicts, GError **error);

cJSON *swt_quality_json(const SwtQuality *quality);
void swt_quality_print(const SwtQuality *quality, FILE *stream);

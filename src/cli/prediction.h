/* What the commands share of prediction: tables of times, retraining, and the report of held-out quality. */
#pragma once

#include "cli/command.h"
#include "db/database.h"
#include "predict/learning/predictor.h"

/* Trains on the two files, reports the quality and, if it `predicts`, answers for the inputs without times.
 */
bool swt_learn_from_tables(SwtInvocation *invocation, const char *times_path, const char *features_path,
                           bool predicts, GError **error);

/* Brings the stored models up to date with changed results. A failure is only noted: the results are safe. */
void swt_retrain(SwtDatabase *database);

/* Adds a share, rounded to four places. */
void swt_json_add_share(cJSON *json, const char *key, double share);

cJSON *swt_quality_json(const SwtQuality *quality);
void swt_quality_print(const SwtQuality *quality, FILE *stream);

/* What a training or a scoring gives its user. Text for people goes to `stream`, unless that is NULL. */
#pragma once

#include "base/json.h"
#include "base/output.h"
#include "kernels/logreg/training.h"

void swt_logreg_report_score(FILE *stream, cJSON *json, const char *title, size_t rows, SwtLogregScore score);

/* Returns notes on what may be wrong with the model, to be freed. */
GStrv swt_logreg_report_training(const SwtLogregTraining *training, const SwtLogregProgress *history,
                                 cJSON *json, FILE *stream);

/* Writes and commits an open output. */
bool swt_logreg_save_model(const SwtLogregModel *model, SwtOutput *output, GError **error);

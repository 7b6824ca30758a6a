/* What a training or a scoring gives its user. Text for people goes to `stream`, unless that is NULL. */
#pragma once

#include "base/json.h"
#include "base/output.h"
#include "kernels/logreg/training.h"

cJSON *swt_logreg_list(const double *numbers, size_t count);

/* Names the classes, where there are more than two. */
void swt_logreg_report_classes(cJSON *json, const SwtLogregModel *model);

/* Scores rows as swt_logreg_score does, and reports that too. */
SwtLogregScore swt_logreg_report_score(FILE *stream, cJSON *json, const char *title, const double *weights,
                                       const SwtLogregTable *table, const uint32_t *rows, size_t count);

/* Returns notes on what may be wrong with the model, to be freed. */
GStrv swt_logreg_report_training(const SwtLogregTraining *training, const SwtLogregProgress *history,
                                 cJSON *json, FILE *stream);

/* Writes and commits an open output. */
bool swt_logreg_save_model(const SwtLogregModel *model, SwtOutput *output, GError **error);

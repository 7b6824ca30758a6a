/* Scores the rows of a table with a saved model, on the host. */
#pragma once

#include "base/json.h"
#include "kernels/logreg/table.h"

#include <stdio.h>

typedef struct {
    const char *table_path, *model_path;
    const char *output_path;      /* for each row's probability and class, or NULL */
    const char *label, *positive; /* NULL for the model's */
    SwtMissing missing;
} SwtLogregScoring;

/* Reports to `json`, and for people to `stream` unless that is NULL. `spare` takes its place where the output
 * may be standard output. */
bool swt_logreg_score_file(const SwtLogregScoring *scoring, cJSON *json, FILE *stream, FILE *spare,
                           GError **error);

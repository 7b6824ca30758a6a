/* Training on request, with a report of each model's quality on held-out inputs. */
#pragma once

#include "base/json.h"
#include "base/text_table.h"
#include "predict/learning/predictor.h"
#include "problem/problem.h"

typedef struct {
    cJSON *json; /* gets what the commands print */
    SwtNotes notes;
    void (*on_model)(const char *title, const SwtQuality *quality, void *data); /* or NULL */
    void *data;
} SwtTrainingReport;

/* Trains and stores the models of `problem`; without one, of the problem or kernel `name`; else all. */
bool swt_train_stored(const char *database_path, const char *name, const SwtProblem *problem,
                      const SwtTrainingReport *report, GError **error);

/* Trains on the two files. With `rows` it also predicts for the inputs without times, and adds a row each. */
bool swt_train_on_tables(const char *times_path, const char *features_path, SwtTextTable *rows,
                         const SwtTrainingReport *report, GError **error);

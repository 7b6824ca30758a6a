/* What models are trained on, and storing them. */
#pragma once

#include "db/database.h"
#include "db/model_rows.h"

typedef struct {
    SwtModelKey key;
    const char *problem, *kernel; /* of its latest run */
    bool is_processor;
    bool is_current; /* a model is stored, and the results have not changed since */
} SwtModelEntry;

/* Borrows from `subject`. A failure is reported by the next call that has an `error`. */
SwtModelKey swt_database_model_key(SwtDatabase *database, const SwtSubject *subject);

/* Everything that a model can be trained for, the most fitting first: of a current kernel, true to the latest
 * limits and objectives, without options of verifying, run last. It is an array of SwtModelEntry that frees
 * them. A NULL `problem_key` admits all. */
GArray *swt_database_model_entries(SwtDatabase *database, const char *problem_key, GError **error);

typedef struct {
    char *label, *driver;
    char *features;       /* JSON: an object of numbers */
    char *default_config; /* a key, or NULL */
    GArray *trials;       /* SwtStoredTrial */
    SwtStoredGoal goal;
} SwtTrainingInput;

typedef struct {
    char *stamp, *recipe, *default_config; /* the last may be NULL, and all are without results */
    gint64 last_run, recipe_run;
    GArray *inputs; /* SwtTrainingInput, the newest first */
} SwtTrainingSet;

/* Fills a zeroed set from one state of the database. */
bool swt_database_training_set(SwtDatabase *database, const SwtModelKey *key, SwtTrainingSet *set,
                               GError **error);
void swt_training_set_clear(SwtTrainingSet *set);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SwtTrainingSet, swt_training_set_clear)

/* Stores what was trained on `set`. A row without a predictor says that nothing could be. */
bool swt_database_store_model(SwtDatabase *database, const SwtTrainingSet *set, const SwtModelRow *row,
                              GError **error);

/* Calls `visit` if a current model is stored. */
bool swt_database_visit_model(SwtDatabase *database, const SwtModelKey *key,
                              void (*visit)(const SwtModelRow *row, void *context), void *context,
                              GError **error);

/* The keys of the configurations that have failed on an input, as a set. */
GHashTable *swt_database_failed_configs(SwtDatabase *database, const SwtModelKey *key, GError **error);

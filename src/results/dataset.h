/* Stored results in memory, with a column for each parameter. */
#pragma once

#include "db/query.h"

typedef struct {
    char *name;
    GPtrArray *values; /* as JSON; numbers in rising order, then texts. "" where a key lacks the name */
    GPtrArray *labels; /* the values as plain text */
    GArray *choices;   /* a guint for each result: its value's position */
} SwtDatasetColumn;

typedef struct {
    GPtrArray *columns;
    GArray *results; /* SwtResult, in the order of their first trials */
    GStringChunk *texts;
} SwtDataset;

/* `run`, a row of swt_database_runs, gives the columns their order. Samples are kept only `with_details`. */
SwtDataset *swt_dataset_load(SwtDatabase *database, const SwtScope *scope, const cJSON *run,
                             bool with_details, GError **error);
void swt_dataset_free(SwtDataset *dataset);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwtDataset, swt_dataset_free)

static inline const SwtResult *swt_dataset_result(const SwtDataset *dataset, guint row)
{
    return &g_array_index(dataset->results, SwtResult, row);
}

static inline guint swt_dataset_choice(const SwtDatasetColumn *column, guint row)
{
    return g_array_index(column->choices, guint, row);
}

bool swt_dataset_is_number(const SwtDatasetColumn *column, guint choice);

/* A value as a new item. */
cJSON *swt_dataset_value(const SwtDatasetColumn *column, guint choice);

/* The time of a result; NAN for a failure, and for a time that is not above 0. */
double swt_result_time(const SwtResult *result);

/* The rows that have a time, as guints, ranked as swt_database_best ranks them. */
GArray *swt_dataset_ranking(const SwtDataset *dataset);

/* From rows of swt_database_runs, the newest search of each subject, or else its newest run. Borrows the
 * rows. */
GPtrArray *swt_newest_runs(const cJSON *runs);

/* The scope of a run's subject, or of the run itself when the filter names it. */
SwtScope swt_scope_of(const cJSON *run, const SwtFilter *filter);

/* A table of times and a file of features, as examples for a predictor. The features file has `input`,
 * optionally `group`, and numeric columns, whose cells may be empty. */
#pragma once

#include "predict/learning/predictor.h"
#include "search/table.h"

typedef struct {
    SwtTable *table;
    SwtExamples examples;
    GArray *config_rows;   /* size_t, by configuration: its first row in the table */
    GPtrArray *new_inputs; /* the names of those with features and no times, in the file's order */
    GArray *new_features;  /* doubles, a row for each of them */
    size_t unused_count;   /* inputs with times, but without features or without a success */
    GPtrArray *blocks;     /* that `examples` points to */
} SwtTableExamples;

/* Fills a zeroed record. Fails unless some input has both features and a time. */
bool swt_table_examples_read(SwtTableExamples *read, const char *times_path, const char *features_path,
                             GError **error);
void swt_table_examples_clear(SwtTableExamples *read);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SwtTableExamples, swt_table_examples_clear)

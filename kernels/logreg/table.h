/* Rows of numbers with labels, read from CSV. */
#pragma once

#include "base/error.h"
#include "kernels/logreg/labels.h"

#include <stdint.h>

#define SWT_LOGREG_MAX_FEATURES 5000

/* A row that is kept takes three bytes or more, so that their number fits in 31 bits. */
#define SWT_LOGREG_MAX_BYTES ((size_t)4 << 30)

typedef enum { SWT_MISSING_REFUSE, SWT_MISSING_DROP, SWT_MISSING_MEAN } SwtMissing;
#define SWT_MISSING_WORDS "refuse|drop|mean"

typedef struct {
    const char *label;    /* NULL for the last column */
    const char *positive; /* the label of class 1, or NULL to find the classes */
    const char *ignored;  /* names separated by commas, or NULL */
    /* For new rows: the columns to take, in this order. Labels may then be absent, and no row is dropped. */
    const char *const *features;
    GStrv class_names; /* for new rows: the model's */
    SwtMissing missing;
} SwtLogregColumns;

typedef struct {
    size_t rows, features, classes, dropped_rows;
    char *label; /* the name of their column, if any */
    GStrv names;
    GStrv class_names; /* NULL for two classes */
    double *values;    /* row by row; NaN where one is missing */
    uint8_t *labels;   /* the classes, from 0; NULL unless every row has one */
} SwtLogregTable;

/* Clear `table` after a failure too. */
bool swt_logreg_table_read(SwtLogregTable *table, const char *path, const SwtLogregColumns *columns,
                           GError **error);
void swt_logreg_table_clear(SwtLogregTable *table);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SwtLogregTable, swt_logreg_table_clear)

/* Finds the classes that a column's labels stand for. */
#pragma once

#include "base/csv.h"

#define SWT_LOGREG_MAX_CLASSES 100

/* One spelling. */
typedef struct {
    char *text;
    double number;     /* or NaN */
    size_t line, rows; /* the first with it, and their count */
    uint8_t class_index;
} SwtLogregLabel;

/* Whether `name` is the same number as the label, or the same text in any letter case. */
bool swt_logreg_label_is(const SwtLogregLabel *label, const char *name);

/* NaN for any other text. */
double swt_logreg_number(const char *text);

/* The label's number, or 1 and 0 for the words that stand for those. */
double swt_logreg_label_value(const SwtLogregLabel *label);

/* The sorted names of the classes, where the labels have three or more and are no spellings of 0 and 1; else
 * NULL. A label in a single row makes no class. `labels` holds pointers. */
GStrv swt_logreg_name_classes(const GPtrArray *labels);

/* Sets each label's class: its place among `names`, or 0 or 1 where that is NULL. */
bool swt_logreg_classify(const GPtrArray *labels, GStrv names, const SwtCsv *csv, size_t column,
                         GError **error);

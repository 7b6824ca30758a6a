/* Cuts CSV text into rows of cells, one at a time. The text is UTF-8, and is left as it is. */
#pragma once

#include "base/error.h"

/* Set the first four, and zero the rest. */
typedef struct {
    char separator;
    char decimal_mark; /* 0 to read no numbers; else the separator must be no part of one, or this mark */
    size_t max_cells;
    size_t line; /* counts the lines that are read */

    size_t count, capacity;
    char **cells;    /* in `text`, without the spaces around them */
    double *numbers; /* of the cells that are plainly numbers, and NaN for the others */
    GString *text;
} SwtRecord;

/* Reads the row at `start`, which must end by `end`, the end of a line. Returns where the next one starts, or
 * NULL with an error that names no place. */
const char *swt_record_read(SwtRecord *record, const char *start, const char *end, GError **error);

void swt_record_clear(SwtRecord *record);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SwtRecord, swt_record_clear)

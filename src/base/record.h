/* Cuts CSV text into rows of cells, one at a time, with libcsv. The text is UTF-8, and is left as it is. */
#pragma once

#include "base/error.h"

/* Set the first three, and zero the rest. */
typedef struct {
    char separator;
    size_t max_cells;
    size_t line; /* counts the lines that are read */

    size_t count, capacity;
    char **cells; /* in `text`, without the spaces around them */
    GString *text;
} SwtCsvRecord;

/* Reads the row at `start`, which must end by `end`, the end of a line. Returns where the next one starts, or
 * NULL with an error that names no place. */
const char *swt_record_read(SwtCsvRecord *record, const char *start, const char *end, GError **error);

void swt_record_clear(SwtCsvRecord *record);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SwtCsvRecord, swt_record_clear)

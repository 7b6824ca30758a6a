/* CSV in UTF-8, plain or compressed, as spreadsheets and people write it. */
#pragma once

#include "base/error.h"

#include <stdint.h>

#define SWT_CSV_MAX_BYTES ((size_t)1 << 30)
#define SWT_CSV_MAX_COLUMNS 8192
#define SWT_CSV_NO_COLUMN SIZE_MAX

typedef struct SwtCsv SwtCsv;

/* The header is the first row that has a column named `key`, in any letter case, between commas, semicolons,
 * tabs or bars. Left out are rows above it, empty rows, repeats of it, empty columns, and an unnamed first
 * column. Fails when two columns share a name, or a row has more or fewer cells than the header. With a
 * NULL `key` it is the first row of several cells that ends in a word and holds no other separator. */
SwtCsv *swt_csv_read(const char *path, const char *key, GError **error);
/* The same, where `other_key` serves if no row has `key`. */
SwtCsv *swt_csv_read_either(const char *path, const char *key, const char *other_key, GError **error);
void swt_csv_free(SwtCsv *csv);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwtCsv, swt_csv_free)

size_t swt_csv_column_count(const SwtCsv *csv);
size_t swt_csv_row_count(const SwtCsv *csv);
const char *swt_csv_name(const SwtCsv *csv, size_t column);

/* Whether names agree in any letter case, where a space or a hyphen may stand for an underscore. */
bool swt_csv_same_name(const char *left, const char *right);

/* The column of that name, as swt_csv_same_name judges, or SWT_CSV_NO_COLUMN. */
size_t swt_csv_column(const SwtCsv *csv, const char *name);

/* The cell without the spaces around it. Rows count from 0, below the header. */
const char *swt_csv_cell(const SwtCsv *csv, size_t row, size_t column);

/* The line of the file, from 1, on which the row ends. */
size_t swt_csv_line(const SwtCsv *csv, size_t row);

/* The cell as a finite number, with the decimal mark that the file's numbers show and any digit groups.
 * Fails on anything else, and on "1,234" when nothing in the file tells what the comma means. */
bool swt_csv_number(const SwtCsv *csv, size_t row, size_t column, double *number, GError **error);

/* Sets an input error, "FILE: line 3, column 'NAME': ...", and returns false. */
bool swt_csv_fail_at(const SwtCsv *csv, size_t line, size_t column, GError **error, const char *format, ...)
    G_GNUC_PRINTF(5, 6);
#define swt_csv_fail(csv, row, ...) swt_csv_fail_at(csv, swt_csv_line(csv, row), __VA_ARGS__)

/* For large files: as swt_csv_read, for up to `limit` bytes, but it keeps no rows. They come in parts, which
 * threads may visit at once. */
SwtCsv *swt_csv_open(const char *path, const char *key, size_t limit, GError **error);
size_t swt_csv_part_count(const SwtCsv *csv);
size_t swt_csv_most_rows(const SwtCsv *csv, size_t part);

/* It lasts for one visit. */
typedef struct {
    const SwtCsv *csv;
    size_t line;
    const char *const *cells;
} SwtCsvRow;

/* Visits a part's rows in order, until one is bad or the visitor fails. */
typedef bool SwtCsvVisitor(const SwtCsvRow *row, void *data, GError **error);
bool swt_csv_visit(const SwtCsv *csv, size_t part, SwtCsvVisitor *visit, void *data, GError **error);

/* As swt_csv_number. */
bool swt_csv_row_number(const SwtCsvRow *row, size_t column, double *number, GError **error);

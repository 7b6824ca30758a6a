#include "kernels/logreg/table.h"

#include "io/array.h"
#include "io/csv.h"

#include <math.h>

typedef struct {
    const char *path;
    const SwtLogregColumns *wanted;
    SwtCsv *csv;
    size_t label;
    GArray *columns;              /* size_t, for each feature */
    bool has_zero, has_minus_one; /* among the labels so far */
} Reader;

static bool is_one_of(const char *cell, const char *const *words)
{
    while (*words && g_ascii_strcasecmp(cell, *words) != 0)
        words++;
    return *words;
}

static bool is_missing(const char *cell)
{
    return !g_ascii_isdigit(*cell) && is_one_of(cell, (const char *const[]){"", "?", "-", "NA", "N/A", "#N/A",
                                                                            "NaN", "null", "None", NULL});
}

/* 1, 0, or -1 for a cell that is no word for yes or no. */
static int truth_of(const char *cell)
{
    if (is_one_of(cell, (const char *const[]){"true", "yes", "t", "y", NULL}))
        return 1;
    return is_one_of(cell, (const char *const[]){"false", "no", "f", "n", NULL}) ? 0 : -1;
}

static bool read_label(Reader *reader, size_t row, uint8_t *label, GError **error)
{
    const char *cell = swt_csv_cell(reader->csv, row, reader->label), *positive = reader->wanted->positive;
    double number = NAN;
    if (!swt_csv_number(reader->csv, row, reader->label, &number, NULL))
        number = truth_of(cell) < 0 ? NAN : truth_of(cell);
    if (positive) {
        char *end = NULL;
        *label =
            g_ascii_strcasecmp(cell, positive) == 0 || (number == g_ascii_strtod(positive, &end) && !*end);
        return true;
    }
    *label = number == 1;
    reader->has_zero |= number == 0;
    reader->has_minus_one |= number == -1;
    if (reader->has_zero && reader->has_minus_one)
        return swt_csv_fail(
            reader->csv, row, reader->label, error,
            "both -1 and 0 are among the labels; --positive 1 sets class 1 against all others");
    return number == 1 || number == 0 || number == -1 ||
           swt_csv_fail(reader->csv, row, reader->label, error,
                        "the label '%.40s' is not 0/1, -1/1, true/false or yes/no; name the label of class 1 "
                        "with --positive",
                        cell);
}

static bool read_value(const Reader *reader, size_t row, size_t column, double *value, GError **error)
{
    if (swt_csv_number(reader->csv, row, column, value, NULL))
        return true;
    const char *cell = swt_csv_cell(reader->csv, row, column);
    *value = truth_of(cell);
    if (*value >= 0)
        return true;
    if (!is_missing(cell)) {
        swt_csv_number(reader->csv, row, column, value, error);
        if (row == 0 && !reader->wanted->features && error) {
            g_autofree char *cause = (*error)->message;
            (*error)->message = g_strconcat(cause, "; --ignore leaves a column out", NULL);
        }
        return false;
    }
    *value = NAN;
    return reader->wanted->missing != SWT_MISSING_REFUSE ||
           swt_csv_fail(reader->csv, row, column, error,
                        "the value is missing; %s--missing mean puts in the column's mean",
                        reader->wanted->features ? "" : "--missing drop leaves such rows out, and ");
}

static bool find_column(const Reader *reader, const char *name, size_t *column, GError **error)
{
    *column = swt_csv_column(reader->csv, name);
    return *column != SWT_CSV_NO_COLUMN ||
           swt_fail(error, SWT_ERROR_INPUT, "%s: there is no column '%s'", reader->path, name);
}

static bool choose_named_columns(Reader *reader, GError **error)
{
    for (const char *const *name = reader->wanted->features; *name; name++) {
        size_t column = 0;
        if (!find_column(reader, *name, &column, error))
            return false;
        g_array_append_val(reader->columns, column);
    }
    return true;
}

static bool choose_other_columns(Reader *reader, GError **error)
{
    g_autofree bool *is_left_out = g_new0(bool, swt_csv_column_count(reader->csv));
    is_left_out[reader->label] = true;
    g_auto(GStrv) ignored = g_strsplit(reader->wanted->ignored ?: "", ",", -1);
    for (char **name = ignored; *name; name++) {
        size_t column = 0;
        if (!find_column(reader, g_strstrip(*name), &column, error))
            return false;
        is_left_out[column] = true;
    }
    for (size_t column = 0; column < swt_csv_column_count(reader->csv); column++)
        if (!is_left_out[column])
            g_array_append_val(reader->columns, column);
    return (reader->columns->len > 0 && reader->columns->len <= SWT_LOGREG_MAX_FEATURES) ||
           swt_fail(error, SWT_ERROR_INPUT, "%s: there are %u columns beside the label, and it takes 1 to %d",
                    reader->path, reader->columns->len, SWT_LOGREG_MAX_FEATURES);
}

static bool read_row(Reader *reader, size_t row, SwtLogregTable *table, GError **error)
{
    bool is_new = reader->wanted->features, is_whole = true;
    double *values = table->values + table->rows * table->features;
    for (size_t feature = 0; feature < table->features; feature++) {
        if (!read_value(reader, row, g_array_index(reader->columns, size_t, feature), &values[feature],
                        error))
            return false;
        is_whole &= !isnan(values[feature]);
    }
    bool has_label = table->labels && !is_missing(swt_csv_cell(reader->csv, row, reader->label));
    if (has_label && !read_label(reader, row, &table->labels[table->rows], error))
        return false;
    if (is_new && !has_label)
        g_clear_pointer(&table->labels, g_free);
    else if (!has_label && reader->wanted->missing == SWT_MISSING_REFUSE)
        return swt_csv_fail(reader->csv, row, reader->label, error,
                            "the label is missing; --missing drop leaves such rows out");
    if (is_new || (has_label && (is_whole || reader->wanted->missing == SWT_MISSING_MEAN)))
        table->rows++;
    else
        table->dropped_rows++;
    return true;
}

bool swt_logreg_table_read(SwtLogregTable *table, const char *path, const SwtLogregColumns *columns,
                           GError **error)
{
    g_autoptr(SwtCsv) csv =
        swt_csv_read(path, columns->features ? columns->features[0] : columns->label, error);
    if (!csv)
        return false;
    g_autoptr(GArray) chosen = g_array_new(false, false, sizeof(size_t));
    size_t label = columns->label ? swt_csv_column(csv, columns->label) : swt_csv_column_count(csv) - 1;
    Reader reader = {.path = path, .wanted = columns, .csv = csv, .label = label, .columns = chosen};
    if (!(columns->features ? choose_named_columns : choose_other_columns)(&reader, error))
        return false;
    size_t rows = swt_csv_row_count(csv);
    if (rows == 0)
        return swt_fail(error, SWT_ERROR_INPUT, "%s: there are no rows below the header", path);

    table->features = chosen->len;
    table->names = g_new0(char *, chosen->len + 1);
    for (size_t feature = 0; feature < chosen->len; feature++)
        table->names[feature] = g_strdup(swt_csv_name(csv, g_array_index(chosen, size_t, feature)));
    if (label != SWT_CSV_NO_COLUMN) {
        table->label = g_strdup(swt_csv_name(csv, label));
        table->labels = g_malloc(rows);
    }
    table->values = swt_resize_array(NULL, rows * table->features, sizeof *table->values);
    if (!table->values)
        return swt_fail(error, SWT_ERROR_MACHINE, "%s: out of memory", path);
    for (size_t row = 0; row < rows; row++)
        if (!read_row(&reader, row, table, error))
            return false;
    return true;
}

void swt_logreg_table_clear(SwtLogregTable *table)
{
    g_free(table->label);
    g_strfreev(table->names);
    g_free(table->values);
    g_free(table->labels);
}

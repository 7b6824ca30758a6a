#include "kernels/logreg/table.h"

#include "base/array.h"
#include "base/csv.h"
#include "base/csv_text.h"
#include "base/parallel.h"

#include <math.h>

/* What one thread makes of a part of the file. */
typedef struct {
    const struct Reader *reader;
    size_t first_row, rows, dropped_rows;
    GArray *labels; /* SwtLogregLabel; until the parts are joined, a row has its place here */
    bool lacks_label;
    GError *error;
} Part;

typedef struct Reader {
    const char *path;
    const SwtLogregColumns *wanted;
    SwtCsv *csv;
    size_t label;
    double positive; /* as a number, or NaN */
    GArray *columns; /* size_t, for each feature */
    SwtLogregTable *table;
    Part *parts;
} Reader;

static bool read_label(Part *part, const SwtCsvRow *row, uint8_t *place, GError **error)
{
    const Reader *reader = part->reader;
    const char *cell = row->cells[reader->label], *positive = reader->wanted->positive;
    for (size_t index = 0; index < part->labels->len; index++) {
        SwtLogregLabel *known = &g_array_index(part->labels, SwtLogregLabel, index);
        if (g_str_equal(known->text, cell)) {
            known->rows++;
            *place = index;
            return true;
        }
    }
    SwtLogregLabel label = {(char *)cell, .line = row->line, .rows = 1};
    if (!swt_csv_row_number(row, reader->label, &label.number, NULL))
        label.number = NAN;
    if (positive) {
        *place =
            swt_logreg_label_value(&label) == reader->positive || g_ascii_strcasecmp(cell, positive) == 0;
        return true;
    }
    if (part->labels->len > UINT8_MAX)
        return swt_csv_fail_at(
            reader->csv, row->line, reader->label, error,
            "there are more than %d classes; name the column of labels with --label, or the "
            "label of class 1 with --positive",
            SWT_LOGREG_MAX_CLASSES);
    *place = part->labels->len;
    label.text = g_strdup(cell);
    g_array_append_val(part->labels, label);
    return true;
}

static bool read_value(const Part *part, const SwtCsvRow *row, size_t column, double *value, GError **error)
{
    const Reader *reader = part->reader;
    if (swt_csv_row_number(row, column, value, NULL))
        return true;
    const char *cell = row->cells[column];
    *value = swt_csv_truth(cell);
    if (*value >= 0)
        return true;
    if (!swt_csv_is_missing(cell)) {
        swt_csv_row_number(row, column, value, error);
        if (part->first_row + part->rows + part->dropped_rows == 0 && !reader->wanted->features) {
            g_autofree char *cause = (*error)->message;
            (*error)->message = g_strconcat(cause, "; --ignore leaves a column out", NULL);
        }
        return false;
    }
    *value = NAN;
    return reader->wanted->missing != SWT_MISSING_REFUSE ||
           swt_csv_fail_at(reader->csv, row->line, column, error,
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

static bool read_row(const SwtCsvRow *row, void *data, GError **error)
{
    Part *part = data;
    const Reader *reader = part->reader;
    const SwtLogregTable *table = reader->table;
    const size_t *columns = (size_t *)reader->columns->data, place = part->first_row + part->rows;
    bool is_new = reader->wanted->features, is_whole = true;
    double *values = table->values + place * table->features;
    for (size_t feature = 0; feature < table->features; feature++) {
        if (!read_value(part, row, columns[feature], &values[feature], error))
            return false;
        is_whole &= !isnan(values[feature]);
    }
    bool has_label = table->labels && !swt_csv_is_missing(row->cells[reader->label]);
    bool is_kept = is_new || (has_label && (is_whole || reader->wanted->missing == SWT_MISSING_MEAN));
    if (has_label && is_kept && !read_label(part, row, &table->labels[place], error))
        return false;
    if (!has_label && !is_new && reader->wanted->missing == SWT_MISSING_REFUSE)
        return swt_csv_fail_at(reader->csv, row->line, reader->label, error,
                               "the label is missing; --missing drop leaves such rows out");
    part->lacks_label |= is_new && !has_label;
    if (is_kept)
        part->rows++;
    else
        part->dropped_rows++;
    return true;
}

static void read_part(SwtSlice slice, void *data)
{
    const Reader *reader = data;
    Part part = reader->parts[slice.index]; /* apart from the other threads' cache lines */
    swt_csv_visit(reader->csv, slice.index, read_row, &part, &part.error);
    reader->parts[slice.index] = part;
}

static void clear_label(void *label)
{
    g_free(((SwtLogregLabel *)label)->text);
}

static void clear_part(void *data)
{
    Part *part = data;
    g_array_unref(part->labels);
    g_clear_error(&part->error);
}

/* Gives the first error in the file, or else finds the classes. */
static bool check_parts(const Reader *reader, SwtLogregTable *table, GError **error)
{
    g_autoptr(GPtrArray) labels = g_ptr_array_new();
    for (Part *part = reader->parts; part < reader->parts + swt_csv_part_count(reader->csv); part++) {
        if (part->error) {
            g_propagate_error(error, g_steal_pointer(&part->error));
            return false;
        }
        for (size_t index = 0; index < part->labels->len; index++)
            g_ptr_array_add(labels, &g_array_index(part->labels, SwtLogregLabel, index));
    }
    table->class_names =
        reader->wanted->features ? g_strdupv(reader->wanted->class_names) : swt_logreg_name_classes(labels);
    table->classes = table->class_names ? g_strv_length(table->class_names) : 2;
    return swt_logreg_classify(labels, table->class_names, reader->csv, reader->label, error);
}

/* Closes the gaps that empty lines and dropped rows have left. */
static void join_parts(const Reader *reader, SwtLogregTable *table)
{
    size_t width = table->features;
    for (const Part *part = reader->parts; part < reader->parts + swt_csv_part_count(reader->csv); part++) {
        if (part->lacks_label)
            g_clear_pointer(&table->labels, g_free);
        if (table->rows < part->first_row)
            memmove(table->values + table->rows * width, table->values + part->first_row * width,
                    part->rows * width * sizeof *table->values);
        for (size_t row = 0; table->labels && row < part->rows; row++) {
            uint8_t place = table->labels[part->first_row + row];
            table->labels[table->rows + row] =
                reader->wanted->positive ? place
                                         : g_array_index(part->labels, SwtLogregLabel, place).class_index;
        }
        table->rows += part->rows;
        table->dropped_rows += part->dropped_rows;
    }
}

static bool read_rows(Reader *reader, SwtLogregTable *table, GError **error)
{
    size_t count = swt_csv_part_count(reader->csv), room = 0;
    g_autoptr(GArray) parts = g_array_new(false, false, sizeof(Part));
    g_array_set_clear_func(parts, clear_part);
    for (size_t index = 0; index < count; room += swt_csv_most_rows(reader->csv, index++)) {
        Part part = {reader, room, .labels = g_array_new(false, false, sizeof(SwtLogregLabel))};
        g_array_set_clear_func(part.labels, clear_label);
        g_array_append_val(parts, part);
    }
    reader->parts = (Part *)parts->data;
    table->labels = table->label ? g_malloc(room + 1) : NULL;
    table->values = swt_resize_array(NULL, (room + 1) * table->features, sizeof *table->values);
    if (!table->values)
        return swt_fail(error, SWT_ERROR_MACHINE, "%s: out of memory", reader->path);
    swt_parallel(count, 1, read_part, reader);
    if (!check_parts(reader, table, error))
        return false;
    join_parts(reader, table);
    return table->rows + table->dropped_rows > 0 ||
           swt_fail(error, SWT_ERROR_INPUT, "%s: there are no rows below the header", reader->path);
}

bool swt_logreg_table_read(SwtLogregTable *table, const char *path, const SwtLogregColumns *columns,
                           GError **error)
{
    g_autoptr(SwtCsv) csv = swt_csv_open(path, columns->features ? columns->features[0] : columns->label,
                                         SWT_LOGREG_MAX_BYTES, error);
    if (!csv)
        return false;
    g_autoptr(GArray) chosen = g_array_new(false, false, sizeof(size_t));
    size_t label = columns->label ? swt_csv_column(csv, columns->label) : swt_csv_column_count(csv) - 1;
    Reader reader = {path,   columns,       csv, label, swt_logreg_number(columns->positive ?: ""),
                     chosen, .table = table};
    if (!(columns->features ? choose_named_columns : choose_other_columns)(&reader, error))
        return false;
    table->features = chosen->len;
    table->names = g_new0(char *, chosen->len + 1);
    for (size_t feature = 0; feature < chosen->len; feature++)
        table->names[feature] = g_strdup(swt_csv_name(csv, g_array_index(chosen, size_t, feature)));
    table->label = label == SWT_CSV_NO_COLUMN ? NULL : g_strdup(swt_csv_name(csv, label));
    return read_rows(&reader, table, error);
}

void swt_logreg_table_clear(SwtLogregTable *table)
{
    g_free(table->label);
    g_strfreev(table->names);
    g_strfreev(table->class_names);
    g_free(table->values);
    g_free(table->labels);
}

#include "table/table.h"

#include "io/csv.h"
#include "io/csv_text.h"

#include <math.h>

#define TIME_COLUMN "time_ms"
#define LARGEST_EXACT_INTEGER 0x1p53

/* The names that Kernel Tuner, KTT, CLBlast and CLTune give to the work-group's sides. */
static bool names_group_size(const char *name)
{
    return g_regex_match_simple(
        "^((block|local|(work[_ -]?)?group|wg)[_ -]?(size|dim)?[_ -]?[xyz012]?|wgs[12]?|[mn]dimc)$", name,
        G_REGEX_CASELESS, 0);
}

static SwtValue cell_value(const SwtCsv *csv, size_t row, size_t column, GStringChunk *texts)
{
    const char *cell = swt_csv_text(swt_csv_cell(csv, row, column));
    gint64 integer = 0;
    double number = 0;
    if (g_ascii_string_to_signed(cell, 10, G_MININT64, G_MAXINT64, &integer, NULL))
        return (SwtValue){.kind = SWT_VALUE_INTEGER, .integer = integer};
    if (swt_csv_number(csv, row, column, &number, NULL)) {
        if (number == floor(number) && fabs(number) < LARGEST_EXACT_INTEGER)
            return (SwtValue){.kind = SWT_VALUE_INTEGER, .integer = (int64_t)number};
        return (SwtValue){.kind = SWT_VALUE_REAL, .real = number};
    }
    bool truth = g_ascii_strcasecmp(cell, "true") == 0;
    if (truth || g_ascii_strcasecmp(cell, "false") == 0)
        return (SwtValue){.kind = SWT_VALUE_BOOLEAN, .integer = truth};
    return (SwtValue){.kind = SWT_VALUE_TEXT, .text = g_string_chunk_insert(texts, cell)};
}

/* One of the ways in which a column's cells are written. */
typedef struct {
    SwtValue value;
    SwtChoice appearance;
} Spelling;

static int compare_spellings(gconstpointer left_pointer, gconstpointer right_pointer)
{
    const Spelling *left = left_pointer, *right = right_pointer;
    double first = swt_value_number(left->value), second = swt_value_number(right->value);
    if (isnan(first) || isnan(second))
        return (isnan(first) != 0) - (isnan(second) != 0);
    return (first > second) - (first < second);
}

/* The number of `text` in the order of first appearances. */
static guint appearance_of(GHashTable *appearances, const char *text)
{
    gpointer appearance = NULL;
    if (!g_hash_table_lookup_extended(appearances, text, NULL, &appearance)) {
        appearance = GUINT_TO_POINTER(g_hash_table_size(appearances));
        g_hash_table_insert(appearances, (char *)text, appearance);
    }
    return GPOINTER_TO_UINT(appearance);
}

static void read_parameter(SwtTable *table, const SwtCsv *csv, size_t column, size_t position)
{
    g_autoptr(GHashTable) appearances = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GArray) spellings = g_array_new(false, false, sizeof(Spelling));
    SwtChoice *choices = table->configs + position;
    for (size_t row = 0; row < table->row_count; row++) {
        SwtChoice appearance = appearance_of(appearances, swt_csv_cell(csv, row, column));
        if (appearance == spellings->len) {
            Spelling spelling = {cell_value(csv, row, column, table->texts), appearance};
            g_array_append_val(spellings, spelling);
        }
        choices[row * table->parameter_count] = appearance;
    }
    g_array_sort(spellings, compare_spellings);

    SwtValue *values = g_new(SwtValue, spellings->len);
    g_autofree SwtChoice *choice_by_appearance = g_new(SwtChoice, spellings->len);
    size_t count = 0;
    for (guint i = 0; i < spellings->len; i++) {
        const Spelling *spelling = &g_array_index(spellings, Spelling, i);
        if (count == 0 || !swt_value_equal(values[count - 1], spelling->value))
            values[count++] = spelling->value;
        choice_by_appearance[spelling->appearance] = count - 1;
    }
    for (size_t row = 0; row < table->row_count; row++)
        choices[row * table->parameter_count] = choice_by_appearance[choices[row * table->parameter_count]];
    const char *name = g_string_chunk_insert(table->texts, swt_csv_text(swt_csv_name(csv, column)));
    table->parameters[position] = (SwtParameter){
        .name = name, .values = values, .value_count = count, .sets_group_size = names_group_size(name)};
}

static void read_inputs(SwtTable *table, const SwtCsv *csv, size_t column)
{
    g_autoptr(GHashTable) appearances = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t row = 0; row < table->row_count; row++) {
        const char *name = column == SWT_CSV_NO_COLUMN ? "" : swt_csv_text(swt_csv_cell(csv, row, column));
        table->lines[row] = swt_csv_line(csv, row);
        table->inputs[row] = appearance_of(appearances, name);
        if (table->inputs[row] == table->input_names->len)
            g_ptr_array_add(table->input_names, g_string_chunk_insert(table->texts, name));
    }
}

static bool read_metric(SwtTable *table, const SwtCsv *csv, const size_t *columns, SwtMetric metric,
                        GError **error)
{
    size_t column = columns[metric];
    double *numbers = table->metrics[metric] = g_new(double, table->row_count);
    for (size_t row = 0; row < table->row_count; row++) {
        numbers[row] = INFINITY;
        if (g_ascii_strcasecmp(swt_csv_cell(csv, row, columns[SWT_METRIC_TIME]), "failed") == 0)
            continue;
        /* A word such as NaN or RuntimeFailedConfig is another tool's mark of a failure. */
        bool is_word = metric == SWT_METRIC_TIME && !strpbrk(swt_csv_cell(csv, row, column), "0123456789");
        if (!is_word && !swt_csv_number(csv, row, column, &numbers[row], error))
            return false;
        if (is_word || (metric == SWT_METRIC_TIME && numbers[row] <= 0))
            return swt_csv_fail(csv, row, column, error, "a time is a number above 0 or 'failed', not '%s'",
                                swt_csv_cell(csv, row, column));
    }
    return true;
}

static bool read_columns(SwtTable *table, const SwtCsv *csv, GError **error)
{
    g_autofree bool *reserved = g_new0(bool, swt_csv_column_count(csv));
    size_t columns[SWT_METRIC_COUNT];
    size_t parameter_count = swt_csv_column_count(csv);
    for (SwtMetric metric = 0; metric < SWT_METRIC_COUNT; metric++) {
        columns[metric] =
            swt_csv_column(csv, metric == SWT_METRIC_TIME ? TIME_COLUMN : swt_metric_names[metric]);
        if (columns[metric] == SWT_CSV_NO_COLUMN)
            continue;
        if (!read_metric(table, csv, columns, metric, error))
            return false;
        reserved[columns[metric]] = true;
        parameter_count--;
    }
    size_t input_column = swt_csv_column(csv, "input");
    read_inputs(table, csv, input_column);
    if (input_column != SWT_CSV_NO_COLUMN) {
        reserved[input_column] = true;
        parameter_count--;
    }
    if (parameter_count == 0)
        return swt_fail(error, SWT_ERROR_INPUT, "%s: the header names no parameter", table->path);

    table->parameter_count = parameter_count;
    table->parameters = g_new0(SwtParameter, parameter_count);
    table->configs = g_new(SwtChoice, table->row_count * parameter_count);
    for (size_t column = 0, position = 0; position < parameter_count; column++)
        if (!reserved[column])
            read_parameter(table, csv, column, position++);
    return true;
}

SwtTable *swt_table_read(const char *path, GError **error)
{
    g_autoptr(SwtCsv) csv = swt_csv_read(path, TIME_COLUMN, error);
    if (!csv)
        return NULL;
    size_t row_count = swt_csv_row_count(csv);
    if (row_count == 0) {
        g_set_error(error, SWT_ERROR, SWT_ERROR_INPUT, "%s: there are no rows below the header", path);
        return NULL;
    }
    g_autoptr(SwtTable) table = g_new(SwtTable, 1);
    *table = (SwtTable){
        .path = g_strdup(path),
        .row_count = row_count,
        .lines = g_new(size_t, row_count),
        .inputs = g_new(size_t, row_count),
        .input_names = g_ptr_array_new(),
        .texts = g_string_chunk_new(1 << 10),
    };
    return read_columns(table, csv, error) ? g_steal_pointer(&table) : NULL;
}

void swt_table_free(SwtTable *table)
{
    if (!table)
        return;
    for (size_t i = 0; i < table->parameter_count; i++)
        g_free((SwtValue *)table->parameters[i].values);
    for (size_t i = 0; i < SWT_METRIC_COUNT; i++)
        g_free(table->metrics[i]);
    g_free(table->path);
    g_free(table->parameters);
    g_free(table->configs);
    g_free(table->lines);
    g_free(table->inputs);
    g_ptr_array_unref(table->input_names);
    g_string_chunk_free(table->texts);
    g_free(table);
}

#include "search/table.h"

#include "base/csv.h"
#include "base/csv_text.h"
#include "search/columns.h"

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

/* Until all are read, a row of `configs` has room for every column. */
static void read_parameter(SwtTable *table, const SwtCsv *csv, size_t column, size_t position)
{
    size_t pitch = swt_csv_column_count(csv);
    g_autoptr(GHashTable) appearances = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GArray) spellings = g_array_new(false, false, sizeof(Spelling));
    SwtChoice *choices = table->configs + position;
    for (size_t row = 0; row < table->row_count; row++) {
        SwtChoice appearance = appearance_of(appearances, swt_csv_cell(csv, row, column));
        if (appearance == spellings->len) {
            Spelling spelling = {cell_value(csv, row, column, table->texts), appearance};
            g_array_append_val(spellings, spelling);
        }
        choices[row * pitch] = appearance;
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
        choices[row * pitch] = choice_by_appearance[choices[row * pitch]];
    const char *name = g_string_chunk_insert(table->texts, swt_csv_text(swt_csv_name(csv, column)));
    name += g_str_has_prefix(name, SWT_PARAMETER_MARK) ? strlen(SWT_PARAMETER_MARK) : 0;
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

/* What the table's columns are, apart from the parameters. */
typedef struct {
    size_t metrics[SWT_METRIC_COUNT], status, input;
    double unit_ms;
} Roles;

static size_t first_column(const SwtCsv *csv, const char *const *names)
{
    size_t column = SWT_CSV_NO_COLUMN;
    for (; *names && column == SWT_CSV_NO_COLUMN; names++)
        column = swt_csv_column(csv, *names);
    return column;
}

/* A row may have a time although it failed, as with a wrong result. */
static bool read_status(const SwtCsv *csv, size_t row, size_t column, bool *has_failed, GError **error)
{
    const char *cell = swt_csv_cell(csv, row, column);
    int truth = g_str_equal(cell, "1") ? 1 : g_str_equal(cell, "0") ? 0 : swt_csv_truth(cell);
    if (swt_csv_same_name(swt_csv_name(csv, column), "status") && g_ascii_isdigit(*cell))
        truth = -1; /* 0 may be an exit status */
    *has_failed = truth == 0 || swt_word_marks_failure(cell);
    return *has_failed || truth == 1 || swt_csv_is_missing(cell) || swt_csv_same_name(cell, "ok") ||
           swt_csv_same_name(cell, "correct") || swt_csv_same_name(cell, "success") ||
           swt_csv_fail(csv, row, column, error, "a status is 'ok' or 'failed', not '%s'", cell);
}

static bool read_time(const SwtCsv *csv, size_t row, const Roles *roles, double *time_ms, GError **error)
{
    size_t column = roles->metrics[SWT_METRIC_TIME];
    const char *cell = swt_csv_cell(csv, row, column);
    bool has_failed = false;
    if (roles->status != SWT_CSV_NO_COLUMN && !read_status(csv, row, roles->status, &has_failed, error))
        return false;
    *time_ms = INFINITY;
    if (has_failed || swt_word_marks_failure(cell) || (swt_csv_is_missing(cell) && !swt_cell_is_error(cell)))
        return true;
    double time = 0;
    if (strpbrk(cell, "0123456789") && !swt_csv_number(csv, row, column, &time, error))
        return false;
    if (swt_time_marks_failure(time < 0 ? time : time * roles->unit_ms))
        return true;
    *time_ms = time * roles->unit_ms;
    return *time_ms > 0 ||
           swt_csv_fail(csv, row, column, error, "a time is a number above 0 or 'failed', not '%s'", cell);
}

static bool read_metric(SwtTable *table, const SwtCsv *csv, size_t column, SwtMetric metric, GError **error)
{
    double *numbers = table->metrics[metric] = g_new(double, table->row_count);
    for (size_t row = 0; row < table->row_count; row++) {
        numbers[row] = INFINITY;
        if (isfinite(table->metrics[SWT_METRIC_TIME][row]) &&
            !swt_csv_number(csv, row, column, &numbers[row], error))
            return false;
    }
    return true;
}

static bool has_role(const Roles *roles, size_t column)
{
    for (SwtMetric metric = 0; metric < SWT_METRIC_COUNT; metric++)
        if (column == roles->metrics[metric])
            return true;
    return column == roles->status || column == roles->input;
}

/* Among numbers, a word for a missing one is no setting either; but Python's None is. */
static bool check_values(const SwtCsv *csv, size_t column, bool has_numbers, GError **error)
{
    for (size_t row = 0; row < swt_csv_row_count(csv); row++) {
        const char *cell = swt_csv_cell(csv, row, column);
        if (swt_cell_is_error(cell))
            return swt_csv_fail(csv, row, column, error,
                                "'%s' is a spreadsheet's error value, and no setting", cell);
        if (has_numbers && *cell && swt_csv_is_missing(cell) && !swt_csv_same_name(cell, "None") &&
            !swt_csv_same_name(cell, "null"))
            return swt_csv_fail(csv, row, column, error, "'%s' is no setting; mend or remove the row", cell);
    }
    return true;
}

/* Keeps the column as the next parameter, unless it was measured. */
static bool take_column(SwtTable *table, const SwtCsv *csv, const char *const *names, size_t column,
                        GError **error)
{
    SwtParameter *parameter = &table->parameters[table->parameter_count];
    read_parameter(table, csv, column, table->parameter_count++);
    size_t fractions = 0, unround = 0;
    for (const SwtValue *value = parameter->values; value < parameter->values + parameter->value_count;
         value++) {
        fractions += value->kind == SWT_VALUE_REAL;
        unround += value->kind == SWT_VALUE_REAL && swt_number_looks_measured(value->real);
    }
    if (swt_column_is_measured(names, column, fractions > 0)) {
        g_free((SwtValue *)parameter->values);
        table->parameter_count--;
        g_string_append_printf(table->left_out, "%s'%s'", table->left_out->len ? ", " : "", names[column]);
        return true;
    }
    if (2 * unround > parameter->value_count && 2 * parameter->value_count > MAX(table->row_count, 2) &&
        !g_str_has_prefix(names[column], SWT_PARAMETER_MARK))
        return swt_fail(
            error, SWT_ERROR_INPUT,
            "%s: column '%s' looks measured, since its values hardly repeat; remove it, or name it "
            "'" SWT_PARAMETER_MARK "%s' if it is a parameter",
            table->path, names[column], names[column]);
    return check_values(csv, column, parameter->values->kind != SWT_VALUE_TEXT, error);
}

static bool read_parameters(SwtTable *table, const SwtCsv *csv, const Roles *roles, GError **error)
{
    size_t columns = swt_csv_column_count(csv);
    g_autofree const char **names = g_new0(const char *, columns + 1);
    for (size_t column = 0; column < columns; column++)
        names[column] = swt_csv_name(csv, column);
    table->parameters = g_new0(SwtParameter, columns);
    table->configs = g_new(SwtChoice, table->row_count * columns);
    for (size_t column = 0; column < columns; column++)
        if (!has_role(roles, column) && !take_column(table, csv, names, column, error))
            return false;
    size_t count = table->parameter_count;
    for (size_t row = 0; row < table->row_count; row++)
        memmove(table->configs + row * count, table->configs + row * columns, count * sizeof(SwtChoice));
    return count > 0 || swt_fail(error, SWT_ERROR_INPUT, "%s: the header names no parameter", table->path);
}

static bool read_columns(SwtTable *table, const SwtCsv *csv, double unit_ms, GError **error)
{
    Roles roles = {
        .status = first_column(csv, (const char *const[]){"__error__", "invalidity", "status", "valid",
                                                          "correct", "correctness", NULL}),
        .input = swt_csv_column(csv, "input"),
        .unit_ms = swt_csv_column(csv, TIME_COLUMN) == SWT_CSV_NO_COLUMN ? unit_ms : 1,
    };
    for (size_t column = 0; isnan(roles.unit_ms) && column < swt_csv_column_count(csv); column++)
        if (swt_column_is_kernel_tuners(swt_csv_name(csv, column)))
            roles.unit_ms = 1;
    if (isnan(roles.unit_ms))
        return swt_fail(error, SWT_ERROR_INPUT,
                        "%s: the column 'time' names no unit; call it '" TIME_COLUMN
                        "', or give import --time-unit",
                        table->path);
    roles.metrics[SWT_METRIC_TIME] = first_column(csv, (const char *const[]){TIME_COLUMN, "time", NULL});
    double *times = table->metrics[SWT_METRIC_TIME] = g_new(double, table->row_count);
    for (size_t row = 0; row < table->row_count; row++)
        if (!read_time(csv, row, &roles, &times[row], error))
            return false;
    for (SwtMetric metric = SWT_METRIC_TIME + 1; metric < SWT_METRIC_COUNT; metric++) {
        size_t column = roles.metrics[metric] = swt_csv_column(csv, swt_metric_names[metric]);
        if (column != SWT_CSV_NO_COLUMN && !read_metric(table, csv, column, metric, error))
            return false;
    }
    read_inputs(table, csv, roles.input);
    return (roles.input == SWT_CSV_NO_COLUMN || check_values(csv, roles.input, false, error)) &&
           read_parameters(table, csv, &roles, error);
}

SwtTable *swt_table_read(const char *path, GError **error)
{
    return swt_table_read_in_unit(path, NAN, error);
}

SwtTable *swt_table_read_in_unit(const char *path, double unit_ms, GError **error)
{
    g_autoptr(SwtCsv) csv = swt_csv_read_either(path, TIME_COLUMN, "time", error);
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
        .left_out = g_string_new(NULL),
        .texts = g_string_chunk_new(1 << 10),
    };
    return read_columns(table, csv, unit_ms, error) ? g_steal_pointer(&table) : NULL;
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
    g_string_free(table->left_out, true);
    g_string_chunk_free(table->texts);
    g_free(table);
}

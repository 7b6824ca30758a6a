#include "predict/table_examples.h"

#include "base/csv.h"
#include "base/csv_text.h"

#include <math.h>

#define UNUSED_INPUT UINT32_MAX

static void *keep(SwtTableExamples *read, void *block)
{
    g_ptr_array_add(read->blocks, block);
    return block;
}

static bool append_features(const SwtCsv *csv, size_t row, const GArray *columns, GArray *features,
                            GError **error)
{
    for (guint index = 0; index < columns->len; index++) {
        size_t column = g_array_index(columns, size_t, index);
        const char *cell = swt_csv_cell(csv, row, column);
        double number = NAN;
        bool is_unknown = !*cell || !g_ascii_strcasecmp(cell, "nan") || !g_ascii_strcasecmp(cell, "NA") ||
                          !g_ascii_strcasecmp(cell, "N/A");
        if (!is_unknown && !swt_csv_number(csv, row, column, &number, error))
            return false;
        g_array_append_val(features, number);
    }
    return true;
}

/* A group's number is that of its first input. */
static uint32_t group_number(GHashTable *numbers, const char *name, uint32_t input)
{
    if (!*name)
        return input;
    if (!g_hash_table_contains(numbers, name))
        g_hash_table_insert(numbers, (char *)name, GUINT_TO_POINTER(input));
    return GPOINTER_TO_UINT(g_hash_table_lookup(numbers, name));
}

/* `numbers` gets the example of each of the table's inputs that can be learnt from. */
static bool read_inputs(SwtTableExamples *read, const SwtCsv *csv, uint32_t *numbers, GArray *features,
                        GError **error)
{
    const SwtTable *table = read->table;
    size_t name_column = swt_csv_column(csv, "input"), group_column = swt_csv_column(csv, "group");
    g_autoptr(GArray) columns = g_array_new(false, false, sizeof(size_t));
    for (size_t column = 0; column < swt_csv_column_count(csv); column++)
        if (column != name_column && column != group_column)
            g_array_append_val(columns, column);
    read->examples.feature_count = columns->len;

    g_autofree bool *succeeds = g_new0(bool, table->input_names->len);
    for (size_t row = 0; row < table->row_count; row++)
        succeeds[table->inputs[row]] |= isfinite(table->metrics[SWT_METRIC_TIME][row]);
    g_autoptr(GHashTable) timed = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) group_numbers = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint input = 0; input < table->input_names->len; input++) {
        g_hash_table_insert(timed, table->input_names->pdata[input], GUINT_TO_POINTER(input + 1));
        numbers[input] = UNUSED_INPUT;
    }
    uint32_t *groups = keep(read, g_new(uint32_t, table->input_names->len));
    read->examples.groups = groups;
    for (size_t row = 0; row < swt_csv_row_count(csv); row++) {
        const char *name = swt_csv_text(swt_csv_cell(csv, row, name_column));
        if (!*name || !g_hash_table_add(seen, (char *)name))
            return swt_csv_fail(csv, row, name_column, error,
                                *name ? "'%s' has a row already" : "the name%s is missing", name);
        guint input = GPOINTER_TO_UINT(g_hash_table_lookup(timed, name));
        if (input && !succeeds[input - 1])
            continue;
        if (!append_features(csv, row, columns, input ? features : read->new_features, error))
            return false;
        if (!input) {
            g_ptr_array_add(read->new_inputs, g_strdup(name));
            continue;
        }
        uint32_t number = numbers[input - 1] = read->examples.input_count++;
        groups[number] = group_number(
            group_numbers, group_column == SWT_CSV_NO_COLUMN ? "" : swt_csv_cell(csv, row, group_column),
            number);
    }
    return true;
}

static void read_observations(SwtTableExamples *read, const uint32_t *numbers)
{
    const SwtTable *table = read->table;
    g_autoptr(GHashTable) configs =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    SwtObservation *observations = keep(read, g_new(SwtObservation, table->row_count));
    for (size_t row = 0; row < table->row_count; row++) {
        if (numbers[table->inputs[row]] == UNUSED_INPUT)
            continue;
        g_autoptr(GBytes) key =
            g_bytes_new_static(swt_table_config(table, row), table->parameter_count * sizeof(SwtChoice));
        guint config = GPOINTER_TO_UINT(g_hash_table_lookup(configs, key));
        if (!config) {
            config = g_array_append_val(read->config_rows, row)->len;
            g_hash_table_insert(configs, g_steal_pointer(&key), GUINT_TO_POINTER(config));
        }
        observations[read->examples.observation_count++] =
            (SwtObservation){numbers[table->inputs[row]], config - 1, table->metrics[SWT_METRIC_TIME][row]};
    }
    read->examples.observations = observations;
    read->examples.config_count = read->config_rows->len;
}

static void read_settings(SwtTableExamples *read)
{
    const SwtTable *table = read->table;
    size_t count = read->examples.parameter_count = table->parameter_count;
    double *settings = keep(read, g_new(double, read->config_rows->len *count));
    bool *is_category = keep(read, g_new(bool, count));
    for (size_t index = 0; index < count; index++) {
        const SwtParameter *parameter = &table->parameters[index];
        is_category[index] = parameter->values[parameter->value_count - 1].kind == SWT_VALUE_TEXT;
        for (guint config = 0; config < read->config_rows->len; config++) {
            SwtChoice choice =
                swt_table_config(table, g_array_index(read->config_rows, size_t, config))[index];
            settings[config * count + index] =
                is_category[index] ? choice : swt_value_number(parameter->values[choice]);
        }
    }
    read->examples.settings = settings;
    read->examples.is_category = is_category;
}

bool swt_table_examples_read(SwtTableExamples *read, const char *times_path, const char *features_path,
                             GError **error)
{
    read->blocks = g_ptr_array_new_with_free_func(g_free);
    read->config_rows = g_array_new(false, false, sizeof(size_t));
    read->new_inputs = g_ptr_array_new_with_free_func(g_free);
    read->new_features = g_array_sized_new(false, false, sizeof(double), 1);
    read->examples.default_config = SIZE_MAX;
    read->table = swt_table_read(times_path, error);
    g_autoptr(SwtCsv) csv = read->table ? swt_csv_read(features_path, "input", error) : NULL;
    if (!csv)
        return false;
    g_autofree uint32_t *numbers = g_new(uint32_t, read->table->input_names->len);
    GArray *features = g_array_sized_new(false, false, sizeof(double), 1);
    bool is_read = read_inputs(read, csv, numbers, features, error);
    read->examples.features = keep(read, g_array_free(features, false));
    if (!is_read)
        return false;
    if (read->examples.feature_count == 0)
        return swt_fail(error, SWT_ERROR_INPUT, "%s: the header names no feature", features_path);
    if (read->examples.input_count == 0)
        return swt_fail(error, SWT_ERROR_INPUT,
                        "%s: its column 'input' must name an input that has both a time here and a row in %s",
                        times_path, features_path);
    read->unused_count = read->table->input_names->len - read->examples.input_count;
    read_observations(read, numbers);
    read_settings(read);
    return true;
}

void swt_table_examples_clear(SwtTableExamples *read)
{
    g_clear_pointer(&read->table, swt_table_free);
    g_clear_pointer(&read->blocks, g_ptr_array_unref);
    g_clear_pointer(&read->config_rows, g_array_unref);
    g_clear_pointer(&read->new_inputs, g_ptr_array_unref);
    g_clear_pointer(&read->new_features, g_array_unref);
}

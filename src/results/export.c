#include "config.h"

#include "base/csv_text.h"
#include "base/expression/value.h"
#include "results/export.h"
#include "results/listing.h"
#include "results/vocabulary.h"
#include "search/columns.h"

#include <math.h>

/* Whole numbers keep their ".0": Kernel Tuner ignores a time that is no float. */
static cJSON *real_item(double number)
{
    char buffer[SWT_NUMBER_TEXT_SIZE];
    return cJSON_CreateRaw(
        swt_value_text((SwtValue){.kind = SWT_VALUE_REAL, .real = isfinite(number) ? number : 0}, buffer));
}

static void append_json(GString *text, const cJSON *item)
{
    g_autofree char *json = cJSON_PrintUnformatted(item);
    g_string_append(text, json);
}

/* Appends a header without its closing brace, and opens the list of entries. */
static void append_header(GString *text, const cJSON *header, const char *list_start)
{
    append_json(text, header);
    g_string_append_printf(g_string_truncate(text, text->len - 1), ",\n%s", list_start);
}

static void add_timestamp(cJSON *object, double seconds, const char *format)
{
    g_autoptr(GDateTime) whole = fabs(seconds) < 1e11 ? g_date_time_new_from_unix_utc((gint64)seconds) : NULL;
    g_autoptr(GDateTime) date = whole ? g_date_time_add(whole, llround(fmod(seconds, 1) * G_USEC_PER_SEC))
                                      : g_date_time_new_now_utc();
    g_autofree char *text = g_date_time_format(date, format);
    swt_json_add_text(object, "timestamp", text);
}

#define PYTHON_TIME "%F %T.%f+00:00"
#define KTT_TIME "%F %T UTC"

static cJSON *configuration_of(const SwtDataset *dataset, guint row, bool as_text)
{
    cJSON *object = cJSON_CreateObject();
    for (guint index = 0; index < dataset->columns->len; index++) {
        const SwtDatasetColumn *column = dataset->columns->pdata[index];
        guint choice = swt_dataset_choice(column, row);
        cJSON_AddItemToObject(object, column->name,
                              as_text ? cJSON_CreateString(column->labels->pdata[choice])
                                      : swt_dataset_value(column, choice));
    }
    return object;
}

/* The samples or, when none were kept, the time alone. */
static cJSON *samples_of(const SwtResult *result)
{
    if (result->samples)
        return swt_row_json(result->samples);
    cJSON *samples = cJSON_CreateArray();
    cJSON_AddItemToArray(samples, real_item(swt_result_time(result)));
    return samples;
}

static double sum_of_samples(const SwtResult *result)
{
    g_autoptr(cJSON) samples = cJSON_Parse(result->samples);
    double sum = samples ? 0 : swt_result_time(result);
    for (const cJSON *sample = samples ? samples->child : NULL; sample; sample = sample->next)
        sum += sample->valuedouble;
    return sum;
}

typedef void (*AddMeasurement)(cJSON *target, const char *name, double value, const char *unit);

/* All that was measured but the times of the launch and the build. */
static void add_other_measurements(cJSON *target, const SwtResult *result, AddMeasurement add)
{
    static const char *const units[SWT_METRIC_COUNT] = {
        [SWT_METRIC_ERROR] = "", [SWT_METRIC_ENERGY] = "J", [SWT_METRIC_LOCAL_MEMORY] = "bytes"};
    for (size_t metric = 0; metric < SWT_METRIC_COUNT; metric++)
        if (units[metric] && isfinite(result->trial.metrics[metric]))
            add(target, swt_metric_names[metric], result->trial.metrics[metric], units[metric]);
    g_autoptr(cJSON) extra = cJSON_Parse(result->extra);
    for (const cJSON *item = cJSON_IsObject(extra) ? extra->child : NULL; item; item = item->next)
        add(target, item->string, item->valuedouble, "");
}

static bool check_names(const SwtDataset *dataset, const char *const *reserved, const char *format,
                        GError **error)
{
    for (guint index = 0; index < dataset->columns->len; index++) {
        const char *name = ((const SwtDatasetColumn *)dataset->columns->pdata[index])->name;
        if (g_strv_contains(reserved, name))
            return swt_fail(error, SWT_ERROR_INPUT, "%s cannot hold a parameter named '%s'; use --format t4",
                            format, name);
    }
    return true;
}

static void add_t4_measurement(cJSON *list, const char *name, double value, const char *unit)
{
    cJSON *measurement = swt_json_append_object(list);
    swt_json_add_text(measurement, "name", name);
    cJSON_AddItemToObject(measurement, "value", real_item(value));
    swt_json_add_text(measurement, "unit", unit);
}

/* KTT wants texts as values, a time in every entry, and knows fewer kinds of failure. */
static cJSON *t4_entry(const SwtDataset *dataset, guint row, bool for_ktt)
{
    const SwtResult *result = swt_dataset_result(dataset, row);
    SwtStatus status = result->trial.status;
    bool is_ok = status == SWT_STATUS_OK;
    cJSON *entry = cJSON_CreateObject();
    if (for_ktt || !isnan(result->measured_at))
        add_timestamp(entry, result->measured_at, for_ktt ? KTT_TIME : PYTHON_TIME);
    cJSON_AddItemToObject(entry, "configuration", configuration_of(dataset, row, for_ktt));
    cJSON *times = cJSON_AddObjectToObject(entry, "times");
    cJSON_AddItemToObject(times, "compilation", real_item(result->trial.metrics[SWT_METRIC_BUILD_TIME]));
    cJSON_AddItemToObject(times, "compilation_time", real_item(result->trial.metrics[SWT_METRIC_BUILD_TIME]));
    cJSON_AddRawToObject(times, "framework", "0");
    cJSON_AddRawToObject(times, "search_algorithm", "0");
    cJSON_AddRawToObject(times, "validation", "0");
    /* KTT takes the first sample for the time. */
    SwtResult time_alone = {.trial = result->trial};
    cJSON_AddItemToObject(times, "runtimes",
                          for_ktt ? samples_of(&time_alone)
                          : is_ok ? samples_of(result)
                                  : cJSON_CreateArray());
    if (for_ktt && (status == SWT_STATUS_OVER_LIMIT || status == SWT_STATUS_TIMED_OUT))
        status = SWT_STATUS_LAUNCH_FAILED;
    swt_json_add_text(entry, "invalidity", swt_status_word(swt_t4_words, status));
    swt_json_add_number(entry, "correctness", is_ok);
    cJSON_AddRawToObject(entry, "objectives", "[\"time\"]");
    cJSON *measurements = cJSON_AddArrayToObject(entry, "measurements");
    if (is_ok || for_ktt)
        add_t4_measurement(measurements, "time", swt_result_time(result), "ms");
    if (is_ok && !for_ktt)
        add_other_measurements(measurements, result, add_t4_measurement);
    return entry;
}

static const char *api_name(const char *backend)
{
    static const char *const names[] = {"OpenCL", "CUDA", "Vulkan", "HIP"};
    for (size_t index = 0; index < G_N_ELEMENTS(names); index++)
        if (g_ascii_strcasecmp(backend, names[index]) == 0)
            return names[index];
    return backend;
}

static void append_t4(GString *text, const SwtExportPart *part, bool for_ktt)
{
    g_autoptr(cJSON) header = cJSON_CreateObject();
    swt_json_add_text(header, "schema_version", "1.0.0");
    cJSON *metadata = cJSON_AddObjectToObject(header, "metadata");
    swt_json_add_text(metadata, "timeunit", "milliseconds");
    swt_json_add_text(metadata, "autotuner", PACKAGE_NAME);
    swt_json_add_text(metadata, "autotuner_version", PACKAGE_VERSION);
    swt_json_add_text(metadata, "compute_api", api_name(swt_row_text(part->run, "backend")));
    add_timestamp(metadata, NAN, for_ktt ? KTT_TIME : PYTHON_TIME);
    static const char *const labels[] = {"problem", "kernel", "input", "platform", "device", "driver"};
    for (size_t index = 0; index < G_N_ELEMENTS(labels); index++)
        swt_json_add_text(metadata, labels[index], swt_row_text(part->run, labels[index]));
    const SwtDataset *dataset = part->dataset;
    for (guint row = 0; row < dataset->results->len; row++)
        if (g_strcmp0(swt_dataset_result(dataset, row)->config, swt_row_text(part->run, "default_config")) ==
            0)
            cJSON_AddItemToObject(metadata, "default_configuration", configuration_of(dataset, row, for_ktt));

    append_header(text, header, "\"results\":[");
    for (guint row = 0; row < dataset->results->len; row++) {
        g_autoptr(cJSON) entry = t4_entry(dataset, row, for_ktt);
        append_json(g_string_append(text, row ? ",\n" : "\n"), entry);
    }
    g_string_append(text, "\n]}\n");
}

static bool write_t4(GString *text, const SwtExportPart *part, G_GNUC_UNUSED size_t count,
                     G_GNUC_UNUSED GError **error)
{
    append_t4(text, part, false);
    return true;
}

static bool write_t4_for_ktt(GString *text, const SwtExportPart *part, G_GNUC_UNUSED size_t count,
                             G_GNUC_UNUSED GError **error)
{
    append_t4(text, part, true);
    return true;
}

static void add_cache_measurement(cJSON *entry, const char *name, double value,
                                  G_GNUC_UNUSED const char *unit)
{
    if (!cJSON_GetObjectItemCaseSensitive(entry, name) && !g_strv_contains(swt_kernel_tuner_keys, name))
        cJSON_AddItemToObject(entry, name, real_item(value));
}

static cJSON *cache_entry(const SwtDataset *dataset, guint row)
{
    const SwtResult *result = swt_dataset_result(dataset, row);
    cJSON *entry = configuration_of(dataset, row, false);
    if (isnan(swt_result_time(result))) {
        /* Kernel Tuner reads the mark from any key; before 1.4 it had to be the time. */
        swt_json_add_text(entry, "time", swt_status_word(swt_kernel_tuner_words, result->trial.status));
    } else {
        cJSON_AddItemToObject(entry, "time", real_item(swt_result_time(result)));
        cJSON_AddItemToObject(entry, "times", samples_of(result));
        add_other_measurements(entry, result, add_cache_measurement);
    }
    cJSON_AddItemToObject(entry, "compile_time", real_item(result->trial.metrics[SWT_METRIC_BUILD_TIME]));
    cJSON_AddRawToObject(entry, "verification_time", "0");
    cJSON_AddItemToObject(entry, "benchmark_time", real_item(sum_of_samples(result)));
    if (!isnan(result->measured_at))
        add_timestamp(entry, result->measured_at, PYTHON_TIME);
    return entry;
}

static cJSON *cache_header(const SwtExportPart *part)
{
    cJSON *header = cJSON_CreateObject();
    swt_json_add_text(header, "device_name", swt_row_text(part->run, "device"));
    swt_json_add_text(header, "kernel_name", swt_row_text(part->run, "kernel"));
    const char *input = swt_row_text(part->run, "input");
    if (g_regex_match_simple("^[1-9][0-9]*(x[1-9][0-9]*)*$", input, G_REGEX_DOLLAR_ENDONLY, 0)) {
        g_autofree char *list = g_strconcat("[", input, "]", NULL);
        cJSON_AddRawToObject(header, "problem_size", g_strdelimit(list, "x", ','));
    } else {
        /* Kernel Tuner replays no file whose size is a text. */
        cJSON_AddRawToObject(header, "problem_size", "[1]");
        swt_json_add_text(header, "input", input);
    }
    cJSON *names = cJSON_AddArrayToObject(header, "tune_params_keys");
    cJSON *lists = cJSON_AddObjectToObject(header, "tune_params");
    for (guint index = 0; index < part->dataset->columns->len; index++) {
        const SwtDatasetColumn *column = part->dataset->columns->pdata[index];
        cJSON_AddItemToArray(names, cJSON_CreateString(column->name));
        cJSON *list = cJSON_AddArrayToObject(lists, column->name);
        for (guint value = 0; value < column->values->len; value++)
            cJSON_AddItemToArray(list, swt_dataset_value(column, value));
    }
    swt_json_add_text(header, "objective", "time");
    return header;
}

static bool write_cache(GString *text, const SwtExportPart *part, G_GNUC_UNUSED size_t count, GError **error)
{
    const SwtDataset *dataset = part->dataset;
    if (!check_names(dataset, swt_kernel_tuner_keys, "a Kernel Tuner cache", error))
        return false;
    g_autoptr(cJSON) header = cache_header(part);
    append_header(text, header, "\"cache\": {");
    g_autoptr(GString) key = g_string_new(NULL);
    for (guint row = 0; row < dataset->results->len; row++) {
        g_string_truncate(key, 0);
        for (guint index = 0; index < dataset->columns->len; index++) {
            const SwtDatasetColumn *column = dataset->columns->pdata[index];
            g_string_append(g_string_append(key, index ? "," : ""),
                            column->labels->pdata[swt_dataset_choice(column, row)]);
        }
        g_autoptr(cJSON) name = cJSON_CreateString(key->str);
        g_autoptr(cJSON) entry = cache_entry(dataset, row);
        append_json(g_string_append(text, row ? ",\n" : "\n"), name);
        append_json(g_string_append(text, ": "), entry);
    }
    /* By exactly this ending Kernel Tuner knows a closed file. */
    g_string_append(text, "}\n}");
    return true;
}

static const SwtDatasetColumn *find_column(const SwtDataset *dataset, const char *name)
{
    for (guint index = 0; index < dataset->columns->len; index++)
        if (g_str_equal(((const SwtDatasetColumn *)dataset->columns->pdata[index])->name, name))
            return dataset->columns->pdata[index];
    return NULL;
}

static void append_cell(GString *text, const char *cell, bool is_text)
{
    swt_csv_append(text, cell, is_text);
    g_string_append_c(text, ',');
}

static void append_table_rows(GString *text, const SwtExportPart *part, const GPtrArray *names,
                              bool with_input)
{
    g_autofree const SwtDatasetColumn **columns = g_new(const SwtDatasetColumn *, names->len);
    for (guint index = 0; index < names->len; index++)
        columns[index] = find_column(part->dataset, names->pdata[index]);
    for (guint row = 0; row < part->dataset->results->len; row++) {
        if (with_input)
            append_cell(text, swt_row_text(part->run, "input"), true);
        for (guint index = 0; index < names->len; index++) {
            const SwtDatasetColumn *column = columns[index];
            guint choice = column ? swt_dataset_choice(column, row) : 0;
            append_cell(text, column ? column->labels->pdata[choice] : "",
                        !column || !swt_dataset_is_number(column, choice));
        }
        char buffer[SWT_NUMBER_TEXT_SIZE];
        SwtValue time = {.kind = SWT_VALUE_REAL,
                         .real = swt_result_time(swt_dataset_result(part->dataset, row))};
        g_string_append(text, isnan(time.real) ? "failed" : swt_value_text(time, buffer));
        g_string_append_c(text, '\n');
    }
}

/* Whether a reader of the table might take the parameter for a measurement. */
static bool needs_mark(const SwtExportPart *parts, size_t count, const char *name)
{
    bool has_fractions = false;
    for (const SwtExportPart *part = parts; part < parts + count; part++) {
        const SwtDatasetColumn *column = find_column(part->dataset, name);
        for (guint choice = 0; column && choice < column->labels->len; choice++) {
            double number = g_ascii_strtod(column->labels->pdata[choice], NULL);
            if (swt_number_looks_measured(number))
                return true;
            has_fractions |= number != floor(number);
        }
    }
    return swt_column_is_measured((const char *const[]){name, NULL}, 0, has_fractions);
}

static bool write_table(GString *text, const SwtExportPart *parts, size_t count, GError **error)
{
    static const char *const reserved[] = {"input",      "time_ms",      "error", "energy",
                                           "build_time", "local_memory", NULL};
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const SwtExportPart *part = parts; part < parts + count; part++) {
        if (!check_names(part->dataset, reserved, "a table", error))
            return false;
        for (guint index = 0; index < part->dataset->columns->len; index++) {
            char *name = ((SwtDatasetColumn *)part->dataset->columns->pdata[index])->name;
            if (!g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
                g_ptr_array_add(names, name);
        }
    }
    if (count > 1)
        append_cell(text, "input", true);
    for (guint index = 0; index < names->len; index++) {
        const char *mark = needs_mark(parts, count, names->pdata[index]) ? SWT_PARAMETER_MARK : "";
        g_autofree char *name = g_strconcat(mark, names->pdata[index], NULL);
        append_cell(text, name, true);
    }
    g_string_append(text, "time_ms\n");
    for (const SwtExportPart *part = parts; part < parts + count; part++)
        append_table_rows(text, part, names, count > 1);
    return true;
}

const SwtExportFormat swt_export_formats[] = {
    {"t4", ".json", false, write_t4},
    {"t4-ktt", NULL, false, write_t4_for_ktt},
    {"kernel-tuner", NULL, false, write_cache},
    {"csv", ".csv", true, write_table},
    {0},
};

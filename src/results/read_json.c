/* Walks a JSON results file: its header, and then its list of entries. */
#include "results/document.h"

#include <math.h>

typedef struct {
    const char *name;
    const char *list_key, *header_key; /* the entries can be read once this part of the header has been */
    bool is_keyed;                     /* the list is an object, which an interrupted run leaves open */
    SwtEntryReader read_entry;
} Format;

static const Format formats[] = {
    {"kernel-tuner", "cache", "tune_params_keys", true, swt_read_kernel_tuner_entry},
    {"t4", "results", "metadata", false, swt_read_t4_entry},
    {"ktt", "Results", "Metadata", false, swt_read_ktt_entry},
};

static const Format result_list = {"kernel-tuner", "results", .read_entry = swt_read_listed_entry};

typedef struct {
    SwtDocument document;
    const Format *format;
    bool has_header[G_N_ELEMENTS(formats)];
    bool has_columns; /* the file is a table from pandas */
    bool is_second_pass, has_read_entries, was_cut, has_stopped;
} Walk;

static void set_label(char **label, const cJSON *item)
{
    if (!item)
        return;
    g_free(*label);
    *label = swt_item_text(item);
}

static void read_size(SwtDocument *document, const cJSON *size)
{
    if (!cJSON_IsArray(size)) {
        set_label(&document->labels.input, size);
        return;
    }
    GString *label = g_string_new(NULL);
    SWT_JSON_FOR_EACH(extent, size) {
        if (label->len)
            g_string_append_c(label, 'x');
        if (cJSON_IsRaw(extent))
            g_string_append_printf(label, "%.16g", swt_item_number(extent)); /* 64.0 is 64 */
        else
            swt_json_append_plain(label, extent);
    }
    g_free(document->labels.input);
    document->labels.input = g_string_free(label, label->len == 0);
}

static void read_parameter_names(SwtDocument *document, const cJSON *names)
{
    if (!cJSON_IsArray(names) || cJSON_GetArraySize(names) > SWT_IMPORT_MAX_PARAMETERS ||
        document->parameter_names) {
        swt_stream_fail(document->stream, names, "tune_params_keys must be one array of at most %d names",
                        SWT_IMPORT_MAX_PARAMETERS);
        return;
    }
    document->parameter_names = g_ptr_array_new_with_free_func(g_free);
    SWT_JSON_FOR_EACH(name, names) {
        g_ptr_array_add(document->parameter_names, swt_item_text(name));
        if (!cJSON_IsString(name) || swt_item_equals(name, ""))
            swt_stream_fail(document->stream, name, "tune_params_keys must hold names");
    }
}

/* T4 writes the keys in small letters, KTT with capitals. */
static void read_metadata(SwtDocument *document, const cJSON *metadata)
{
    SwtLabels *labels = &document->labels;
    const struct {
        const char *key;
        char **label;
    } keys[] = {{"problem", &labels->problem},   {"kernel", &labels->kernel},
                {"input", &labels->input},       {"driver", &labels->driver},
                {"device", &labels->device},     {"Device", &labels->device},
                {"platform", &labels->platform}, {"Platform", &labels->platform},
                {"compute_api", &labels->api},   {"ComputeApi", &labels->api}};
    for (size_t index = 0; index < G_N_ELEMENTS(keys); index++)
        set_label(keys[index].label, swt_item_member(metadata, keys[index].key));

    const cJSON *unit = swt_item_member(metadata, "timeunit");
    unit = unit ? unit : swt_item_member(metadata, "TimeUnit");
    g_autofree char *unit_name = swt_item_text(unit);
    if (unit_name && isnan(document->unit_ms) && isnan(document->unit_ms = swt_unit_in_ms(unit_name)))
        swt_stream_fail(document->stream, unit, "unknown unit of time '%s'; give --time-unit", unit_name);

    const cJSON *standard = swt_item_member(metadata, "default_configuration");
    if (cJSON_IsObject(standard) && !labels->default_config && swt_read_configuration(document, standard))
        labels->default_config = g_strdup(swt_importer_take_key(document->importer));
}

static void read_header_member(SwtDocument *document, const char *key, const cJSON *value)
{
    if (g_str_equal(key, "device_name"))
        set_label(&document->labels.device, value);
    else if (g_str_equal(key, "kernel_name"))
        set_label(&document->labels.kernel, value);
    else if (g_str_equal(key, "problem_size") || g_str_equal(key, "input"))
        read_size(document, value);
    else if (g_str_equal(key, "tune_params_keys"))
        read_parameter_names(document, value);
    else if (g_str_equal(key, "objective"))
        swt_read_objectives(document, value);
    else if (g_str_equal(key, "metadata") || g_str_equal(key, "Metadata"))
        read_metadata(document, value);
}

static void store_entry(Walk *walk, const cJSON *entry)
{
    SwtDocument *document = &walk->document;
    SwtResult result = {.trial = swt_trial_empty(), .measured_at = NAN};
    g_string_truncate(document->extra, 0);
    if (!cJSON_IsObject(entry))
        swt_stream_fail(document->stream, entry, "an entry of '%s' must be an object",
                        walk->format->list_key);
    else if (walk->format->read_entry(document, entry, &result)) {
        result.extra = document->extra->len ? g_string_append_c(document->extra, '}')->str : NULL;
        walk->has_stopped = !swt_importer_add(document->importer, &document->labels, &result);
    }
}

static void walk_items(Walk *walk, GString *key)
{
    SwtStream *stream = walk->document.stream;
    for (const cJSON *entry;
         !walk->has_stopped && swt_stream_next(stream, key) && (entry = swt_stream_value(stream));)
        if (walk->has_read_entries)
            store_entry(walk, entry);
}

static void walk_entries(Walk *walk, const Format *format)
{
    SwtStream *stream = walk->document.stream;
    if (walk->has_read_entries || (walk->format && !walk->is_second_pass))
        swt_stream_fail(stream, NULL, "a second list of results");
    walk->format = format;
    walk->has_read_entries = walk->is_second_pass || walk->has_header[format - formats];
    g_autoptr(GString) key = format->is_keyed ? g_string_new(NULL) : NULL;
    if (swt_stream_enter(stream, format->is_keyed ? '{' : '['))
        walk_items(walk, key);
}

static void walk_member(Walk *walk, const char *key)
{
    for (size_t index = 0; index < G_N_ELEMENTS(formats); index++) {
        walk->has_header[index] |= g_str_equal(key, formats[index].header_key);
        if (g_str_equal(key, formats[index].list_key)) {
            walk_entries(walk, &formats[index]);
            return;
        }
    }
    const cJSON *value = swt_stream_value(walk->document.stream);
    walk->has_columns |= g_str_equal(key, "time") && cJSON_IsObject(value);
    if (value && !walk->is_second_pass)
        read_header_member(&walk->document, key, value);
}

/* json.dump of what tune_kernel returns is [RESULTS, ENVIRONMENT], and users often save RESULTS alone. */
static void walk_result_list(Walk *walk)
{
    SwtStream *stream = walk->document.stream;
    walk->format = &result_list;
    swt_stream_enter(stream, '[');
    bool is_pair = swt_stream_peek(stream) == '[' && swt_stream_enter(stream, '[');
    walk->has_read_entries = walk->is_second_pass || !is_pair;
    walk_items(walk, NULL);
    const cJSON *environment =
        is_pair && !walk->has_stopped && swt_stream_next(stream, NULL) ? swt_stream_value(stream) : NULL;
    if (!environment)
        return;
    static const char *const keys[] = {"device_name", "kernel_name", "problem_size"};
    for (size_t index = 0; index < G_N_ELEMENTS(keys); index++)
        read_header_member(&walk->document, keys[index], swt_item_member(environment, keys[index]));
    if (swt_stream_next(stream, NULL))
        swt_stream_fail(stream, NULL, "expected only the results and their environment");
}

/* pandas' to_json() gives {COLUMN: {ROW: VALUE}}. Each row becomes an entry that refers to its cells. */
static void walk_columns(Walk *walk)
{
    SwtStream *stream = walk->document.stream;
    const cJSON *table = swt_stream_value(stream), *times = swt_item_member(table, "time");
    if (!cJSON_IsObject(times))
        return;
    walk->format = &result_list;
    g_autoptr(GPtrArray) cells = g_ptr_array_new(); /* each column's next */
    SWT_JSON_FOR_EACH(column, table)
        g_ptr_array_add(cells, column->child);
    SWT_JSON_FOR_EACH(time, times) {
        g_autoptr(cJSON) entry = cJSON_CreateObject();
        void **next = cells->pdata;
        SWT_JSON_FOR_EACH(column, table) {
            cJSON *cell = *next;
            if (!cell || g_strcmp0(cell->string, time->string) != 0) {
                swt_stream_fail(stream, column, "the column has other rows than 'time'");
                return;
            }
            cJSON_AddItemReferenceToObject(entry, column->string, cell);
            *next++ = cell->next;
        }
        if (!walk->has_stopped)
            store_entry(walk, entry);
    }
}

static bool walk_file(Walk *walk, const char *path, GError **error)
{
    SwtStream *stream = walk->document.stream = swt_stream_open(path, error);
    if (!stream)
        return false;
    g_autoptr(GString) key = g_string_new(NULL);
    if (swt_stream_peek(stream) == '[')
        walk_result_list(walk);
    else if (walk->has_columns && !walk->format)
        walk_columns(walk);
    else if (swt_stream_enter(stream, '{'))
        while (!walk->has_stopped && swt_stream_next(stream, key))
            walk_member(walk, key->str);
    if (!walk->has_stopped && walk->format)
        swt_stream_expect_end(stream);
    if (walk->format && walk->format->is_keyed)
        walk->was_cut = swt_stream_forgive_ending(stream);
    return swt_stream_close(stream, error);
}

/* A header that follows the entries takes a second pass. */
static bool walk_all(Walk *walk, const char *path, GError **error)
{
    if (!walk_file(walk, path, error))
        return false;
    if (!walk->format && !walk->has_columns)
        return swt_fail(error, SWT_ERROR_INPUT,
                        "%s: holds no results: it has no 'results' (T4), 'cache' (Kernel Tuner) or 'Results' "
                        "(KTT); from pandas, use to_csv() or to_json()",
                        path);
    walk->is_second_pass = true;
    return walk->has_read_entries || walk_file(walk, path, error);
}

bool swt_read_json(SwtImporter *importer, const char *path, const SwtImportOptions *options, double unit_ms,
                   SwtImportOutcome *outcome, GError **error)
{
    g_autoptr(GString) spelling = g_string_new(NULL);
    g_autoptr(GString) samples = g_string_new(NULL);
    g_autoptr(GString) extra = g_string_new(NULL);
    Walk walk = {.document = {.importer = importer,
                              .unit_ms = unit_ms,
                              .ranks_by_time = options->ranks_by_time,

                              .spelling = spelling,
                              .samples = samples,
                              .extra = extra}};
    bool is_read = walk_all(&walk, path, error);
    outcome->format = walk.format ? walk.format->name : NULL;
    outcome->was_cut = walk.was_cut;

    const SwtLabels *labels = &walk.document.labels;
    char *texts[] = {labels->problem,        labels->kernel, labels->device,
                     labels->platform,       labels->driver, labels->input,
                     labels->default_config, labels->api,    walk.document.objective};
    for (size_t index = 0; index < G_N_ELEMENTS(texts); index++)
        g_free(texts[index]);
    g_clear_pointer(&walk.document.parameter_names, g_ptr_array_unref);
    return is_read;
}

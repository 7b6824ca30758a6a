/* Reads one entry of a Kernel Tuner cache, a T4 file or KTT's JSON. */
#include "base/expression/value.h"
#include "results/document.h"
#include "results/vocabulary.h"
#include "search/columns.h"

#include <math.h>
#include <time.h>

double swt_unit_in_ms(const char *unit)
{
    static const struct {
        const char *name;
        double ms;
    } units[] = {
        {"ms", 1},    {"milliseconds", 1},    {"miliseconds", 1}, {"s", 1e3},           {"seconds", 1e3},
        {"us", 1e-3}, {"microseconds", 1e-3}, {"ns", 1e-6},       {"nanoseconds", 1e-6}};
    for (size_t index = 0; index < G_N_ELEMENTS(units); index++)
        if (g_ascii_strcasecmp(unit, units[index].name) == 0)
            return units[index].ms;
    return NAN;
}

static const char *plain(GString *text, const cJSON *item)
{
    swt_json_append_plain(g_string_truncate(text, 0), item);
    return text->str;
}

static bool set_value(SwtDocument *document, const char *name, const cJSON *value, bool is_text)
{
    plain(document->spelling, value);
    const char *refusal = swt_importer_set(document->importer, name, document->spelling->str, is_text);
    return !refusal || swt_stream_fail(document->stream, value, "the parameter '%s' %s", name, refusal);
}

/* KTT writes every value as a text, and means the numbers. */
bool swt_read_configuration(SwtDocument *document, const cJSON *object)
{
    bool has_types = false;
    SWT_JSON_FOR_EACH(member, object)
        has_types |= !cJSON_IsString(member);
    SWT_JSON_FOR_EACH(member, object)
        if (!set_value(document, member->string, member, has_types && cJSON_IsString(member)))
            return false;
    return true;
}

static bool read_status(const cJSON *item, const SwtStatusWord *words, SwtTrial *trial)
{
    for (; words->word; words++) {
        if (!swt_item_equals(item, words->word))
            continue;
        trial->status = words->status;
        trial->reason = words->status == SWT_STATUS_OK ? NULL : (char *)words->word;
        return true;
    }
    return false;
}

static bool require_status(SwtDocument *document, const cJSON *entry, const char *key,
                           const SwtStatusWord *words, SwtTrial *trial)
{
    const cJSON *item = swt_item_member(entry, key);
    if (!item)
        return swt_stream_fail(document->stream, entry, "the entry has no '%s'", key);
    return read_status(item, words, trial) ||
           swt_stream_fail(document->stream, item, "unknown %s '%s'", key, plain(document->spelling, item));
}

/* NaN, null and words for a failure pass, and make the trial one. */
static bool read_time(SwtDocument *document, const cJSON *item, double unit_ms, SwtTrial *trial)
{
    double time = swt_item_number(item);
    if (isnan(time) && !cJSON_IsNull(item) && !swt_item_equals(item, "NaN") &&
        !swt_word_marks_failure(plain(document->spelling, item)))
        return swt_stream_fail(document->stream, item, "the time must be a number, not %.40s",
                               plain(document->spelling, item));
    trial->metrics[SWT_METRIC_TIME] = time * unit_ms;
    return true;
}

/* "2030-01-02 03:04:05.678+01:00", where all after the seconds is optional; else NAN. */
static double read_timestamp(const cJSON *item)
{
    struct tm parts = {0}, zone = {0};
    const char *rest = cJSON_IsString(item) ? strptime(item->valuestring, "%Y-%m-%d", &parts) : NULL;
    if (!rest || !strchr(" T", *rest) || !(rest = strptime(rest + 1, "%H:%M:%S", &parts)))
        return NAN;
    double fraction = *rest == '.' ? g_ascii_strtod(rest, (char **)&rest) : 0;
    return (double)timegm(&parts) + fraction - (strptime(rest, "%z", &zone) ? zone.tm_gmtoff : 0);
}

static const char *read_samples(SwtDocument *document, const cJSON *list, double unit_ms)
{
    if (!cJSON_IsArray(list))
        return NULL;
    GString *text = g_string_truncate(document->samples, 0);
    SWT_JSON_FOR_EACH(sample, list) {
        char buffer[SWT_NUMBER_TEXT_SIZE];
        double converted = unit_ms == 1 ? 0 : swt_item_number(sample) * unit_ms;
        if (!cJSON_IsRaw(sample) || !isfinite(converted))
            continue;
        g_string_append_c(text, text->len ? ',' : '[');
        if (unit_ms == 1)
            g_string_append(text, sample->valuestring);
        else
            g_string_append(text,
                            swt_value_text((SwtValue){.kind = SWT_VALUE_REAL, .real = converted}, buffer));
    }
    return text->len ? g_string_append_c(text, ']')->str : NULL;
}

/* A measurement beside the time: one of swarmtune's metrics, or an extra one. */
static void add_measurement(SwtDocument *document, const char *name, const cJSON *value, SwtTrial *trial)
{
    if (!cJSON_IsRaw(value))
        return;
    for (size_t metric = SWT_METRIC_TIME + 1; metric < SWT_METRIC_COUNT; metric++) {
        if (g_str_equal(name, swt_metric_names[metric])) {
            trial->metrics[metric] = swt_item_number(value);
            return;
        }
    }
    GString *extra = document->extra;
    g_autoptr(cJSON) key = cJSON_CreateStringReference(name);
    swt_json_append(g_string_append_c(extra, extra->len ? ',' : '{'), key);
    g_string_append(g_string_append_c(extra, ':'), value->valuestring);
}

static bool names_time(const cJSON *name)
{
    return swt_item_equals(name, "time") || swt_item_equals(name, "TotalDuration");
}

void swt_read_objectives(SwtDocument *document, const cJSON *objectives)
{
    g_clear_pointer(&document->objective, g_free);
    if (!objectives || document->ranks_by_time)
        return;
    bool is_list = cJSON_IsArray(objectives);
    const cJSON *first = is_list ? objectives->child : objectives;
    for (const cJSON *name = first; name; name = is_list ? name->next : NULL)
        if (names_time(name))
            return;
    document->objective = swt_item_text(first);
}

/* Results are ranked by time. Only a rate of fixed work, such as GFLOP/s, gives the same order. */
static bool check_objective(SwtDocument *document, const cJSON *entry, const cJSON *value,
                            const SwtTrial *trial)
{
    double time_ms = trial->metrics[SWT_METRIC_TIME], work = swt_item_number(value) * time_ms;
    if (!document->objective || time_ms <= 0 || swt_time_marks_failure(time_ms) || (value && isnan(time_ms)))
        return true;
    if (document->objective_work == 0)
        document->objective_work = work;
    return fabs(work / document->objective_work - 1) < 0.001 ||
           swt_stream_fail(document->stream, entry,
                           "the objective is '%s', but results are ranked by time; give --by-time to import "
                           "their times all the same",
                           document->objective);
}

bool swt_read_kernel_tuner_entry(SwtDocument *document, const cJSON *entry, SwtResult *result)
{
    GPtrArray *names = document->parameter_names;
    if (!names)
        return swt_stream_fail(document->stream, entry, "the file has no 'tune_params_keys'");
    SwtTrial *trial = &result->trial;
    guint found = 0;
    SWT_JSON_FOR_EACH(member, entry) {
        const char *name = member->string;
        if ((found < names->len && g_str_equal(name, names->pdata[found])) ||
            g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL)) {
            found++;
            if (!set_value(document, name, member, cJSON_IsString(member)))
                return false;
        } else if (!read_status(member, swt_kernel_tuner_words, trial) &&
                   !g_strv_contains(swt_kernel_tuner_keys, name)) {
            add_measurement(document, member->string, member, trial);
        }
    }
    for (guint index = 0; found < names->len && index < names->len; index++)
        if (!swt_item_member(entry, names->pdata[index]))
            return swt_stream_fail(document->stream, entry, "the entry has no value for '%s'",
                                   (char *)names->pdata[index]);

    trial->metrics[SWT_METRIC_BUILD_TIME] = swt_item_number(swt_item_member(entry, "compile_time"));
    result->measured_at = read_timestamp(swt_item_member(entry, "timestamp"));
    if (trial->status != SWT_STATUS_OK)
        return true;
    result->samples = read_samples(document, swt_item_member(entry, "times"), 1);
    const cJSON *time = swt_item_member(entry, "time");
    if (!time)
        return swt_stream_fail(document->stream, entry,
                               "the entry has neither a 'time' nor a mark of failure");
    return read_time(document, time, 1, trial) &&
           check_objective(document, entry, swt_item_member(entry, document->objective ?: ""), trial);
}

/* A list of Kernel Tuner's results has no header, so the first entry tells the parameters. */
bool swt_read_listed_entry(SwtDocument *document, const cJSON *entry, SwtResult *result)
{
    if (document->parameter_names)
        return swt_read_kernel_tuner_entry(document, entry, result);
    g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func(g_free);
    SWT_JSON_FOR_EACH(member, entry)
        g_ptr_array_add(keys, g_strdup(member->string));
    g_ptr_array_add(keys, NULL);
    GPtrArray *names = document->parameter_names = g_ptr_array_new_with_free_func(g_free);
    size_t column = 0;
    SWT_JSON_FOR_EACH(member, entry) {
        const char *name = keys->pdata[column];
        double number = cJSON_IsRaw(member) ? swt_item_number(member) : 0;
        if (swt_column_is_measured((const char *const *)keys->pdata, column++, number != floor(number)))
            continue;
        if (swt_number_looks_measured(number))
            return swt_stream_fail(
                document->stream, member,
                "'%s' may be a parameter or a measurement; import Kernel Tuner's cache file, which tells",
                name);
        if (names->len <= SWT_IMPORT_MAX_PARAMETERS)
            g_ptr_array_add(names, g_strdup(name));
    }
    return names->len ? swt_read_kernel_tuner_entry(document, entry, result)
                      : swt_stream_fail(document->stream, entry, "the entry has no parameter");
}

/* Takes in the other measurements, and returns that of the time, if any. Finds the objective's value. */
static const cJSON *read_measurements(SwtDocument *document, const cJSON *list, SwtTrial *trial,
                                      const cJSON **objective)
{
    const cJSON *time = NULL;
    if (!cJSON_IsArray(list))
        return NULL;
    SWT_JSON_FOR_EACH(measurement, list) {
        const cJSON *name = swt_item_member(measurement, "name"),
                    *value = swt_item_member(measurement, "value");
        if (document->objective && swt_item_equals(name, document->objective))
            *objective = value;
        if (value && names_time(name))
            time = measurement;
        else if (cJSON_IsString(name))
            add_measurement(document, name->valuestring, value, trial);
    }
    return time;
}

static double mean_of(const cJSON *list)
{
    double sum = 0, count = 0;
    SWT_JSON_FOR_EACH(sample, list) {
        sum += swt_item_number(sample);
        count++;
    }
    return sum / count;
}

bool swt_read_t4_entry(SwtDocument *document, const cJSON *entry, SwtResult *result)
{
    SwtTrial *trial = &result->trial;
    const cJSON *configuration = swt_item_member(entry, "configuration");
    if (!cJSON_IsObject(configuration))
        return swt_stream_fail(document->stream, entry, "the entry has no 'configuration' object");
    if (!swt_read_configuration(document, configuration) ||
        !require_status(document, entry, "invalidity", swt_t4_words, trial))
        return false;

    swt_read_objectives(document, swt_item_member(entry, "objectives"));
    const cJSON *objective = NULL;
    const cJSON *time =
        read_measurements(document, swt_item_member(entry, "measurements"), trial, &objective);
    const cJSON *unit = swt_item_member(time, "unit");
    const char *unit_name = cJSON_IsString(unit) ? plain(document->spelling, unit) : "";
    double own_unit_ms = *unit_name ? swt_unit_in_ms(unit_name) : document->unit_ms;
    double unit_ms = isnan(document->unit_ms) ? own_unit_ms : document->unit_ms;
    const cJSON *times = swt_item_member(entry, "times"), *build = swt_item_member(times, "compilation");
    trial->metrics[SWT_METRIC_BUILD_TIME] =
        swt_item_number(build ? build : swt_item_member(times, "compilation_time")) * unit_ms;
    result->measured_at = read_timestamp(swt_item_member(entry, "timestamp"));
    if (trial->status != SWT_STATUS_OK)
        return true;

    if (isnan(own_unit_ms) && *unit_name)
        return swt_stream_fail(document->stream, unit, "unknown unit of time '%s'", unit_name);
    if (isnan(own_unit_ms))
        return swt_stream_fail(document->stream, entry, "the file names no unit of time; give --time-unit");
    const cJSON *samples = swt_item_member(times, "runtimes");
    result->samples = read_samples(document, samples, unit_ms);
    if (time)
        return read_time(document, swt_item_member(time, "value"), own_unit_ms, trial) &&
               check_objective(document, entry, objective, trial);
    if (!result->samples)
        return swt_stream_fail(document->stream, entry,
                               "the entry has neither a measurement 'time' nor 'runtimes'");
    trial->metrics[SWT_METRIC_TIME] = mean_of(samples) * unit_ms;
    return check_objective(document, entry, objective, trial);
}

bool swt_read_ktt_entry(SwtDocument *document, const cJSON *entry, SwtResult *result)
{
    const cJSON *pairs = swt_item_member(entry, "Configuration"),
                *time = swt_item_member(entry, "TotalDuration");
    if (!cJSON_IsArray(pairs) || !time)
        return swt_stream_fail(document->stream, entry,
                               "the entry needs a 'Configuration' array and a 'TotalDuration'");
    if (isnan(document->unit_ms))
        return swt_stream_fail(document->stream, entry,
                               "the file has no Metadata.TimeUnit; give --time-unit");
    SWT_JSON_FOR_EACH(pair, pairs) {
        const cJSON *name = swt_item_member(pair, "Name"), *value = swt_item_member(pair, "Value");
        if (!cJSON_IsString(name) || !value)
            return swt_stream_fail(document->stream, pair, "a parameter needs a 'Name' and a 'Value'");
        if (!set_value(document, name->valuestring, value,
                       swt_item_equals(swt_item_member(pair, "ValueType"), "String")))
            return false;
    }
    g_free(document->labels.kernel);
    document->labels.kernel = swt_item_text(swt_item_member(entry, "KernelName"));
    SwtTrial *trial = &result->trial;
    trial->metrics[SWT_METRIC_BUILD_TIME] =
        swt_item_number(swt_item_member(entry, "CompilationOverhead")) * document->unit_ms;
    result->measured_at = read_timestamp(swt_item_member(entry, "Timestamp"));
    return require_status(document, entry, "Status", swt_ktt_words, trial) &&
           (trial->status != SWT_STATUS_OK || read_time(document, time, document->unit_ms, trial));
}

#include "results/page.h"
#include "results/effects.h"
#include "results/goal.h"

#include <math.h>

enum { TOP_COUNT = 10, MOST_METRICS = 48 };

static const char style[] = {
#include "src/results/page.css.inc"
};
static const char charts_script[] = {
#include "src/results/charts.js.inc"
};
static const char page_script[] = {
#include "src/results/page.js.inc"
};

/* Long lists are written as text: a tree of items would take ten times the memory. */
static cJSON *close_list(GString *list)
{
    g_autofree char *text = g_string_free(g_string_append(list, list->len ? "]" : "[]"), false);
    return cJSON_CreateRaw(text);
}

static cJSON *parameters_of(const SwtDataset *dataset)
{
    cJSON *parameters = cJSON_CreateArray();
    for (guint index = 0; index < dataset->columns->len; index++) {
        const SwtDatasetColumn *column = dataset->columns->pdata[index];
        cJSON *parameter = swt_json_append_object(parameters);
        swt_json_add_text(parameter, "name", column->name);
        cJSON_AddItemToObject(
            parameter, "values",
            cJSON_CreateStringArray((const char *const *)column->labels->pdata, (int)column->labels->len));
        GString *choices = g_string_new(NULL);
        for (guint row = 0; column->values->len > 1 && row < dataset->results->len; row++) {
            char number[16];
            g_snprintf(number, sizeof number, "%c%u", row ? ',' : '[', swt_dataset_choice(column, row));
            g_string_append(choices, number);
        }
        cJSON_AddItemToObject(parameter, "choices", close_list(choices));
    }
    return parameters;
}

/* The outcomes under the run's objectives and limits; NULL where it has only time. */
static SwtOutcome *outcomes_of(const SwtDataset *dataset, GStrv objectives, GStrv limits)
{
    if (!limits &&
        (!objectives || (!objectives[1] && g_str_equal(*objectives, swt_metric_names[SWT_METRIC_TIME]))))
        return NULL;
    SwtOutcome *outcomes = g_new(SwtOutcome, dataset->results->len + 1);
    for (guint row = 0; row < dataset->results->len; row++) {
        const SwtResult *result = swt_dataset_result(dataset, row);
        SwtStoredTrial stored = {
            .config = (char *)result->config, .trial = result->trial, .extra = (char *)result->extra};
        outcomes[row] = isnan(swt_result_time(result)) ? (SwtOutcome){.failed = true}
                                                       : swt_goal_stored_outcome(objectives, limits, &stored);
    }
    return outcomes;
}

/* For each name, a number or NAN for each result. */
typedef struct {
    GPtrArray *names, *values;
    guint row_count;
} Metrics;

static void set_metric(Metrics *metrics, const char *name, guint row, double value)
{
    guint place = metrics->names->len;
    if (!g_ptr_array_find_with_equal_func(metrics->names, name, g_str_equal, &place)) {
        if (place == MOST_METRICS || isnan(value))
            return;
        double *values = g_new(double, metrics->row_count);
        for (guint index = 0; index < metrics->row_count; index++)
            values[index] = NAN;
        g_ptr_array_add(metrics->names, g_strdup(name));
        g_ptr_array_add(metrics->values, values);
    }
    ((double *)metrics->values->pdata[place])[row] = value;
}

static cJSON *list_of(const double *values, guint count)
{
    GString *list = g_string_new(NULL);
    for (guint row = 0; row < count; row++) {
        char number[G_ASCII_DTOSTR_BUF_SIZE];
        g_string_append_c(list, row ? ',' : '[');
        g_string_append(list, isfinite(values[row])
                                  ? g_ascii_formatd(number, sizeof number, "%.6g", values[row])
                                  : "null");
    }
    return close_list(list);
}

/* The objectives, and all that was measured. Failures have null. */
static cJSON *metrics_of(const SwtDataset *dataset, GStrv objectives, const SwtOutcome *outcomes)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free),
                         values = g_ptr_array_new_with_free_func(g_free);
    Metrics metrics = {names, values, dataset->results->len};
    for (guint row = 0; row < dataset->results->len; row++) {
        const SwtResult *result = swt_dataset_result(dataset, row);
        if (isnan(swt_result_time(result)))
            continue;
        for (size_t index = 0; outcomes && objectives && !outcomes[row].failed && objectives[index];
             index++) {
            bool is_maximised = g_str_has_prefix(objectives[index], SWT_MAXIMISE);
            set_metric(&metrics, objectives[index] + (is_maximised ? strlen(SWT_MAXIMISE) : 0), row,
                       (is_maximised ? -1 : 1) * outcomes[row].objectives[index]);
        }
        for (size_t metric = 0; metric < SWT_METRIC_COUNT; metric++)
            set_metric(&metrics, swt_metric_names[metric], row, result->trial.metrics[metric]);
        g_autoptr(cJSON) named = cJSON_Parse(result->extra);
        SWT_JSON_FOR_EACH(metric, named)
            if (metric->string && !g_str_equal(metric->string, swt_metric_names[SWT_METRIC_TIME]))
                set_metric(&metrics, metric->string, row, cJSON_GetNumberValue(metric));
    }
    cJSON *list = cJSON_CreateArray();
    for (guint index = 0; index < names->len; index++) {
        cJSON *metric = swt_json_append_object(list);
        swt_json_add_text(metric, "name", names->pdata[index]);
        cJSON_AddItemToObject(metric, "values", list_of(values->pdata[index], metrics.row_count));
        cJSON_AddItemToObject(metric, "effects", swt_effects(dataset, values->pdata[index]));
    }
    return list;
}

static int compare_objectives(const void *left, const void *right, void *outcomes)
{
    double difference = ((SwtOutcome *)outcomes)[*(const guint *)left].objectives[0] -
                        ((SwtOutcome *)outcomes)[*(const guint *)right].objectives[0];
    return (difference > 0) - (difference < 0);
}

/* Adds the best rows as `top`, and those that break a limit as `excluded`. Under objectives or limits, the
 * configuration that the run has `chosen` goes first. */
static void add_ranking(cJSON *search, const SwtDataset *dataset, SwtOutcome *outcomes, const char *chosen)
{
    cJSON *top = cJSON_AddArrayToObject(search, "top"),
          *excluded = cJSON_AddArrayToObject(search, "excluded");
    g_autoptr(GArray) ranking = swt_dataset_ranking(dataset);
    if (outcomes)
        g_array_sort_with_data(ranking, compare_objectives, outcomes);
    for (guint rank = 0, count = 0; rank < ranking->len; rank++) {
        guint row = g_array_index(ranking, guint, rank);
        const SwtResult *result = swt_dataset_result(dataset, row);
        bool is_chosen = outcomes && g_strcmp0(result->config, chosen) == 0;
        if (outcomes && (outcomes[row].failed || outcomes[row].violation > 0)) {
            cJSON_AddItemToArray(excluded, swt_json_number(row));
        } else if (count++ < TOP_COUNT || is_chosen) {
            cJSON *entry = cJSON_CreateObject();
            cJSON_InsertItemInArray(top, is_chosen ? 0 : G_MAXINT, entry);
            swt_json_add_number(entry, "row", row);
            swt_json_add_number(entry, "low_ms", result->trial.low_ms);
            swt_json_add_number(entry, "high_ms", result->trial.high_ms);
            cJSON_AddBoolToObject(entry, "is_remeasured", result->stage != SWT_STAGE_SEARCH);
        }
    }
}

/* A row for each status, with its first failure as the example. */
static cJSON *failures_of(const SwtDataset *dataset)
{
    guint counts[SWT_STATUS_COUNT] = {0}, examples[SWT_STATUS_COUNT] = {0};
    for (guint row = 0; row < dataset->results->len; row++) {
        SwtStatus status = swt_dataset_result(dataset, row)->trial.status;
        if (counts[status]++ == 0)
            examples[status] = row;
    }
    cJSON *failures = cJSON_CreateArray();
    for (size_t status = SWT_STATUS_OK + 1; status < SWT_STATUS_COUNT; status++) {
        if (counts[status] == 0)
            continue;
        cJSON *failure = swt_json_append_object(failures);
        swt_json_add_text(failure, "status", swt_status_names[status]);
        swt_json_add_number(failure, "count", counts[status]);
        swt_json_add_number(failure, "row", examples[status]);
        swt_json_add_text(failure, "reason", swt_dataset_result(dataset, examples[status])->trial.reason);
    }
    return failures;
}

static cJSON *describe_search(SwtDatabase *database, const SwtFilter *filter, const cJSON *run,
                              GError **error)
{
    SwtScope scope = swt_scope_of(run, filter);
    g_autoptr(SwtDataset) dataset = swt_dataset_load(database, &scope, run, false, error);
    if (!dataset)
        return NULL;
    g_auto(GStrv) objectives = swt_goal_texts(swt_row_text(run, "objectives"));
    g_auto(GStrv) limits = swt_goal_texts(swt_row_text(run, "limits"));
    g_autofree SwtOutcome *outcomes = outcomes_of(dataset, objectives, limits);
    cJSON *search = cJSON_CreateObject();
    static const char *const keys[] = {"run",        "problem",    "device", "input",    "driver", "strategy",
                                       "started_at", "objectives", "limits", "outdated", "ending"};
    for (size_t index = 0; index < G_N_ELEMENTS(keys); index++)
        cJSON_AddItemToObject(search, keys[index],
                              cJSON_Duplicate(cJSON_GetObjectItemCaseSensitive(run, keys[index]), true));
    cJSON_AddBoolToObject(search, "is_imported", swt_row_text(run, "source") != NULL);
    for (guint row = 0; row < dataset->results->len; row++)
        if (g_strcmp0(swt_dataset_result(dataset, row)->config, swt_row_text(run, "default_config")) == 0)
            swt_json_add_number(search, "default_row", row);
    swt_json_add_number(search, "count", dataset->results->len);
    add_ranking(search, dataset, outcomes, swt_row_text(run, "best_config"));
    cJSON_AddItemToObject(search, "failures", failures_of(dataset));
    cJSON_AddItemToObject(search, "parameters", parameters_of(dataset));
    cJSON_AddItemToObject(search, "metrics", metrics_of(dataset, objectives, outcomes));
    return search;
}

/* The folders of a path in any text of the JSON: a compiler's message, an option, a label. */
#define FOLDERS "(?:(?<![\\w)\\]/.])|(?<=-I|\\\\[nt]))(?:\\.\\.?|~)?/+(?:[^/:\"<>\\s][^/:\"<>]*/+)+"

/* The page is for sharing, so paths lose their folders. With no '<' left, nothing in the data can end its
 * element. */
static void append_data(GString *page, const cJSON *item)
{
    g_autofree char *whole = cJSON_PrintUnformatted(item);
    g_autoptr(GRegex) folders = g_regex_new(FOLDERS, G_REGEX_RAW, 0, NULL);
    g_autofree char *json = g_regex_replace_literal(folders, whole, -1, 0, "", 0, NULL);
    for (char *rest = json; rest;) {
        g_string_append(page, strsep(&rest, "<"));
        g_string_append(page, rest ? "\\u003c" : "");
    }
}

GString *swt_page_write(SwtDatabase *database, const SwtFilter *filter, const GPtrArray *runs, int refresh_s,
                        GError **error)
{
    g_autoptr(GString) page = g_string_new(NULL);
    g_string_printf(
        page,
        "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
        "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
        "<meta http-equiv=\"Content-Security-Policy\""
        " content=\"default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
        "<title>swarmtune report</title>\n<style>\n%s</style>\n<body>\n"
        "<noscript>This report needs JavaScript.</noscript>\n"
        "<script type=\"application/json\" id=\"data\" data-refresh=\"%d\" data-written=\"%" G_GINT64_FORMAT
        "\">[",
        style, refresh_s, refresh_s ? g_get_real_time() : 0);
    for (guint index = 0; index < runs->len; index++) {
        g_autoptr(cJSON) search = describe_search(database, filter, runs->pdata[index], error);
        if (!search)
            return NULL;
        append_data(g_string_append(page, index ? ",\n" : ""), search);
    }
    g_string_append_printf(page, "]</script>\n<script>\n%s\n%s</script>\n</body>\n</html>\n", charts_script,
                           page_script);
    return g_steal_pointer(&page);
}

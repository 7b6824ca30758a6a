#include "results/page.h"
#include "results/effects.h"

#include <math.h>

enum { TOP_COUNT = 10 };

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

/* The time, and each other metric that differs among the results. Failures have null. */
static cJSON *metrics_of(const SwtDataset *dataset)
{
    cJSON *metrics = cJSON_CreateObject();
    for (size_t metric = 0; metric < SWT_METRIC_COUNT; metric++) {
        GString *list = g_string_new(NULL);
        double lowest = NAN, highest = NAN;
        for (guint row = 0; row < dataset->results->len; row++) {
            const SwtResult *result = swt_dataset_result(dataset, row);
            double value = isnan(swt_result_time(result)) ? NAN : result->trial.metrics[metric];
            char number[G_ASCII_DTOSTR_BUF_SIZE];
            g_string_append_c(list, row ? ',' : '[');
            g_string_append(list,
                            isfinite(value) ? g_ascii_formatd(number, sizeof number, "%.6g", value) : "null");
            lowest = fmin(lowest, value);
            highest = fmax(highest, value);
        }
        if (metric == SWT_METRIC_TIME || lowest < highest)
            cJSON_AddItemToObject(metrics, swt_metric_names[metric], close_list(list));
        else
            g_string_free(list, true);
    }
    return metrics;
}

static cJSON *top_of(const SwtDataset *dataset)
{
    cJSON *top = cJSON_CreateArray();
    g_autoptr(GArray) ranking = swt_dataset_ranking(dataset);
    for (guint rank = 0; rank < MIN(ranking->len, TOP_COUNT); rank++) {
        const SwtResult *result = swt_dataset_result(dataset, g_array_index(ranking, guint, rank));
        cJSON *entry = swt_json_append_object(top);
        swt_json_add_number(entry, "row", g_array_index(ranking, guint, rank));
        swt_json_add_number(entry, "low_ms", result->trial.low_ms);
        swt_json_add_number(entry, "high_ms", result->trial.high_ms);
        cJSON_AddItemToObject(entry, "metrics", swt_row_json(result->extra));
        cJSON_AddBoolToObject(entry, "is_remeasured", result->stage != SWT_STAGE_SEARCH);
    }
    return top;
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
    cJSON *front =
        dataset ? swt_database_front(database, (gint64)swt_row_number(run, "run"), filter->settings, error)
                : NULL;
    if (!front)
        return NULL;
    cJSON *search = cJSON_CreateObject();
    static const char *const keys[] = {"run",      "problem",    "device",     "input",   "driver",
                                       "strategy", "started_at", "objectives", "outdated"};
    for (size_t index = 0; index < G_N_ELEMENTS(keys); index++)
        cJSON_AddItemToObject(search, keys[index],
                              cJSON_Duplicate(cJSON_GetObjectItemCaseSensitive(run, keys[index]), true));
    cJSON_AddBoolToObject(search, "is_imported", swt_row_text(run, "source") != NULL);
    for (guint row = 0; row < dataset->results->len; row++)
        if (g_strcmp0(swt_dataset_result(dataset, row)->config, swt_row_text(run, "default_config")) == 0)
            swt_json_add_number(search, "default_row", row);
    cJSON_AddItemToObject(search, "front", front);
    cJSON_AddItemToObject(search, "top", top_of(dataset));
    cJSON_AddItemToObject(search, "failures", failures_of(dataset));
    cJSON_AddItemToObject(search, "effects", swt_effects(dataset));
    cJSON_AddItemToObject(search, "parameters", parameters_of(dataset));
    cJSON_AddItemToObject(search, "metrics", metrics_of(dataset));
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

GString *swt_page_write(SwtDatabase *database, const SwtFilter *filter, const GPtrArray *runs, GError **error)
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
        "<script type=\"application/json\" id=\"data\">[",
        style);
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

#include "results/dataset.h"
#include "db/key.h"

#include <math.h>

#define ABSENT "\"\""

typedef struct {
    SwtDatasetColumn public;
    GHashTable *positions; /* by value, while loading */
    int order;
} Column;

typedef struct {
    SwtDataset *dataset;
    GHashTable *by_name;
    GString *scratch;
    bool with_details;
} Loader;

static void free_column(void *element)
{
    Column *column = element;
    g_free(column->public.name);
    g_ptr_array_unref(column->public.values);
    g_ptr_array_unref(column->public.labels);
    g_array_unref(column->public.choices);
    g_hash_table_unref(column->positions);
    g_free(column);
}

void swt_dataset_free(SwtDataset *dataset)
{
    g_ptr_array_unref(dataset->columns);
    g_array_unref(dataset->results);
    g_string_chunk_free(dataset->texts);
    g_free(dataset);
}

static char *plain_text(const char *json)
{
    g_autoptr(cJSON) text = *json == '"' ? cJSON_Parse(json) : NULL;
    return g_utf8_make_valid(text ? text->valuestring : json, -1);
}

static void append_choice(Column *column, const char *value)
{
    void *position = NULL;
    if (!g_hash_table_lookup_extended(column->positions, value, NULL, &position)) {
        position = GUINT_TO_POINTER(column->public.values->len);
        char *copy = g_strdup(value);
        g_ptr_array_add(column->public.values, copy);
        g_hash_table_insert(column->positions, copy, position);
    }
    guint choice = GPOINTER_TO_UINT(position);
    g_array_append_val(column->public.choices, choice);
}

static void fill_absent(Column *column, guint row_count)
{
    while (column->public.choices->len < row_count)
        append_choice(column, ABSENT);
}

static Column *column_named(Loader *loader, const char *name)
{
    Column *column = g_hash_table_lookup(loader->by_name, name);
    if (column)
        return column;
    column = g_new(Column, 1);
    *column = (Column){{g_strdup(name), g_ptr_array_new_with_free_func(g_free),
                        g_ptr_array_new_with_free_func(g_free), g_array_new(false, false, sizeof(guint))},
                       g_hash_table_new(g_str_hash, g_str_equal),
                       0};
    g_hash_table_insert(loader->by_name, g_strdup(name), column);
    g_ptr_array_add(loader->dataset->columns, column);
    return column;
}

static char *keep(SwtDataset *dataset, const char *text)
{
    return text ? g_string_chunk_insert(dataset->texts, text) : NULL;
}

static void add_result(const SwtResult *result, void *context)
{
    Loader *loader = context;
    SwtDataset *dataset = loader->dataset;
    g_autoptr(cJSON) config = swt_key_parse(result->config);
    SWT_JSON_FOR_EACH(member, config) {
        Column *column = column_named(loader, member->string);
        fill_absent(column, dataset->results->len);
        swt_json_append(g_string_truncate(loader->scratch, 0), member);
        if (column->public.choices->len == dataset->results->len)
            append_choice(column, loader->scratch->str);
    }
    SwtResult copy = *result;
    copy.config = keep(dataset, result->config);
    copy.trial.reason = keep(dataset, result->trial.reason);
    copy.samples = loader->with_details ? keep(dataset, result->samples) : NULL;
    copy.extra = keep(dataset, result->extra);
    g_array_append_val(dataset->results, copy);
}

static int compare_values(const void *left, const void *right)
{
    const char *first = *(const char *const *)left, *second = *(const char *const *)right;
    if (*first == '"' || *second == '"')
        return *first == *second ? strcmp(first, second) : *first == '"' ? 1 : -1;
    double difference = g_ascii_strtod(first, NULL) - g_ascii_strtod(second, NULL);
    return (difference > 0) - (difference < 0);
}

static void sort_values(Column *column)
{
    GPtrArray *values = column->public.values;
    g_ptr_array_sort(values, compare_values);
    g_autofree guint *moved = g_new(guint, values->len);
    for (guint position = 0; position < values->len; position++) {
        moved[GPOINTER_TO_UINT(g_hash_table_lookup(column->positions, values->pdata[position]))] = position;
        g_ptr_array_add(column->public.labels, plain_text(values->pdata[position]));
    }
    guint *choices = (guint *)column->public.choices->data;
    for (guint row = 0; row < column->public.choices->len; row++)
        choices[row] = moved[choices[row]];
}

static int compare_columns(const void *left, const void *right)
{
    return (*(const Column *const *)left)->order - (*(const Column *const *)right)->order;
}

static void arrange_columns(SwtDataset *dataset, const char *parameters)
{
    g_autoptr(cJSON) lists = cJSON_Parse(parameters ? parameters : "{}");
    for (guint index = 0; index < dataset->columns->len; index++) {
        Column *column = dataset->columns->pdata[index];
        fill_absent(column, dataset->results->len);
        sort_values(column);
        for (const cJSON *list = lists ? lists->child : NULL;
             list && g_strcmp0(list->string, column->public.name) != 0; list = list->next)
            column->order++;
    }
    g_ptr_array_sort(dataset->columns, compare_columns);
}

SwtDataset *swt_dataset_load(SwtDatabase *database, const SwtScope *scope, const cJSON *run,
                             bool with_details, GError **error)
{
    g_autoptr(SwtDataset) dataset = g_new(SwtDataset, 1);
    *dataset = (SwtDataset){g_ptr_array_new_with_free_func(free_column),
                            g_array_new(false, false, sizeof(SwtResult)), g_string_chunk_new(1 << 16)};
    g_autoptr(GHashTable) by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) scratch = g_string_new(NULL);
    if (!swt_database_visit(database, scope, add_result, &(Loader){dataset, by_name, scratch, with_details},
                            error))
        return NULL;
    arrange_columns(dataset, swt_row_text(run, "parameters"));
    return g_steal_pointer(&dataset);
}

bool swt_dataset_is_number(const SwtDatasetColumn *column, guint choice)
{
    const char *value = column->values->pdata[choice];
    return g_ascii_isdigit(value[*value == '-']) && !value[strspn(value, "0123456789+-.eE")];
}

cJSON *swt_dataset_value(const SwtDatasetColumn *column, guint choice)
{
    const char *label = column->labels->pdata[choice];
    return swt_dataset_is_number(column, choice) ? cJSON_CreateRaw(label) : cJSON_CreateString(label);
}

double swt_result_time(const SwtResult *result)
{
    double time_ms = result->trial.metrics[SWT_METRIC_TIME];
    return time_ms > 0 ? time_ms : NAN;
}

static int compare_ranks(const void *left, const void *right, void *dataset)
{
    const SwtResult *first = swt_dataset_result(dataset, *(const guint *)left);
    const SwtResult *second = swt_dataset_result(dataset, *(const guint *)right);
    int by_stage = (second->stage == SWT_STAGE_WINNER) - (first->stage == SWT_STAGE_WINNER);
    double difference = swt_result_time(first) - swt_result_time(second);
    return by_stage ? by_stage : (difference > 0) - (difference < 0);
}

GArray *swt_dataset_ranking(const SwtDataset *dataset)
{
    GArray *rows = g_array_new(false, false, sizeof(guint));
    for (guint row = 0; row < dataset->results->len; row++)
        if (!isnan(swt_result_time(swt_dataset_result(dataset, row))))
            g_array_append_val(rows, row);
    g_array_sort_with_data(rows, compare_ranks, (void *)dataset);
    return rows;
}

static bool is_search(const cJSON *run)
{
    return g_strcmp0(swt_row_text(run, "command"), "measure") != 0;
}

GPtrArray *swt_newest_runs(const cJSON *runs)
{
    GPtrArray *newest = g_ptr_array_new();
    g_autoptr(GHashTable) places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (cJSON *run = runs->child; run; run = run->next) {
        g_autofree char *subject =
            g_strjoin(" ", swt_row_text(run, "problem_id"), swt_row_text(run, "subject_id"), NULL);
        void *place = NULL;
        if (!g_hash_table_lookup_extended(places, subject, NULL, &place)) {
            g_hash_table_insert(places, g_steal_pointer(&subject), GUINT_TO_POINTER(newest->len));
            g_ptr_array_add(newest, run);
        } else if (is_search(run) || !is_search(newest->pdata[GPOINTER_TO_UINT(place)])) {
            newest->pdata[GPOINTER_TO_UINT(place)] = run;
        }
    }
    return newest;
}

SwtScope swt_scope_of(const cJSON *run, const SwtFilter *filter)
{
    return (SwtScope){.problem = (gint64)swt_row_number(run, "problem_id"),
                      .subject = (gint64)swt_row_number(run, "subject_id"),
                      .run = filter->run,
                      .settings = filter->settings};
}

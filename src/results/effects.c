#include "results/effects.h"

#include <math.h>

typedef struct {
    guint row;
    double time_ms, deviation; /* of log(time) from its mean */
} Timed;

static int compare_times(const void *left, const void *right)
{
    double difference = ((const Timed *)left)->time_ms - ((const Timed *)right)->time_ms;
    return (difference > 0) - (difference < 0);
}

static GArray *sorted_times(const SwtDataset *dataset, const double *values)
{
    GArray *times = g_array_new(false, false, sizeof(Timed));
    for (guint row = 0; row < dataset->results->len; row++) {
        Timed timed = {row, values ? values[row] : swt_result_time(swt_dataset_result(dataset, row)), 0};
        if (isfinite(timed.time_ms))
            g_array_append_val(times, timed);
    }
    g_array_sort(times, compare_times);
    Timed *all = (Timed *)times->data;
    double sum = 0;
    for (guint index = 0; index < times->len; index++)
        sum += all[index].deviation = all->time_ms > 0 ? log(all[index].time_ms) : all[index].time_ms;
    for (guint index = 0; index < times->len; index++)
        all[index].deviation -= sum / times->len;
    return times;
}

/* The results that share one value. */
typedef struct {
    guint tried, count;
    double *times_ms; /* rising */
    double deviation_sum;
} Group;

/* `storage` has room for every result. */
static Group *group_times(const SwtDatasetColumn *column, const GArray *times, double *storage)
{
    Group *groups = g_new0(Group, column->values->len);
    for (guint row = 0; row < column->choices->len; row++)
        groups[swt_dataset_choice(column, row)].tried++;
    for (guint value = 0; value < column->values->len; storage += groups[value++].tried)
        groups[value].times_ms = storage;
    for (guint index = 0; index < times->len; index++) {
        const Timed *timed = &g_array_index(times, Timed, index);
        Group *group = &groups[swt_dataset_choice(column, timed->row)];
        group->times_ms[group->count++] = timed->time_ms;
        group->deviation_sum += timed->deviation;
    }
    return groups;
}

static double quantile(const Group *group, double share)
{
    if (group->count == 0)
        return NAN;
    double place = share * (group->count - 1), below = group->times_ms[(size_t)place];
    return below + (place - floor(place)) * (group->times_ms[(size_t)ceil(place)] - below);
}

/* Omega squared, of a one-way analysis of variance. */
static double importance(const Group *groups, guint group_count, const GArray *times)
{
    double total = 0, between = 0, levels = 0;
    for (guint index = 0; index < times->len; index++)
        total += pow(g_array_index(times, Timed, index).deviation, 2);
    for (const Group *group = groups; group < groups + group_count; group++) {
        between += group->count ? pow(group->deviation_sum, 2) / group->count : 0;
        levels += group->count > 0;
    }
    if (levels < 2 || total < 1e-20)
        return 0;
    if (times->len == levels)
        return NAN;
    double within = (total - between) / (times->len - levels);
    return CLAMP((between - (levels - 1) * within) / (total + within), 0, 1);
}

static cJSON *describe(const SwtDatasetColumn *column, const Group *groups, const GArray *times)
{
    cJSON *effect = cJSON_CreateObject(), *values = cJSON_CreateArray();
    guint best = 0;
    for (guint value = 0; value < column->values->len; value++) {
        const Group *group = &groups[value];
        cJSON *row = swt_json_append_object(values);
        cJSON_AddItemToObject(row, "value", swt_dataset_value(column, value));
        swt_json_add_number(row, "tried", group->tried);
        swt_json_add_number(row, "failed", group->tried - group->count);
        swt_json_add_number(row, "best_ms", quantile(group, 0));
        swt_json_add_number(row, "lower_ms", quantile(group, 0.25));
        swt_json_add_number(row, "median_ms", quantile(group, 0.5));
        swt_json_add_number(row, "upper_ms", quantile(group, 0.75));
        swt_json_add_number(row, "worst_ms", quantile(group, 1));
        if (!groups[best].count || quantile(group, 0.5) < quantile(&groups[best], 0.5))
            best = value;
    }
    swt_json_add_text(effect, "name", column->name);
    swt_json_add_number(effect, "importance", importance(groups, column->values->len, times));
    cJSON_AddItemToObject(effect, "best_value", swt_dataset_value(column, best));
    cJSON_AddItemToObject(effect, "values", values);
    return effect;
}

static int compare_effects(const void *left, const void *right)
{
    double difference = fmax(swt_row_number(*(const cJSON *const *)right, "importance"), -1) -
                        fmax(swt_row_number(*(const cJSON *const *)left, "importance"), -1);
    return (difference > 0) - (difference < 0);
}

cJSON *swt_effects(const SwtDataset *dataset, const double *values)
{
    g_autoptr(GArray) times = sorted_times(dataset, values);
    g_autofree double *storage = g_new(double, dataset->results->len);
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    for (guint index = 0; times->len && index < dataset->columns->len; index++) {
        const SwtDatasetColumn *column = dataset->columns->pdata[index];
        if (column->values->len < 2)
            continue;
        g_autofree Group *groups = group_times(column, times, storage);
        g_ptr_array_add(found, describe(column, groups, times));
    }
    g_ptr_array_sort(found, compare_effects);
    cJSON *effects = cJSON_CreateArray();
    for (guint index = 0; index < found->len; index++)
        cJSON_AddItemToArray(effects, found->pdata[index]);
    return effects;
}

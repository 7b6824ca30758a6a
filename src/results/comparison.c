#include "results/comparison.h"

#include <math.h>

typedef struct {
    double time_ms, low_ms, high_ms;
} Best;

static Best add_best(const SwtDataset *dataset, const char *time_key, const char *config_key, cJSON *row)
{
    g_autoptr(GArray) ranking = swt_dataset_ranking(dataset);
    const SwtResult *best =
        ranking->len ? swt_dataset_result(dataset, g_array_index(ranking, guint, 0)) : NULL;
    double time_ms = best ? swt_result_time(best) : INFINITY;
    swt_json_add_number(row, time_key, time_ms);
    cJSON_AddItemToObject(row, config_key, swt_row_json(best ? best->config : NULL));
    return (Best){time_ms, best ? fmin(best->trial.low_ms, time_ms) : time_ms,
                  best ? fmax(best->trial.high_ms, time_ms) : time_ms};
}

static bool is_slower(Best one, Best other, double threshold)
{
    return one.time_ms > other.time_ms * (1 + threshold) && one.low_ms > other.high_ms;
}

/* Returns how many configurations fail that worked before. */
static guint add_shared(const SwtDataset *before, const SwtDataset *after, cJSON *row)
{
    g_autoptr(GHashTable) earlier = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint index = 0; index < before->results->len; index++) {
        const SwtResult *result = swt_dataset_result(before, index);
        if (!isnan(swt_result_time(result)))
            g_hash_table_insert(earlier, (char *)result->config, (void *)result);
    }
    guint shared = 0, failing = 0;
    double log_sum = 0;
    for (guint index = 0; index < after->results->len; index++) {
        const SwtResult *result = swt_dataset_result(after, index),
                        *old = g_hash_table_lookup(earlier, result->config);
        failing += old && result->trial.status != SWT_STATUS_OK;
        if (!old || isnan(swt_result_time(result)))
            continue;
        shared++;
        log_sum += log(swt_result_time(result) / swt_result_time(old));
    }
    swt_json_add_number(row, "shared", shared);
    swt_json_add_number(row, "shared_ratio", shared ? exp(log_sum / shared) : NAN);
    swt_json_add_number(row, "newly_failing", failing);
    return failing;
}

bool swt_compare(const SwtDataset *before, const SwtDataset *after, double threshold, cJSON *row)
{
    Best old = add_best(before, "before_ms", "before_config", row);
    Best new = add_best(after, "after_ms", "after_config", row);
    swt_json_add_number(row, "ratio", isfinite(old.time_ms) ? new.time_ms / old.time_ms : NAN);
    bool is_regression = add_shared(before, after, row) > 0 || is_slower(new, old, threshold);
    swt_json_add_text(row, "verdict",
                      is_regression                    ? "regression"
                      : is_slower(old, new, threshold) ? "improvement"
                                                       : "same");
    return is_regression;
}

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

typedef struct {
    SwtFilter filter;
    cJSON *rows;
    GPtrArray *runs; /* one of `rows` for each subject */
} Side;

static void clear_side(Side *side)
{
    cJSON_Delete(side->rows);
    g_clear_pointer(&side->runs, g_ptr_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Side, clear_side)

/* Keeps the runs of one device or driver: the one of exactly that name, or else the only one. */
static bool narrow_side(Side *side, const char *by, const char *name, GError **error)
{
    const char *chosen = swt_row_text(side->runs->pdata[0], by);
    for (guint index = 0; index < side->runs->len; index++)
        if (g_strcmp0(swt_row_text(side->runs->pdata[index], by), name) == 0)
            chosen = name;
    for (guint index = side->runs->len; index-- > 0;) {
        const char *other = swt_row_text(side->runs->pdata[index], by);
        if (g_strcmp0(other, chosen) == 0)
            continue;
        if (chosen != name)
            return swt_fail(error, SWT_ERROR_INPUT, "'%s' fits both '%s' and '%s'; give more of the name",
                            name, chosen, other);
        g_ptr_array_remove_index(side->runs, index);
    }
    return true;
}

static bool load_side(const SwtQuestion *question, const char *by, const char *name, Side *side,
                      GError **error)
{
    SwtQuestion own = *question;
    own.is_filtered = true;
    if (g_str_equal(by, "device"))
        own.filter.device = name;
    else if (g_str_equal(by, "driver"))
        own.filter.driver = name;
    else if (!swt_question_choose_run(&own, name, error))
        return false;
    side->filter = own.filter;
    if (!(side->rows = swt_question_current(&own, swt_database_runs, error))) {
        g_prefix_error(error, "%s %s: ", by, name);
        return false;
    }
    side->runs = swt_newest_runs(side->rows);
    return own.filter.run || narrow_side(side, by, name, error);
}

static bool agree(const cJSON *left, const cJSON *right, const char *key)
{
    return g_strcmp0(swt_row_text(left, key), swt_row_text(right, key)) == 0;
}

/* Equal for runs that are to be compared. */
static char *pairing_of(const cJSON *run, const char *by)
{
    if (g_str_equal(by, "run"))
        return g_strdup("");
    return g_strjoin("\n", swt_row_text(run, "problem"), swt_row_text(run, "input"),
                     g_str_equal(by, "device") ? "" : swt_row_text(run, "device"), NULL);
}

/* An array of runs for each pairing. */
static GHashTable *group_runs(const Side *side, const char *by)
{
    GHashTable *groups =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    for (guint index = 0; index < side->runs->len; index++) {
        g_autofree char *pairing = pairing_of(side->runs->pdata[index], by);
        if (!g_hash_table_contains(groups, pairing))
            g_hash_table_insert(groups, g_strdup(pairing), g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(groups, pairing), side->runs->pdata[index]);
    }
    return groups;
}

static void add_labels(cJSON *row, const cJSON *before, const cJSON *after)
{
    static const char *const keys[] = {"problem", "device", "input"};
    for (size_t index = 0; index < G_N_ELEMENTS(keys); index++) {
        const char *key = keys[index];
        g_autofree char *both =
            g_strconcat(swt_row_text(before, key), " -> ", swt_row_text(after, key), NULL);
        swt_json_add_text(row, key, agree(before, after, key) ? swt_row_text(before, key) : both);
    }
    swt_json_add_number(row, "before_run", swt_row_number(before, "run"));
    swt_json_add_number(row, "after_run", swt_row_number(after, "run"));
}

static SwtDataset *load_results(SwtDatabase *database, const Side *side, const cJSON *run, GError **error)
{
    SwtScope scope = swt_scope_of(run, &side->filter);
    return swt_dataset_load(database, &scope, run, false, error);
}

/* Returns the number of regressions, or -1 on failure. */
static int compare_sides(SwtDatabase *database, const Side *before, const Side *after, const char *by,
                         double threshold, cJSON *rows, GError **error)
{
    int regressions = 0;
    g_autoptr(GHashTable) groups = group_runs(after, by);
    for (guint left = 0; left < before->runs->len; left++) {
        g_autofree char *pairing = pairing_of(before->runs->pdata[left], by);
        const GPtrArray *partners = g_hash_table_lookup(groups, pairing);
        for (guint right = 0; partners && right < partners->len; right++) {
            const cJSON *old_run = before->runs->pdata[left], *new_run = partners->pdata[right];
            g_autoptr(SwtDataset) old = load_results(database, before, old_run, error);
            g_autoptr(SwtDataset) new = old ? load_results(database, after, new_run, error) : NULL;
            if (!new)
                return -1;
            cJSON *row = swt_json_append_object(rows);
            add_labels(row, old_run, new_run);
            bool is_regression = swt_compare(old, new, threshold, row);
            const char *difference = !agree(old_run, new_run, "device")  ? "other device"
                                     : !agree(old_run, new_run, "input") ? "other input"
                                                                         : NULL;
            if (difference)
                cJSON_ReplaceItemInObjectCaseSensitive(row, "verdict", cJSON_CreateString(difference));
            else
                regressions += is_regression;
        }
    }
    return regressions;
}

cJSON *swt_compare_named(const SwtQuestion *question, const char *by, const char *first, const char *second,
                         double threshold, int *regressions, GError **error)
{
    if (!g_strv_contains((const char *const[]){"run", "device", "driver", NULL}, by)) {
        g_set_error(error, SWT_ERROR, SWT_ERROR_INPUT, "--by takes run, device or driver, not '%s'", by);
        return NULL;
    }
    g_auto(Side) before = {0}, after = {0};
    g_autoptr(cJSON) rows = cJSON_CreateArray();
    bool done =
        load_side(question, by, first, &before, error) && load_side(question, by, second, &after, error) &&
        (*regressions = compare_sides(question->database, &before, &after, by, threshold, rows, error)) >=
            0 &&
        (rows->child ||
         swt_fail(error, SWT_ERROR_NO_ANSWER, "the two %ss have no problem and input in common", by));
    return done ? g_steal_pointer(&rows) : NULL;
}

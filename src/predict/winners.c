#include "predict/winners.h"

#include "results/goal.h"

#include <math.h>

typedef struct {
    const SwtFilter *filter;
    bool has_file;       /* which then says what is valid */
    const cJSON *values; /* else the value lists do, by parameter; NULL admits all */
    GArray *trials;
    GStringChunk *texts;
} Gathering;

static bool is_listed(const cJSON *lists, const char *key)
{
    g_autoptr(cJSON) config = cJSON_Parse(key);
    SWT_JSON_FOR_EACH(setting, config) {
        const cJSON *list = cJSON_GetObjectItemCaseSensitive(lists, setting->string),
                    *value = list ? list->child : NULL;
        while (value && !cJSON_Compare(value, setting, true))
            value = value->next;
        if (list && !value)
            return false;
    }
    return true;
}

static void gather(const SwtResult *result, void *context)
{
    const Gathering *gathering = context;
    if (!(result->trial.metrics[SWT_METRIC_TIME] > 0) ||
        !(gathering->has_file ? gathering->filter->file_admits(result->config, gathering->filter->file)
                              : is_listed(gathering->values, result->config)))
        return;
    SwtStoredTrial stored = {.config = g_string_chunk_insert(gathering->texts, result->config),
                             .stage = result->stage,
                             .trial = result->trial,
                             .extra = result->extra ? g_string_chunk_insert(gathering->texts, result->extra)
                                                    : NULL};
    g_array_append_val(gathering->trials, stored);
}

/* Numbers by size, then texts. */
static int compare_values(gconstpointer left, gconstpointer right, G_GNUC_UNUSED gpointer data)
{
    const cJSON *one = left, *other = right;
    return g_strcmp0(one->valuestring, other->valuestring)
               ?: (one->valuedouble > other->valuedouble) - (one->valuedouble < other->valuedouble)
                  ?: one->type - other->type;
}

static cJSON *row_for(const cJSON *best, const SwtStoredTrial *stored)
{
    cJSON *row = cJSON_Duplicate(best, true);
    if (g_str_equal(stored->config, swt_row_text(best, "config")))
        return row;
    double time_ms = stored->trial.metrics[SWT_METRIC_TIME];
    cJSON_ReplaceItemInObject(row, "config", swt_row_json(stored->config));
    cJSON_ReplaceItemInObject(row, "metrics", swt_row_json(stored->extra));
    cJSON_ReplaceItemInObject(row, "time_ms", swt_json_number(time_ms));
    cJSON_ReplaceItemInObject(row, "low_ms", swt_json_number(stored->trial.low_ms));
    cJSON_ReplaceItemInObject(row, "high_ms", swt_json_number(stored->trial.high_ms));
    cJSON_ReplaceItemInObject(row, "speedup",
                              swt_json_number(swt_row_number(best, "default_time_ms") / time_ms));
    if (!g_str_equal(swt_row_text(best, "evidence"), "imported"))
        cJSON_ReplaceItemInObject(
            row, "evidence",
            cJSON_CreateString(stored->stage == SWT_STAGE_SEARCH ? "searched" : "re-measured"));
    return row;
}

static void add_winners(cJSON *rows, const cJSON *best, GArray *trials, const char *parameter)
{
    swt_goal_judge(&(SwtStoredGoal){(char *)swt_row_text(best, "objectives"),
                                    (char *)swt_row_text(best, "limits"),
                                    (char *)swt_row_text(best, "config")},
                   trials);
    g_autoptr(GTree) winners = g_tree_new_full(compare_values, NULL, (GDestroyNotify)cJSON_Delete, NULL);
    for (guint index = 0; index < trials->len; index++) {
        SwtStoredTrial *stored = &g_array_index(trials, SwtStoredTrial, index);
        g_autoptr(cJSON) config = cJSON_Parse(stored->config);
        g_autoptr(cJSON) value = cJSON_DetachItemFromObjectCaseSensitive(config, parameter);
        if (value && swt_stored_trial_beats(stored, g_tree_lookup(winners, value)))
            g_tree_replace(winners, g_steal_pointer(&value), stored);
    }
    for (GTreeNode *node = g_tree_node_first(winners); node; node = g_tree_node_next(node))
        cJSON_AddItemToArray(rows, row_for(best, g_tree_node_value(node)));
}

cJSON *swt_winners_per_value(const SwtQuestion *question, cJSON *best_rows, const char *parameter,
                             GError **error)
{
    g_autoptr(cJSON) given = best_rows, rows = cJSON_CreateArray();
    const SwtFilter *filter = &question->filter;
    SWT_JSON_FOR_EACH(best, given) {
        g_autoptr(cJSON) run =
            swt_database_run(question->database, (gint64)swt_row_number(best, "run"), error);
        g_autoptr(cJSON) values =
            swt_row_text(run, "source") ? NULL : cJSON_Parse(swt_row_text(run, "parameters"));
        g_autoptr(GArray) trials = g_array_new(false, false, sizeof(SwtStoredTrial));
        g_autoptr(GStringChunk) texts = g_string_chunk_new(1 << 16);
        Gathering gathering = {filter, g_strcmp0(filter->file_input_label, swt_row_text(best, "input")) == 0,
                               values, trials, texts};
        SwtScope scope = {.problem = (gint64)swt_row_number(best, "problem_id"),
                          .subject = (gint64)swt_row_number(best, "subject_id"),
                          .settings = filter->settings};
        if (!run || !swt_database_visit(question->database, &scope, gather, &gathering, error))
            return NULL;
        add_winners(rows, best, trials, parameter);
    }
    if (rows->child)
        return g_steal_pointer(&rows);
    g_set_error(error, SWT_ERROR, SWT_ERROR_INPUT, "--per: no result has a parameter '%s'", parameter);
    return NULL;
}

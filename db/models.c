#include "db/models.h"

#include "db/identity.h"
#include "db/record.h"
#include "db/rows.h"

static char *copy_text(sqlite3_stmt *row, int column)
{
    return g_strdup(swt_sql_text(row, column));
}

static void clear_entry(void *element)
{
    SwtModelEntry *entry = element;
    const char *texts[] = {entry->key.problem_key, entry->key.device, entry->key.options, entry->problem,
                           entry->kernel};
    for (size_t index = 0; index < G_N_ELEMENTS(texts); index++)
        g_free((char *)texts[index]);
}

SwtModelKey swt_database_model_key(SwtDatabase *database, const SwtSubject *subject)
{
    return (SwtModelKey){subject->problem_key, subject->device->name, strchrnul(subject->method_key, ' '),
                         swt_database_find_problem(database, subject)};
}

GArray *swt_database_model_entries(SwtDatabase *database, const char *problem_key, GError **error)
{
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(SwtModelEntry));
    g_array_set_clear_func(entries, clear_entry);
    swt_sql_begin_read(database);
    sqlite3_stmt *row = swt_sql_query(
        database,
        "SELECT problem_key, device, options, m.problem, m.kernel, is_processor, m.stamp IS s.stamp, "
        "problem_id"
        " FROM (SELECT problem_key, device, options, problem_id, problem, kernel, max(run) AS "
        "last_run," SWT_MODEL_STAMP " AS stamp, json_extract(properties, '$.is_processor') AS is_processor"
        "    FROM model_runs WHERE ?1 ISNULL OR problem_key = ?1"
        "    GROUP BY problem_key, device, options, problem_id) m"
        " LEFT JOIN models s USING (problem_key, device, options, problem_id)"
        " ORDER BY m.last_run IN (SELECT run FROM run_states WHERE old_kernel),"
        "    max(m.last_run) OVER (PARTITION BY problem_key, problem_id) DESC, " SWT_MISSES_GOAL
        "    , options <> '', m.last_run DESC",
        "t", problem_key);
    while (swt_sql_next(database, row)) {
        SwtModelEntry entry = {
            {copy_text(row, 0), copy_text(row, 1), copy_text(row, 2), sqlite3_column_int64(row, 7)},
            copy_text(row, 3),
            copy_text(row, 4),
            sqlite3_column_int(row, 5),
            sqlite3_column_int(row, 6)};
        g_array_append_val(entries, entry);
    }
    return swt_sql_finish(database, error) ? g_steal_pointer(&entries) : NULL;
}

static void clear_input(void *element)
{
    SwtTrainingInput *input = element;
    g_free(input->label);
    g_free(input->driver);
    g_free(input->features);
    g_free(input->default_config);
    g_array_unref(input->trials);
    swt_stored_goal_clear(&input->goal);
}

bool swt_database_training_set(SwtDatabase *database, const SwtModelKey *key, SwtTrainingSet *set,
                               GError **error)
{
    set->inputs = g_array_new(false, false, sizeof(SwtTrainingInput));
    g_array_set_clear_func(set->inputs, clear_input);
    swt_sql_begin_read(database);
    sqlite3_stmt *row = swt_sql_query(database,
                                      "SELECT (SELECT " SWT_MODEL_STAMP
                                      " FROM model_runs WHERE " SWT_HAS_MODEL_KEY "), recipe, default_config,"
                                      " max(run) OVER (), run FROM model_runs r WHERE " SWT_HAS_MODEL_KEY
                                      " ORDER BY NOT EXISTS ("
                                      "  SELECT 1 FROM steps p JOIN trials t ON t.id = p.trial_id WHERE "
                                      "p.run_id = r.run AND t.time_ms > 0),"
                                      " started_at DESC, run DESC LIMIT 1",
                                      "ttti", SWT_MODEL_KEY_VALUES(key));
    if (swt_sql_next(database, row))
        *set = (SwtTrainingSet){copy_text(row, 0),
                                copy_text(row, 1),
                                copy_text(row, 2),
                                sqlite3_column_int64(row, 3),
                                sqlite3_column_int64(row, 4),
                                set->inputs};
    row = swt_sql_query(database,
                        "SELECT input, driver, ifnull(features, '{}'), default_config, subject_id FROM "
                        "model_inputs WHERE " SWT_HAS_MODEL_KEY " ORDER BY standing DESC",
                        "ttti", SWT_MODEL_KEY_VALUES(key));
    while (swt_sql_next(database, row)) {
        gint64 subject = sqlite3_column_int64(row, 4);
        SwtTrainingInput input = {
            copy_text(row, 0),
            copy_text(row, 1),
            copy_text(row, 2),
            copy_text(row, 3),
            swt_recall_trials(database, key->problem, subject, NULL, NULL),
            swt_recall_goal(database, key->problem, subject, key->problem_key, key->device, NULL)};
        g_array_append_val(set->inputs, input);
    }
    return swt_sql_finish(database, error);
}

void swt_training_set_clear(SwtTrainingSet *set)
{
    g_free(set->stamp);
    g_free(set->recipe);
    g_free(set->default_config);
    g_clear_pointer(&set->inputs, g_array_unref);
}

bool swt_database_store_model(SwtDatabase *database, const SwtTrainingSet *set, const SwtModelRow *row,
                              GError **error)
{
    swt_sql_begin_write(database);
    sqlite3_stmt *insert = swt_sql_query(
        database,
        "INSERT OR REPLACE INTO models SELECT ?1, ?2, ?3, problem, kernel, ?8, ?5, recipe, ?6, ?7,"
        " ?10, ?4 FROM runs WHERE id = ?9",
        "tttitttii", SWT_MODEL_KEY_VALUES(&row->key), set->stamp, row->configs, row->inputs, set->last_run,
        set->recipe_run);
    if (insert)
        swt_sql_check(database,
                      sqlite3_bind_blob64(insert, 10, row->predictor, row->predictor_size, SQLITE_TRANSIENT));
    swt_sql_value(database, insert);
    return swt_sql_finish(database, error);
}

bool swt_database_visit_model(SwtDatabase *database, const SwtModelKey *key,
                              void (*visit)(const SwtModelRow *row, void *context), void *context,
                              GError **error)
{
    swt_sql_begin_read(database);
    sqlite3_stmt *statement =
        swt_sql_query(database, SWT_SELECT_MODELS SWT_HAS_MODEL_KEY, "ttti", SWT_MODEL_KEY_VALUES(key));
    SwtModelRow row = swt_sql_next(database, statement) ? swt_model_row(statement) : (SwtModelRow){0};
    if (row.is_current)
        visit(&row, context);
    return swt_sql_finish(database, error);
}

static void add_key(const char *config, void *keys)
{
    g_hash_table_add(keys, g_strdup(config));
}

GHashTable *swt_database_failed_configs(SwtDatabase *database, const SwtModelKey *key, GError **error)
{
    g_autoptr(GHashTable) keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    swt_sql_begin_read(database);
    swt_sql_check(database, swt_model_failures(database->connection, key, add_key, keys));
    return swt_sql_finish(database, error) ? g_steal_pointer(&keys) : NULL;
}

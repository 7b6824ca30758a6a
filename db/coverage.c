#include "db/coverage.h"

#include "db/connection.h"

bool swt_database_store_coverage(SwtDatabase *database, gint64 run, const char *coverage, GError **error)
{
    swt_sql_begin_write(database);
    swt_sql_value(database, swt_sql_query(database, "UPDATE runs SET coverage = ?1 WHERE id = ?2", "ti",
                                          coverage, run));
    return swt_sql_finish(database, error);
}

GHashTable *swt_database_coverage(SwtDatabase *database, const SwtModelKey *key, GError **error)
{
    g_autoptr(GHashTable) conditions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    swt_sql_begin_read(database);
    sqlite3_stmt *row = swt_sql_query(
        database,
        "SELECT key, group_concat(value, ' or ') FROM ("
        "    SELECT DISTINCT j.key, j.value FROM model_runs, json_each(coverage) j"
        "    WHERE typeof(j.key) = 'text' AND j.type = 'text' AND " SWT_HAS_MODEL_KEY ") GROUP BY key",
        "ttti", SWT_MODEL_KEY_VALUES(key));
    while (swt_sql_next(database, row))
        g_hash_table_insert(conditions, g_strdup(swt_sql_text(row, 0)), g_strdup(swt_sql_text(row, 1)));
    return swt_sql_finish(database, error) ? g_steal_pointer(&conditions) : NULL;
}

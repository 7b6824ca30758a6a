/* Removing runs. */
#include "db/rows.h"

#define REMOVED "(SELECT value FROM json_each(?1))"

bool swt_database_remove(SwtDatabase *database, const cJSON *runs, GError **error)
{
    g_autoptr(cJSON) list = cJSON_CreateArray();
    for (const cJSON *run = runs->child; run; run = run->next)
        cJSON_AddItemToArray(list, cJSON_CreateRaw(swt_row_text(run, "run")));
    g_autofree char *ids = cJSON_PrintUnformatted(list);

    swt_sql_begin_write(database);
    swt_sql_run(database,
                "DELETE FROM trials WHERE id IN (SELECT trial_id FROM steps WHERE run_id IN " REMOVED ")"
                " AND id NOT IN (SELECT trial_id FROM steps WHERE run_id IN ("
                "  SELECT id FROM runs WHERE id NOT IN " REMOVED
                "  AND subject_id IN (SELECT subject_id FROM runs WHERE id IN " REMOVED ")))",
                "t", ids);
    swt_sql_run(database, "DELETE FROM steps WHERE run_id IN " REMOVED, "t", ids);
    swt_sql_run(database, "DELETE FROM front_points WHERE run_id IN " REMOVED, "t", ids);
    swt_sql_run(database,
                "DELETE FROM models WHERE (problem_key, device, options, problem_id) IN ("
                "  SELECT problem_key, device, options, problem_id FROM model_runs WHERE run IN " REMOVED ")",
                "t", ids);
    swt_sql_run(database, "DELETE FROM runs WHERE id IN " REMOVED, "t", ids);
    swt_sql_script(database, "DELETE FROM features WHERE (problem_key, input_key) IN ("
                             " SELECT problem_key, input_key FROM subjects GROUP BY 1, 2"
                             " HAVING NOT max(id IN (SELECT subject_id FROM runs)))");
    swt_sql_script(database, "DELETE FROM subjects WHERE id NOT IN (SELECT subject_id FROM runs);"
                             "DELETE FROM problems WHERE id NOT IN (SELECT problem_id FROM runs);"
                             "DELETE FROM devices WHERE id NOT IN (SELECT device_id FROM subjects)");
    bool is_sparse = swt_sql_run(
        database, "SELECT freelist_count * 4 > page_count FROM pragma_freelist_count, pragma_page_count", "");
    if (!swt_sql_finish(database, error))
        return false;
    /* Without room for a copy this fails, and later runs fill the free pages. */
    if (is_sparse)
        swt_sql_script(database, "VACUUM");
    swt_sql_finish(database, NULL);
    return true;
}

bool swt_database_remove_repeat(SwtDatabase *database, gint64 run, GError **error)
{
    swt_sql_begin_write(database);
    gint64 repeat = swt_sql_run(
        database,
        "SELECT o.id FROM runs r JOIN runs o USING (subject_id, problem_id, search_key, ending, best_config)"
        " WHERE r.id = ?1 AND o.id < r.id AND o.reused_count = o.step_count AND NOT EXISTS ("
        "  SELECT trial_id FROM steps WHERE run_id = o.id EXCEPT SELECT trial_id FROM steps WHERE run_id = "
        "?1)",
        "i", run);
    swt_sql_run(database, "DELETE FROM steps WHERE run_id = ?", "i", repeat);
    swt_sql_run(database, "DELETE FROM front_points WHERE run_id = ?", "i", repeat);
    swt_sql_run(database, "DELETE FROM runs WHERE id = ?", "i", repeat);
    return swt_sql_finish(database, error);
}

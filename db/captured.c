#include "db/captured.h"

#include "base/feature_list.h"
#include "db/record.h"
#include "db/rows.h"

cJSON *swt_database_captured(SwtDatabase *database, const char *mark, bool takes_imported, GError **error)
{
    swt_sql_begin_read(database);
    sqlite3_stmt *rows = swt_sql_query(
        database,
        "SELECT s.id AS subject, r.kernel, d.name AS device, d.driver, r.input, s.method_key AS method,"
        " s.problem_key, s.input_key, r.path, r.default_config, max(r.id) AS run, r.problem_id,"
        " (SELECT max(json_extract(f.features, '$.depends_on_group_shape')) FROM features f"
        "  WHERE (f.problem_key, f.input_key, f.kind, f.version) = (s.problem_key, s.input_key, 'static', "
        "?2))"
        " AS depends_on_group_shape"
        " FROM subjects s JOIN devices d ON d.id = s.device_id JOIN runs r ON r.subject_id = s.id"
        " WHERE instr(s.method_key, ?1) AND s.imported <= ?3 AND r.default_config NOT NULL"
        " AND r.step_count > 0"
        " GROUP BY s.id, r.default_config ORDER BY run DESC",
        "tii", mark, (gint64)SWT_FEATURES_VERSION, (gint64)takes_imported);
    return swt_sql_rows(database, rows, error);
}

GArray *swt_database_captured_trials(SwtDatabase *database, const cJSON *launch, SwtStoredGoal *goal,
                                     GError **error)
{
    swt_sql_begin_read(database);
    gint64 subject = (gint64)swt_row_number(launch, "subject");
    *goal = swt_recall_goal(database, (gint64)swt_row_number(launch, "problem_id"), subject,
                            swt_row_text(launch, "problem_key"), swt_row_text(launch, "device"),
                            swt_row_text(launch, "input_key"));
    g_autoptr(GArray) trials =
        swt_recall_rows(database, swt_sql_query(database,
                                                "SELECT id, 0, " SWT_RESULT_COLUMNS
                                                " FROM current_trials WHERE subject_id = ?",
                                                "i", subject));
    return swt_sql_finish(database, error) ? g_steal_pointer(&trials) : NULL;
}

GArray *swt_database_captured_checks(SwtDatabase *database, const cJSON *launch, GError **error)
{
    swt_sql_begin_read(database);
    g_autoptr(GArray) trials = swt_recall_rows(
        database,
        swt_sql_query(database,
                      "SELECT run_id, 0, " SWT_RESULT_COLUMNS " FROM trials t JOIN steps"
                      " ON run_id IN (SELECT id FROM runs WHERE subject_id = ?1) AND trial_id = t.id"
                      " WHERE subject_id = ?1 AND stage = 'measure' AND NOT reused AND NOT EXISTS ("
                      "  SELECT 1 FROM trials o WHERE o.subject_id = ?1 AND o.id >= t.id"
                      "  AND (o.config_hash, o.config) = (t.config_hash, t.config)"
                      "  AND (o.stage <> 'measure' OR o.status <> 'ok')) ORDER BY t.id",
                      "i", (gint64)swt_row_number(launch, "subject")));
    return swt_sql_finish(database, error) ? g_steal_pointer(&trials) : NULL;
}

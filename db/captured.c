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
        " (SELECT min(time_ms) FROM trials WHERE (subject_id, config_hash, config)"
        "  = (s.id, r.default_config_hash, r.default_config) AND time_ms > 0) AS least_own_ms,"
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

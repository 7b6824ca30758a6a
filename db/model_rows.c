#include "db/model_rows.h"

enum { SCHEMA_VERSION = 2 };

/* The library migrates nothing, so it looks at version 1 through these. Its models ignored limits and
 * objectives, and its stamps had one number less. */
static const char VERSION_1_VIEWS[] =

    "CREATE TEMP VIEW problems AS SELECT 0 AS id, 'opencl' AS backend;"
    "CREATE TEMP VIEW problem_trials AS SELECT *, 0 AS problem_id FROM current_trials;"
    "CREATE TEMP VIEW model_inputs AS SELECT *, 0 AS problem_id FROM main.model_inputs;"
    "CREATE TEMP VIEW model_runs AS"
    "  SELECT *, 0 AS problem_id, 0 AS has_goal, NULL AS coverage FROM main.model_runs;"
    "CREATE TEMP VIEW models AS SELECT rowid, problem_key, device, options, problem, kernel, last_run, "
    "recipe,"
    "  stamp || ' 0' AS stamp, configs, inputs, predictor, 0 AS problem_id FROM main.models"
    "  WHERE problem_key NOT IN ("
    "    SELECT problem_key FROM run_list WHERE limits <> '[]' OR objectives NOT LIKE '[\"time\"%')";

static const char *text_at(sqlite3_stmt *statement, int column)
{
    return (const char *)sqlite3_column_text(statement, column) ?: "";
}

SwtModelRow swt_model_row(sqlite3_stmt *statement)
{
    SwtModelRow row = {.key = {text_at(statement, 0), text_at(statement, 1), text_at(statement, 2),
                               sqlite3_column_int64(statement, 8)},
                       .recipe = text_at(statement, 3),
                       .configs = text_at(statement, 4),
                       .inputs = text_at(statement, 5),
                       .predictor = sqlite3_column_blob(statement, 6),
                       .is_current = sqlite3_column_int(statement, 7)};
    row.predictor_size = sqlite3_column_bytes(statement, 6);
    return row;
}

/* `texts`, NULL-terminated, must outlast the statement. */
static sqlite3_stmt *start(sqlite3 *connection, const char *sql, const char *const *texts)
{
    sqlite3_stmt *statement = NULL;
    sqlite3_prepare_v2(connection, sql, -1, &statement, NULL);
    for (int index = 0; statement && texts && texts[index]; index++)
        sqlite3_bind_text(statement, index + 1, texts[index], -1, SQLITE_STATIC);
    return statement;
}

static bool pragma_is(sqlite3 *connection, const char *sql, int value)
{
    sqlite3_stmt *statement = start(connection, sql, NULL);
    bool is_equal =
        statement && sqlite3_step(statement) == SQLITE_ROW && sqlite3_column_int(statement, 0) == value;
    sqlite3_finalize(statement);
    return is_equal;
}

/* Whether the name fits another problem on the same kernel just as well, and the two have no value of some
 * parameter in common. Then the settings of one may compute something else than the other's. */
#define IS_AMBIGUOUS                                                                                 \
    "EXISTS (SELECT 1 FROM models o CROSS JOIN runs mine CROSS JOIN runs other,"                     \
    "    json_each(mine.parameters) a, json_each(other.parameters) b"                                \
    "  WHERE o.problem_key = m.problem_key AND o.device = m.device AND o.problem_id <> m.problem_id" \
    "  AND (o.problem = ?1 OR o.kernel = ?1 AND m.problem <> ?1) AND mine.id = m.last_run"           \
    "  AND other.id = o.last_run AND a.key = b.key AND NOT EXISTS ("                                 \
    "    SELECT value FROM json_each(a.value) INTERSECT SELECT value FROM json_each(b.value)))"

sqlite3_stmt *swt_models_named(sqlite3 *connection, const char *name, const char *device, bool checks_source)
{
    if (sqlite3_exec(connection, "BEGIN", NULL, NULL, NULL) != SQLITE_OK ||
        !pragma_is(connection, "PRAGMA application_id", SWT_APPLICATION_ID) ||
        !(pragma_is(connection, "PRAGMA user_version", SCHEMA_VERSION) ||
          (pragma_is(connection, "PRAGMA user_version", 1) &&
           sqlite3_exec(connection, VERSION_1_VIEWS, NULL, NULL, NULL) == SQLITE_OK)))
        return NULL;
    return start(connection,
                 SWT_SELECT_MODELS
                 "m.rowid = (SELECT m.rowid FROM models m JOIN problems p ON p.id = m.problem_id"
                 "    WHERE (problem = ?1 OR kernel = ?1) AND trim(device) = trim(?2) AND predictor NOT NULL"
                 "    AND backend IN ('opencl', ?4) AND NOT " SWT_MISSES_GOAL " AND NOT " IS_AMBIGUOUS
                 "    ORDER BY problem <> ?1, options <> '', last_run DESC LIMIT 1 OFFSET ?3)",
                 (const char *[]){name, device, "0", checks_source ? "cuda" : NULL, NULL});
}

int swt_models_step(sqlite3_stmt *statement, int place)
{
    sqlite3_reset(statement);
    sqlite3_bind_int(statement, 3, place);
    return sqlite3_step(statement);
}

int swt_model_failures(sqlite3 *connection, const SwtModelKey *key,
                       void (*visit)(const char *config, void *context), void *context)
{
    sqlite3_stmt *statement =
        start(connection,
              "SELECT DISTINCT config FROM problem_trials WHERE status <> 'ok' AND problem_id = ?4"
              " AND subject_id IN (SELECT subject_id FROM model_inputs WHERE " SWT_HAS_MODEL_KEY ")",
              (const char *[]){key->problem_key, key->device, key->options, NULL});
    if (!statement)
        return sqlite3_errcode(connection);
    sqlite3_bind_int64(statement, 4, key->problem);
    while (sqlite3_step(statement) == SQLITE_ROW)
        visit(text_at(statement, 0), context);
    return sqlite3_finalize(statement);
}

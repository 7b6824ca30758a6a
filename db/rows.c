#include "db/rows.h"
#include "db/record.h"

#include <math.h>

const char *swt_row_text(const cJSON *row, const char *key)
{
    const cJSON *item = cJSON_GetObjectItemCaseSensitive(row, key);
    return item ? item->valuestring : NULL;
}

double swt_row_number(const cJSON *row, const char *key)
{
    const cJSON *item = cJSON_GetObjectItemCaseSensitive(row, key);
    return cJSON_IsRaw(item) ? g_ascii_strtod(item->valuestring, NULL) : NAN;
}

static cJSON *text_item(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return cJSON_CreateString(valid);
}

cJSON *swt_row_json(const char *text)
{
    if (!text)
        return cJSON_CreateNull();
    g_autoptr(cJSON) parsed =
        *text == '{' || *text == '[' ? swt_json_parse(text, strlen(text), "", NULL) : NULL;
    return parsed ? cJSON_CreateRaw(text) : text_item(text);
}

cJSON *swt_sql_item(sqlite3_stmt *statement, int column)
{
    static const char *const json_columns[] = {"config",     "best_config", "default_config", "parameters",
                                               "objectives", "limits",      "samples_ms",     "extra",
                                               "properties", "features",    "metrics",        NULL};
    int type = sqlite3_column_type(statement, column);
    if (type == SQLITE_FLOAT)
        return swt_json_number(sqlite3_column_double(statement, column));
    const char *text = swt_sql_text(statement, column);
    if (!text || ((*text == '{' || *text == '[') &&
                  g_strv_contains(json_columns, sqlite3_column_name(statement, column))))
        return swt_row_json(text);
    return type == SQLITE_INTEGER ? cJSON_CreateRaw(text) : text_item(text);
}

cJSON *swt_sql_rows(SwtDatabase *database, sqlite3_stmt *statement, GError **error)
{
    g_autoptr(cJSON) rows = cJSON_CreateArray();
    while (swt_sql_next(database, statement)) {
        cJSON *row = swt_json_append_object(rows);
        for (int column = 0; column < sqlite3_column_count(statement); column++)
            cJSON_AddItemToObject(row, sqlite3_column_name(statement, column),
                                  swt_sql_item(statement, column));
    }
    return swt_sql_finish(database, error) ? g_steal_pointer(&rows) : NULL;
}

/* The position of a column's text in `names`; 0 for NULL. */
static int read_name(SwtDatabase *database, sqlite3_stmt *statement, int column, const char *const *names,
                     int count)
{
    const char *name = swt_sql_text(statement, column);
    for (int index = 0; index < count; index++)
        if (!name || g_str_equal(name, names[index]))
            return index;
    swt_sql_fail(database, SWT_ERROR_INPUT, "the database is damaged (a trial's %s is '%s')",
                 sqlite3_column_name(statement, column), name);
    return 0;
}

SwtResult swt_sql_result(SwtDatabase *database, sqlite3_stmt *statement, int column)
{
    SwtResult result = {
        .config = swt_sql_text(statement, column),
        .measured_at = swt_sql_real(statement, column + 1),
        .samples = swt_sql_text(statement, column + 2),
        .extra = swt_sql_text(statement, column + 3),
        .stage = read_name(database, statement, column + 4, swt_stage_names, SWT_STAGE_COUNT),
        .trial.status = read_name(database, statement, column + 5, swt_status_names, SWT_STATUS_COUNT),
        .trial.phase = read_name(database, statement, column + 6, swt_phase_names, SWT_PHASE_COUNT),
        .trial.reason = (char *)swt_sql_text(statement, column + 7),
        .trial.low_ms = swt_sql_real(statement, column + 8),
        .trial.high_ms = swt_sql_real(statement, column + 9),
        .trial.deadline_s = swt_sql_real(statement, column + 10),
        .trial.checksum = swt_sql_real(statement, column + 11),
    };
    for (int metric = 0; metric < SWT_METRIC_COUNT; metric++)
        result.trial.metrics[metric] = swt_sql_real(statement, column + 12 + metric);
    if (!result.config) {
        swt_sql_fail(database, SWT_ERROR_INPUT, "the database is damaged (a trial has no configuration)");
        result.config = "{}";
    }
    return result;
}

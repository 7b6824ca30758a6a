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
    return cJSON_IsRaw(item) ? item->valuedouble : NAN;
}

static bool holds_json(const char *column_name, const char *text)
{
    static const char *const names[] = {"config", "best_config", "default_config", "parameters", "objectives",
                                        "limits", "samples_ms",  "extra",          "properties", NULL};
    if ((text[0] != '{' && text[0] != '[') || !g_strv_contains(names, column_name))
        return false;
    g_autoptr(cJSON) parsed = swt_json_parse(text, strlen(text), column_name, NULL);
    return parsed != NULL;
}

cJSON *swt_sql_item(sqlite3_stmt *statement, int column)
{
    int type = sqlite3_column_type(statement, column);
    if (type == SQLITE_NULL)
        return cJSON_CreateNull();
    if (type == SQLITE_INTEGER || type == SQLITE_FLOAT) {
        double value = sqlite3_column_double(statement, column);
        cJSON *item =
            type == SQLITE_FLOAT ? swt_json_number(value) : cJSON_CreateRaw(swt_sql_text(statement, column));
        item->valuedouble = value;
        return item;
    }
    const char *stored = swt_sql_text(statement, column);
    g_autofree char *text = g_utf8_make_valid(stored ? stored : "", -1);
    return holds_json(sqlite3_column_name(statement, column), text) ? cJSON_CreateRaw(text)
                                                                    : cJSON_CreateString(text);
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

SwtTrial swt_sql_trial(SwtDatabase *database, sqlite3_stmt *statement, int column, SwtStage *stage)
{
    *stage = read_name(database, statement, column, swt_stage_names, SWT_STAGE_COUNT);
    SwtTrial trial = {
        .status = read_name(database, statement, column + 1, swt_status_names, SWT_STATUS_COUNT),
        .phase = read_name(database, statement, column + 2, swt_phase_names, SWT_PHASE_COUNT),
        .reason = (char *)swt_sql_text(statement, column + 3),
        .low_ms = swt_sql_real(statement, column + 4),
        .high_ms = swt_sql_real(statement, column + 5),
        .deadline_s = swt_sql_real(statement, column + 6),
        .checksum = swt_sql_real(statement, column + 7),
    };
    for (int metric = 0; metric < SWT_METRIC_COUNT; metric++)
        trial.metrics[metric] = swt_sql_real(statement, column + 8 + metric);
    return trial;
}

#include "db/connection.h"
#include "db/key.h"

#include <math.h>
#include <string.h>
#include <xxhash.h>

void swt_sql_fail(SwtDatabase *database, SwtErrorCode code, const char *format, ...)
{
    if (database->failure)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_set_error(&database->failure, SWT_ERROR, code, "%s: %s", database->path, cause);
}

void swt_sql_check(SwtDatabase *database, int result)
{
    if (result == SQLITE_OK || result == SQLITE_ROW || result == SQLITE_DONE)
        return;
    const char *cause = sqlite3_errmsg(database->connection);
    int system_error = sqlite3_system_errno(database->connection);
    switch (result) {
    case SQLITE_NOTADB:
        swt_sql_fail(database, SWT_ERROR_INPUT, "not a swarmtune database");
        break;
    case SQLITE_CORRUPT:
        swt_sql_fail(database, SWT_ERROR_INPUT, "the database is damaged (%s)", cause);
        break;
    case SQLITE_CANTOPEN:
    case SQLITE_IOERR:
        swt_sql_fail(database, result == SQLITE_IOERR ? SWT_ERROR_MACHINE : SWT_ERROR_INPUT, "%s%s%s", cause,
                     system_error ? ": " : "", system_error ? g_strerror(system_error) : "");
        break;
    case SQLITE_FULL:
    case SQLITE_BUSY:
    case SQLITE_NOMEM:
    case SQLITE_READONLY:
        swt_sql_fail(database, SWT_ERROR_MACHINE, "%s", cause);
        break;
    default:
        swt_sql_fail(database, SWT_ERROR_INPUT, "%s", cause);
    }
}

sqlite3_stmt *swt_sql_query(SwtDatabase *database, const char *sql, const char *types, ...)
{
    if (database->failure)
        return NULL;
    sqlite3_stmt *statement = g_hash_table_lookup(database->statements, sql);
    if (!statement) {
        swt_sql_check(database, sqlite3_prepare_v2(database->connection, sql, -1, &statement, NULL));
        if (!statement)
            return NULL;
        g_hash_table_insert(database->statements, (char *)sql, statement);
    }
    sqlite3_reset(statement);
    va_list values;
    va_start(values, types);
    for (int position = 1; *types; types++, position++) {
        int result;
        if (*types == 't')
            result = sqlite3_bind_text(statement, position, va_arg(values, const char *), -1, SQLITE_STATIC);
        else if (*types == 'i')
            result = sqlite3_bind_int64(statement, position, va_arg(values, gint64));
        else
            result = sqlite3_bind_double(statement, position, va_arg(values, double));
        swt_sql_check(database, result);
    }
    va_end(values);
    return statement;
}

bool swt_sql_next(SwtDatabase *database, sqlite3_stmt *statement)
{
    if (database->failure)
        return false;
    int result = sqlite3_step(statement);
    swt_sql_check(database, result);
    return result == SQLITE_ROW;
}

gint64 swt_sql_value(SwtDatabase *database, sqlite3_stmt *statement)
{
    gint64 value = 0;
    while (swt_sql_next(database, statement))
        value = sqlite3_column_int64(statement, 0);
    return value;
}

void swt_sql_script(SwtDatabase *database, const char *sql)
{
    if (!database->failure)
        swt_sql_check(database, sqlite3_exec(database->connection, sql, NULL, NULL, NULL));
}

void swt_sql_begin_write(SwtDatabase *database)
{
    swt_sql_script(database, "BEGIN IMMEDIATE");
}

void swt_sql_begin_read(SwtDatabase *database)
{
    swt_sql_script(database, "BEGIN");
}

void swt_sql_begin_bulk(SwtDatabase *database)
{
    /* 64 MB hold the indexes of a million trials, which are written in no order. */
    swt_sql_script(database, "PRAGMA cache_size = -65536");
    swt_sql_begin_write(database);
}

static void reset_statement(G_GNUC_UNUSED void *sql, void *statement, G_GNUC_UNUSED void *unused)
{
    sqlite3_reset(statement);
}

bool swt_sql_finish(SwtDatabase *database, GError **error)
{
    g_hash_table_foreach(database->statements, reset_statement, NULL);
    if (!sqlite3_get_autocommit(database->connection))
        swt_sql_script(database, "COMMIT");
    if (!database->failure)
        return true;
    /* After a failed write SQLite restores the file from its journal only at the next read. */
    sqlite3_exec(database->connection, "ROLLBACK", NULL, NULL, NULL);
    if (g_error_matches(database->failure, SWT_ERROR, SWT_ERROR_MACHINE))
        sqlite3_exec(database->connection, "PRAGMA user_version", NULL, NULL, NULL);
    g_propagate_error(error, g_steal_pointer(&database->failure));
    return false;
}

double swt_sql_real(sqlite3_stmt *statement, int column)
{
    return sqlite3_column_type(statement, column) == SQLITE_NULL ? NAN
                                                                 : sqlite3_column_double(statement, column);
}

const char *swt_sql_text(sqlite3_stmt *statement, int column)
{
    return (const char *)sqlite3_column_text(statement, column);
}

gint64 swt_sql_config_hash(const char *config)
{
    return config ? (gint64)XXH3_64bits(config, strlen(config)) : 0;
}

static void call_config_hash(sqlite3_context *context, G_GNUC_UNUSED int count, sqlite3_value **values)
{
    const char *config = (const char *)sqlite3_value_text(values[0]);
    if (config)
        sqlite3_result_int64(context, swt_sql_config_hash(config));
}

static void call_matches(sqlite3_context *context, G_GNUC_UNUSED int count, sqlite3_value **values)
{
    const char *config = (const char *)sqlite3_value_text(values[0]);
    const char *settings = (const char *)sqlite3_value_text(values[1]);
    sqlite3_result_int(context, config && settings && swt_key_matches(config, settings));
}

void swt_sql_add_functions(SwtDatabase *database)
{
    if (database->failure)
        return;
    int flags = SQLITE_UTF8 | SQLITE_DETERMINISTIC;
    sqlite3_create_function(database->connection, "config_hash", 1, flags, NULL, call_config_hash, NULL,
                            NULL);
    sqlite3_create_function(database->connection, "matches", 2, flags, NULL, call_matches, NULL, NULL);
}

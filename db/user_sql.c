/* Runs a user's own statement, and lets it do nothing but read. */
#include "db/rows.h"

static int authorize(G_GNUC_UNUSED void *context, int action, const char *name, const char *argument,
                     G_GNUC_UNUSED const char *schema, G_GNUC_UNUSED const char *view)
{
    static const char *const reading_pragmas[] = {"table_info",      "table_xinfo", "table_list",
                                                  "index_list",      "index_info",  "quick_check",
                                                  "integrity_check", NULL};
    if (action == SQLITE_PRAGMA && argument) {
        g_autofree char *pragma = g_ascii_strdown(name, -1);
        return g_strv_contains(reading_pragmas, pragma) ? SQLITE_OK : SQLITE_DENY;
    }
    return action == SQLITE_ATTACH || action == SQLITE_TRANSACTION || action == SQLITE_SAVEPOINT ? SQLITE_DENY
                                                                                                 : SQLITE_OK;
}

static void prepare(SwtDatabase *database, const char *sql, sqlite3_stmt **statement)
{
    const char *rest = NULL;
    int result = sqlite3_prepare_v2(database->connection, sql, -1, statement, &rest);
    if (result == SQLITE_AUTH || !sqlite3_stmt_readonly(*statement))
        swt_sql_fail(database, SWT_ERROR_INPUT, "'sql' only reads; 'swarmtune remove' removes runs");
    swt_sql_check(database, result);
    if (database->failure)
        return;
    sqlite3_stmt *second = NULL;
    if (sqlite3_prepare_v2(database->connection, rest, -1, &second, NULL) != SQLITE_OK || second ||
        !*statement)
        swt_sql_fail(database, SWT_ERROR_INPUT, "give exactly one statement");
    sqlite3_finalize(second);
}

static void visit_values(SwtDatabase *database, sqlite3_stmt *statement, bool names, SwtRowVisitor visit,
                         void *context)
{
    g_autoptr(cJSON) values = cJSON_CreateArray();
    for (int column = 0; column < sqlite3_column_count(statement); column++) {
        g_autofree char *name = names ? g_utf8_make_valid(sqlite3_column_name(statement, column), -1) : NULL;
        cJSON_AddItemToArray(values, names ? cJSON_CreateString(name) : swt_sql_item(statement, column));
    }
    visit(values, context, &database->failure);
}

bool swt_database_sql(SwtDatabase *database, const char *sql, SwtRowVisitor visit, void *context,
                      GError **error)
{
    sqlite3_stmt *statement = NULL;
    sqlite3_set_authorizer(database->connection, authorize, NULL);
    prepare(database, sql, &statement);
    if (!database->failure)
        visit_values(database, statement, true, visit, context);
    while (swt_sql_next(database, statement))
        visit_values(database, statement, false, visit, context);
    sqlite3_finalize(statement);
    sqlite3_set_authorizer(database->connection, NULL, NULL);
    return swt_sql_finish(database, error);
}

/* Private to db/: the handle, statements and transactions.
 *
 * The first failure sticks to the handle and makes later calls do nothing, until swt_sql_finish reports it.
 * So a function runs its statements without checking each, and ends with swt_sql_finish. */
#pragma once

#include "db/database.h"

#include <sqlite3.h>

struct SwtDatabase {
    sqlite3 *connection;
    char *path;
    GHashTable *statements; /* prepared once each, by the address of their text */
    GError *failure;
};

/* Migration N takes a database from version N to N + 1. NULL-terminated. */
extern const char *const swt_migrations[];

/* swt_database_open with a list of migrations. */
SwtDatabase *swt_database_open_with(const char *path, SwtDatabaseMode mode, const char *const *migrations,
                                    GError **error);

/* Starts the statement `sql`, a string constant, with a value for each letter of `types`: `t` a text that
 * outlasts the statement's use (or NULL), `i` a gint64, `r` a double (NAN is NULL). NULL after a failure. */
sqlite3_stmt *swt_sql_query(SwtDatabase *database, const char *sql, const char *types, ...);

/* Moves to the next row; false at the end and after a failure. */
bool swt_sql_next(SwtDatabase *database, sqlite3_stmt *statement);

/* Runs a statement to its end. Returns the first column of its last row as an integer, or 0. */
gint64 swt_sql_value(SwtDatabase *database, sqlite3_stmt *statement);
#define swt_sql_run(database, ...) swt_sql_value(database, swt_sql_query(database, __VA_ARGS__))

/* Runs several statements that take no values. */
void swt_sql_script(SwtDatabase *database, const char *sql);

/* Start a transaction that writes, or one that reads a single state of the database. */
void swt_sql_begin_write(SwtDatabase *database);
void swt_sql_begin_read(SwtDatabase *database);

/* Starts a transaction that writes a great many rows. */
void swt_sql_begin_bulk(SwtDatabase *database);

/* Records a failure, unless there is one; the message follows the file's name. */
void swt_sql_fail(SwtDatabase *database, SwtErrorCode code, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Records a failure unless `result`, from a call of SQLite, is a success. */
void swt_sql_check(SwtDatabase *database, int result);

/* Resets all statements and commits. After a failure it rolls back, sets `error` and returns false. */
bool swt_sql_finish(SwtDatabase *database, GError **error);

/* A column of the current row; NULL is NAN, and NULL. */
double swt_sql_real(sqlite3_stmt *statement, int column);
const char *swt_sql_text(sqlite3_stmt *statement, int column);

/* The value of trials.config_hash. */
gint64 swt_sql_config_hash(const char *config);

/* Gives the connection config_hash(config) and matches(config, settings). The schema uses neither, so that
 * any program can read it. */
void swt_sql_add_functions(SwtDatabase *database);

/* Private to db/: turning a statement's rows into JSON, and into trials. */
#pragma once

#include "db/connection.h"
#include "db/query.h"

/* A column of the current row. One that the schema fills with JSON is known by its name. */
cJSON *swt_sql_item(sqlite3_stmt *statement, int column);

/* Reads all rows and finishes the transaction. */
cJSON *swt_sql_rows(SwtDatabase *database, sqlite3_stmt *statement, GError **error);

#define SWT_RESULT_COLUMNS                                                                               \
    "config, measured_at, samples_ms, extra, stage, status, phase, reason, low_ms, high_ms, deadline_s," \
    " checksum, time_ms, error, energy_j, build_time_ms, local_memory_bytes"

/* Reads SWT_RESULT_COLUMNS, which start at `column`. The texts are borrowed from the statement. */
SwtResult swt_sql_result(SwtDatabase *database, sqlite3_stmt *statement, int column);

/* The rows of swt_database_top; the configuration comes first. */
sqlite3_stmt *swt_sql_query_top(SwtDatabase *database, gint64 run, const char *settings, size_t limit);

/* Orders the trials `c` of subject ?1 by when their configurations were first tried. */
#define SWT_BY_FIRST_TRIAL \
    " ORDER BY (SELECT min(id) FROM trials WHERE subject_id = ?1 AND config_hash = c.config_hash)"

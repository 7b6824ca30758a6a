/* Private to db/: turning a statement's rows into JSON, and into trials. */
#pragma once

#include "db/connection.h"
#include "db/query.h"

/* A column of the current row. One that the schema fills with JSON is known by its name. */
cJSON *swt_sql_item(sqlite3_stmt *statement, int column);

/* Reads all rows and finishes the transaction. */
cJSON *swt_sql_rows(SwtDatabase *database, sqlite3_stmt *statement, GError **error);

#define SWT_TRIAL_COLUMNS                                                                            \
    "stage, status, phase, reason, low_ms, high_ms, deadline_s, checksum, time_ms, error, energy_j," \
    " build_time_ms, local_memory_bytes"

/* Reads SWT_TRIAL_COLUMNS, which start at `column`. The reason is borrowed from the statement. */
SwtTrial swt_sql_trial(SwtDatabase *database, sqlite3_stmt *statement, int column, SwtStage *stage);

/* Orders the trials `c` of subject ?1 by when their configurations were first tried. */
#define SWT_BY_FIRST_TRIAL \
    " ORDER BY (SELECT min(id) FROM trials WHERE subject_id = ?1 AND config_hash = c.config_hash)"

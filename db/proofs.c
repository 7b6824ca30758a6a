#include "db/proofs.h"

#include "db/connection.h"

/* Rises whenever the analysis is found to have proven too much. Proofs of another version are not read. */
#define PROOF_VERSION "1"

#define KEY_COLUMNS "problem_key, input_key, device, driver, config, kind, version"
#define KEY_PLACES "?, ?, ?, ?, '', 'proof', " PROOF_VERSION
#define KEY_VALUES(subject) \
    (subject)->problem_key, (subject)->input_key, (subject)->device->name, (subject)->device->driver

void swt_proof_clear(SwtProof *proof)
{
    g_free(proof->premises);
    g_free(proof->environment);
    *proof = (SwtProof){0};
}

bool swt_database_put_proof(SwtDatabase *database, const SwtSubject *subject, const SwtProof *proof,
                            GError **error)
{
    swt_sql_begin_write(database);
    swt_sql_run(database,
                "INSERT OR REPLACE INTO features (" KEY_COLUMNS ", problem, input, features, extracted_at)"
                " VALUES (" KEY_PLACES
                ", ?, ?, json_object('premises', ?, 'environment', ?, 'rounds_freely', ?,"
                " 'reads_group', ?, 'trims', ?, 'is_settled', ?),"
                " strftime('%Y-%m-%dT%H:%M:%fZ'))",
                "ttttttttiiii", KEY_VALUES(subject), subject->problem_name, subject->input_label,
                proof->premises ?: "", proof->environment ?: "", (gint64)proof->rounds_freely,
                (gint64)proof->reads_group, proof->trims, (gint64)proof->is_settled);
    return swt_sql_finish(database, error);
}

bool swt_database_get_proof(SwtDatabase *database, const SwtSubject *subject, SwtProof *proof, GError **error)
{
    swt_sql_begin_read(database);
    sqlite3_stmt *row = swt_sql_query(
        database,
        "SELECT json_extract(features, '$.premises'), json_extract(features, '$.environment'),"
        " json_extract(features, '$.rounds_freely') IS NOT 0, json_extract(features, '$.reads_group'),"
        " json_extract(features, '$.trims'), json_extract(features, '$.is_settled')"
        " FROM features WHERE (" KEY_COLUMNS ") = (" KEY_PLACES ")",
        "tttt", KEY_VALUES(subject));
    *proof = (SwtProof){0};
    if (swt_sql_next(database, row)) {
        const char *premises = swt_sql_text(row, 0);
        *proof = (SwtProof){premises && *premises ? g_strdup(premises) : NULL,
                            g_strdup(swt_sql_text(row, 1) ?: ""),
                            sqlite3_column_int(row, 2),
                            sqlite3_column_int(row, 3),
                            true,
                            sqlite3_column_int64(row, 4),
                            sqlite3_column_int(row, 5)};
    }
    return swt_sql_finish(database, error);
}

#define DROPPED_PLACES "?1, ?2, ?3, ?4, ?5, 'dropped', 1"
#define DROPPED_VALUES(key) (key)->program, (key)->kernel, (key)->device, (key)->driver, (key)->mode

bool swt_database_put_dropped(SwtDatabase *database, const SwtKernelInMode *key, bool is_dropped,
                              GError **error)
{
    swt_sql_begin_write(database);
    swt_sql_run(database,
                is_dropped ? "INSERT OR REPLACE INTO features (" KEY_COLUMNS
                             ", problem, input, features, extracted_at)"
                             " VALUES (" DROPPED_PLACES ", ?2, '', '{}', strftime('%Y-%m-%dT%H:%M:%fZ'))"
                           : "DELETE FROM features WHERE (" KEY_COLUMNS ") = (" DROPPED_PLACES ")",
                "ttttt", DROPPED_VALUES(key));
    return swt_sql_finish(database, error);
}

bool swt_database_get_dropped(SwtDatabase *database, const SwtKernelInMode *key, bool *is_dropped,
                              GError **error)
{
    swt_sql_begin_read(database);
    *is_dropped = swt_sql_next(database, swt_sql_query(database,
                                                       "SELECT 1 FROM features WHERE (" KEY_COLUMNS
                                                       ") = (" DROPPED_PLACES ")",
                                                       "ttttt", DROPPED_VALUES(key)));
    return swt_sql_finish(database, error);
}

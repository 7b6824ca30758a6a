#include "db/import.h"
#include "db/record.h"
#include "db/rows.h"

#include <math.h>

struct SwtImport {
    SwtDatabase *database;
    char *path, *identity;
    GArray *cursors;
    gint64 known_runs;
};

SwtImport *swt_import_begin(SwtDatabase *database, const char *path, const char *identity)
{
    SwtImport *import = g_new(SwtImport, 1);
    *import = (SwtImport){database, g_strdup(path), g_strdup(identity),
                          g_array_new(false, false, sizeof(SwtRunCursor)), 0};
    swt_sql_begin_bulk(database);
    import->known_runs = swt_sql_run(
        database, "SELECT count(*) FROM runs WHERE uuid > ?1 || '-' AND uuid < ?1 || '.'", "t", identity);
    return import;
}

bool swt_import_is_known(const SwtImport *import)
{
    return import->known_runs > 0;
}

guint swt_import_add_run(SwtImport *import, const SwtSubject *subject, const char *default_config)
{
    g_autofree char *uuid = g_strdup_printf("%s-%u", import->identity, import->cursors->len);
    g_autofree char *source = g_path_get_basename(import->path);
    SwtRunStart start = {.command = "import",
                         .problem_path = import->path,
                         .default_config = default_config,
                         .objectives = "[\"time\"]",
                         .limits = "[]"};
    SwtRunCursor cursor = swt_record_run(import->database, subject, &start, uuid, source);
    g_array_append_val(import->cursors, cursor);
    return import->cursors->len - 1;
}

bool swt_import_add(SwtImport *import, guint run, const SwtResult *result)
{
    SwtRunCursor *cursor = &g_array_index(import->cursors, SwtRunCursor, run);
    /* The same in every database that imports the file, so that merging those adds nothing. */
    gint64 uid = swt_sql_config_hash(import->identity) ^ ((gint64)run << 32 | cursor->step_count);
    gint64 trial = swt_record_trial(import->database, cursor->subject, uid, result);
    swt_record_step(import->database, cursor, trial, NAN);
    return !import->database->failure;
}

static bool finish(SwtImport *import, GError **error)
{
    bool committed = swt_sql_finish(import->database, error);
    g_free(import->path);
    g_free(import->identity);
    g_array_unref(import->cursors);
    g_free(import);
    return committed;
}

bool swt_import_commit(SwtImport *import, const char *parameters, SwtImportCounts *counts, GError **error)
{
    SwtDatabase *database = import->database;
    *counts = (SwtImportCounts){.runs = import->cursors->len, .known_runs = import->known_runs};
    for (guint run = 0; run < import->cursors->len; run++) {
        const SwtRunCursor *cursor = &g_array_index(import->cursors, SwtRunCursor, run);
        counts->trials += cursor->step_count;
        swt_record_counts(database, cursor);
        swt_sql_run(database, "UPDATE runs SET parameters = ? WHERE id = ?", "ti", parameters, cursor->run);
        sqlite3_stmt *top = swt_sql_query_top(database, cursor->run, NULL, 1);
        g_autofree char *best = swt_sql_next(database, top) ? g_strdup(swt_sql_text(top, 0)) : NULL;
        swt_record_end(database, cursor->run, &(SwtRunEnd){.ending = "imported", .best_config = best});
    }
    return finish(import, error);
}

void swt_import_abandon(SwtImport *import)
{
    swt_sql_fail(import->database, SWT_ERROR_INPUT, "the import was abandoned");
    finish(import, NULL);
}

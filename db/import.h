/* Taking in results from elsewhere. They are marked as imported, so no run reuses them as its own. */
#pragma once

#include "db/query.h"

typedef struct {
    gint64 runs, trials; /* that were added */
    gint64 known_runs;   /* that the database held already */
} SwtImportCounts;

/* Adds the runs and trials of `source` that `database` lacks: all of them, or none. */
bool swt_database_merge(SwtDatabase *database, SwtDatabase *source, SwtImportCounts *counts, GError **error);

/* The import of one file, as one transaction. */
typedef struct SwtImport SwtImport;

/* `identity` is equal for imports that would store the same. */
SwtImport *swt_import_begin(SwtDatabase *database, const char *path, const char *identity);

/* Whether that import was done before; then nothing may be added. */
bool swt_import_is_known(const SwtImport *import);

/* Starts a run and returns its number within this import. `default_config` may be NULL. */
guint swt_import_add_run(SwtImport *import, const SwtSubject *subject, const char *default_config);

/* False after any failure, which swt_import_commit reports. */
bool swt_import_add(SwtImport *import, guint run, const SwtResult *result);

/* Both free the import. `parameters` is a JSON object of value lists. */
bool swt_import_commit(SwtImport *import, const char *parameters, SwtImportCounts *counts, GError **error);
void swt_import_abandon(SwtImport *import);

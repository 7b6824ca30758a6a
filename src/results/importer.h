/* What the readers of all formats feed: it names their results, makes their keys and stores them. */
#pragma once

#include "results/import.h"

#define SWT_IMPORT_MAX_PARAMETERS 4096

typedef struct SwtImporter SwtImporter;

/* What a file says of its results; NULL where it is silent. */
typedef struct {
    char *problem, *kernel, *device, *platform, *driver, *input, *default_config, *api;
} SwtLabels;

SwtImporter *swt_importer_new(SwtImport *import, const char *path, const SwtImportOptions *options);
void swt_importer_free(SwtImporter *importer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwtImporter, swt_importer_free)

/* Gives the next configuration a value. Unless `is_text`, a number or a truth value is taken as one.
 * Returns NULL, or why the parameter is refused. */
const char *swt_importer_set(SwtImporter *importer, const char *name, const char *spelling, bool is_text);

/* The key of the values that were set, which starts the next configuration. It lasts until the next key. */
const char *swt_importer_take_key(SwtImporter *importer);

/* Stores `result` with the values that were set. One without a usable time becomes a failure.
 * Returns false once the database has failed. */
bool swt_importer_add(SwtImporter *importer, const SwtLabels *labels, SwtResult *result);

/* A JSON object with the first 256 values of each parameter, all in the order of their appearance. */
char *swt_importer_parameters(const SwtImporter *importer);

/* The readers. They return true after the database has failed, since the commit reports that. `unit_ms` is
 * the options' unit of time, or NAN. */
typedef bool SwtResultsReader(SwtImporter *importer, const char *path, const SwtImportOptions *options,
                              double unit_ms, SwtImportOutcome *outcome, GError **error);
SwtResultsReader swt_read_table, swt_read_json;

/* Imports a results file of any known format, as its contents tell. */
#pragma once

#include "db/import.h"

/* Each field that is set goes before what the file says. */
typedef struct {
    const char *problem, *kernel, *problem_key, *language, *device, *input;
    const char *time_unit; /* for a file that names none */
    bool ranks_by_time;    /* although the file was tuned for something else */
} SwtImportOptions;

typedef struct {
    const char *format; /* "swarmtune", "kernel-tuner", "t4", "ktt" or "csv" */
    SwtImportCounts counts;
    bool was_cut;       /* an interrupted run left half an entry, which was left out */
    char left_out[256]; /* the quoted names of a table's columns that were not stored */
} SwtImportOutcome;

/* Stores all of the file in the database at `database_path` (see swt_database_open), or nothing. */
bool swt_import_file(const char *path, const char *database_path, const SwtImportOptions *options,
                     SwtImportOutcome *outcome, GError **error);

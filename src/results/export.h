/* Writes stored results in the formats of other tools. */
#pragma once

#include "results/dataset.h"

/* The results of one problem, device and input. */
typedef struct {
    const cJSON *run; /* a row of swt_database_runs, for the names */
    SwtDataset *dataset;
} SwtExportPart;

typedef struct {
    const char *name;
    const char *ending;     /* of a file's name that chooses the format, or NULL */
    bool takes_many_inputs; /* of one problem and device; otherwise there is exactly one part */
    bool (*write)(GString *text, const SwtExportPart *parts, size_t count, GError **error);
} SwtExportFormat;

/* Ends with an empty one. */
extern const SwtExportFormat swt_export_formats[];

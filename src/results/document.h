/* The three JSON formats: each is a header and one long list of entries. */
#pragma once

#include "results/importer.h"
#include "results/stream.h"

typedef struct {
    SwtStream *stream;
    SwtImporter *importer;
    SwtLabels labels;
    GPtrArray *parameter_names; /* Kernel Tuner's, or NULL */
    double unit_ms;             /* the file's unit of time, or NAN */
    bool ranks_by_time;
    char *objective;       /* the one that is not time, or NULL */
    double objective_work; /* its first value times the time, or 0 */
    GString *spelling, *samples, *extra;
} SwtDocument;

/* Milliseconds in a unit such as "us" or "Microseconds"; NAN for anything else. */
double swt_unit_in_ms(const char *unit);

/* Gives the importer the members of an object as the next configuration. */
bool swt_read_configuration(SwtDocument *document, const cJSON *object);

/* Notes a name or a list of them, unless one is the time. */
void swt_read_objectives(SwtDocument *document, const cJSON *objectives);

/* Each reads an entry into `result`, and gives the importer its configuration. */
typedef bool (*SwtEntryReader)(SwtDocument *document, const cJSON *entry, SwtResult *result);
bool swt_read_kernel_tuner_entry(SwtDocument *document, const cJSON *entry, SwtResult *result);
bool swt_read_listed_entry(SwtDocument *document, const cJSON *entry, SwtResult *result);
bool swt_read_t4_entry(SwtDocument *document, const cJSON *entry, SwtResult *result);
bool swt_read_ktt_entry(SwtDocument *document, const cJSON *entry, SwtResult *result);

/* Recorded tables: CSV with a column for each parameter, `time_ms` (a number or "failed"), and optionally
 * `input` and columns named after the other metrics. Other measurements are left out; see search/columns.h.
 */
#pragma once

#include "base/trial.h"
#include "search/search.h"

typedef struct {
    char *path;
    SwtParameter *parameters; /* numbers in rising order, then texts as they appear */
    size_t parameter_count;
    size_t row_count;                  /* at least 1 */
    SwtChoice *configs;                /* a configuration for each row; rows may repeat one */
    double *metrics[SWT_METRIC_COUNT]; /* by row, or NULL without that column; INFINITY in a failed row */
    size_t *lines;                     /* by row: its line in the file */
    size_t *inputs;                    /* by row: its position in `input_names` */
    GPtrArray *input_names;            /* as they appear; one empty name when there is no such column */
    GString *left_out; /* the quoted names of columns that are neither parameters nor metrics */
    GStringChunk *texts;
} SwtTable;

/* Cells become integers, reals, booleans (true and false) or texts. A parameter is taken to set the
 * work-group's size when it has one of the usual names, such as block_size_x. */
SwtTable *swt_table_read(const char *path, GError **error);
/* The same, where a column `time` that is not Kernel Tuner's counts `unit_ms`; NAN refuses it. */
SwtTable *swt_table_read_in_unit(const char *path, double unit_ms, GError **error);
void swt_table_free(SwtTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwtTable, swt_table_free)

static inline const SwtChoice *swt_table_config(const SwtTable *table, size_t row)
{
    return table->configs + row * table->parameter_count;
}

/* An empty array of SwtPrior that frees its priors' `configs` and `times` with g_free. */
GArray *swt_priors_new(void);

/* Reads a table and appends a prior over `space` for each of its inputs. Parameters are matched by name, in
 * any letter case; one that the table lacks takes its first value. Rows with a value that the space lacks are
 * left out. Fails when that leaves no parameter or no row. */
bool swt_priors_add_table(GArray *priors, const char *path, const SwtSpace *space, GError **error);

/* The functions of a linked program, and the samples that fall into them. `parts` are the paths of the
 * program and its libraries, by their numbers in preload.h. */
#pragma once

#include "capture/compiler/record.h"

#define SWT_SIZE_METRIC "code_size"                   /* the bytes of all functions */
#define SWT_SAMPLES_METRIC SWT_GROUP_PREFIX "samples" /* in a group's functions, over a trial's runs */
#define SWT_SAMPLES_FILE "../samples"                 /* from a run's folder */

/* Keeps the units that define the functions in which `samples` lie, and gives them their groups. Adds those
 * functions to the record. */
bool swt_functions_keep_hot(cJSON *record, char *const *parts, const guint64 *samples, size_t count,
                            GError **error);

/* Leaves in `folder` where each function lies, and its group. `objects` has the units' objects, by the paths
 * of the kept ones. */
bool swt_functions_write_table(const cJSON *record, const cJSON *objects, char *const *parts,
                               const char *folder, GError **error);

/* Prints the metrics from the table in this folder, and removes the samples. */
bool swt_functions_print_metrics(GError **error);

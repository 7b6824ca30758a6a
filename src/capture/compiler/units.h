/* From the log of a build's compiler calls to the record's `program`, `link` and `units`. */
#pragma once

#include "capture/compiler/record.h"

/* The record has its `root` and `folder`. The program is the one that a word of `command` names, else the
 * only one; `program` gets its present path. All units that are linked into it are listed. */
bool swt_units_read(cJSON *record, const char *log, char *const *command, char **program, GError **error);

/* Keeps the units that define the functions in which `samples` of `program` lie, and adds those as
 * `functions`.
 */
bool swt_units_keep_hot(cJSON *record, const char *program, const guint64 *samples, size_t count,
                        GError **error);

/* Adds the units' families, other compilers and profiles, and the record's `compilers` and the units'
 * headers. */
void swt_units_describe(cJSON *record);

/* The part of `path` within `folder`, or NULL. */
const char *swt_path_within(const char *path, const char *folder);

/* From the log of a build's compiler calls to the record's `program`, `links` and `units`. */
#pragma once

#include "capture/compiler/record.h"

/* The record has its `root` and `folder`. The program is the one that a word of `command` names, else the
 * only one; `program` gets its present path. All units that are linked into it are listed. */
bool swt_units_read(cJSON *record, const char *log, char *const *command, char **program, GError **error);

/* Adds the units' families, other compilers and profiles, and the record's `compilers` and the units'
 * headers. */
void swt_units_describe(cJSON *record);

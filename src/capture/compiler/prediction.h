/* Flags for a build from what other builds' searches have measured. An example is a hot function: its
 * features, and the times of its group under the rows that most builds have tried. */
#pragma once

#include "capture/compiler/search.h"

/* `config` gets a row for each of the record's groups. Returns how many builds it learnt from, or 0 for an
 * error. */
int swt_flags_predict(const SwtSession *session, const cJSON *record, SwtChoice *config, GError **error);

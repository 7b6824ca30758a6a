/* What one run found. */
#pragma once

#include "results/question.h"

/* Adds to `json` the run of that name, its `limit` fastest configurations, failures, front and effects.
 * Prints them unless the question's style is JSON. */
bool swt_summary_show(const SwtQuestion *question, const char *name, size_t limit, bool in_full, cJSON *json,
                      GError **error);

/* The choices that the installed compilers offer for a captured build. */
#pragma once

#include "capture/compiler/record.h"

#define SWT_FAST_PREFIX "fast_" /* starts the name of a choice that may change results */

/* TuningParameters: each is a flag whose first value, "", leaves the build as it is.
 * `architecture` is a value for -march, "none", or NULL for what this machine runs. */
cJSON *swt_compiler_choices(const cJSON *record, const char *architecture);

/* The values of the choice `level`, but for "". */
const char *const *swt_compiler_levels(const cJSON *record);

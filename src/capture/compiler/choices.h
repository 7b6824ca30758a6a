/* The choices that the installed compilers offer for a captured build. */
#pragma once

#include "capture/compiler/record.h"

#define SWT_FAST_CHOICE "fast_math"        /* the one that may change results */
#define SWT_FUNCTION_CHOICE "gcc_function" /* and a number: for one of a group's functions */

/* TuningParameters: each is a flag whose first value, "", leaves the build as it is.
 * `architecture` is a value for -march, "none", or NULL for what this machine runs. */
cJSON *swt_compiler_choices(const cJSON *record, const char *architecture);

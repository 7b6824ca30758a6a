/* The build flags that a device offers to the search. */
#pragma once

#include "base/device.h"
#include "base/parameter.h"
#include "problem/source/rewrites.h"

/* The parameter whose values allow ever more changes to floating-point results. */
#define SWT_MATH_FLAG "cl_math"

typedef enum {
    SWT_FLAGS_NONE,
    SWT_FLAGS_SAFE, /* those that keep results as they are */
    SWT_FLAGS_FAST, /* also those that change floating-point results */
} SwtFlagLevel;

typedef struct {
    const SwtDeviceFlag *items[4]; /* NULL-terminated */
} SwtFlagList;

SwtFlagList swt_flags_offered(const SwtDeviceInfo *device, SwtFlagLevel level);

/* Captured launches also get these. They are safe only for a kernel whose arithmetic is proven to be settled:
 * a value that stays in a register may be fused into a multiply-add, and so rounded differently. */
extern const SwtDeviceFlag swt_restrict_flag, swt_unroll_flag;

/* The least level that offers this value of the flag parameter `name`; SWT_FLAGS_NONE where none does. */
SwtFlagLevel swt_flag_level(const char *name, const char *value);

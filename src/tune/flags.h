/* The build flags that a device offers to the search. */
#pragma once

#include "model/device.h"
#include "problem/problem.h"

typedef enum {
    SWT_FLAGS_NONE,
    SWT_FLAGS_SAFE, /* those that keep results as they are */
    SWT_FLAGS_FAST, /* also those that change floating-point results */
} SwtFlagLevel;

void swt_flags_add(SwtProblem *problem, const SwtDeviceInfo *device, SwtFlagLevel level);

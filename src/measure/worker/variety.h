/* How much a kernel's output can tell of the way that it was computed. */
#pragma once

#include "problem/type.h"

/* Counts of scalars. Neighbours are the same lanes of successive elements. */
typedef struct {
    size_t changed;                                /* by the launch */
    size_t zero, subnormal, not_finite, saturated; /* of the changed */
    size_t differences;                            /* between neighbours */
    size_t new_differences,
        changed_differences; /* of those: where there was none; between changed, finite ones */
} SwtCensus;

typedef enum {
    SWT_VARIETY_NONE,      /* unchanged, all alike, or largely not finite */
    SWT_VARIETY_POSITIONS, /* one value, in long runs; or largely the greatest integer */
    SWT_VARIETY_VALUES,    /* several values, or one in scattered places */
} SwtVariety;

/* Adds `count` scalars, as they were before and after a launch. */
void swt_census_add(SwtCensus *census, SwtType type, const void *before, const void *after, size_t count);

SwtVariety swt_census_variety(const SwtCensus *census, SwtType type);

/* Which arguments are compared, and with what tolerance. */
#pragma once

#include "problem/problem.h"

#include <math.h>

/* Fills in the defaults. `requested`, unless NAN, replaces the factor of a scaled comparison. */
static inline SwtTolerance swt_tolerance_for(const SwtArgument *argument, double requested)
{
    SwtTolerance tolerance = argument->tolerance;
    size_t bytes = argument->type.scalar->bytes;
    if (tolerance.comparison == SWT_COMPARE_SCALED && isfinite(requested))
        tolerance.relative = requested;
    if (isnan(tolerance.relative))
        tolerance.relative = bytes == 2 ? 1e-2 : bytes == 4 ? 1e-4 : 1e-10;
    if (isnan(tolerance.absolute))
        tolerance.absolute = 0;
    tolerance.allow_nan |= argument->has_reference;
    return tolerance;
}

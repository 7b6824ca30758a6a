/* What an expression can give when each variable is known only within limits. */
#pragma once

#include "base/expression/tree.h"

typedef enum { SWT_BOUNDS_UNKNOWN, SWT_BOUNDS_NUMBER, SWT_BOUNDS_INTEGER } SwtBoundsKind;

typedef struct {
    SwtBoundsKind kind;
    double low, high;  /* an integer's limit is infinite where a double would not hold it exactly */
    uint64_t multiple; /* an integer is a multiple of this; 0 when it is 0 */
} SwtBounds;

SwtBounds swt_bounds_of(SwtOperand value);
SwtBounds swt_bounds_union(SwtBounds left, SwtBounds right);

/* Whether the node is false, or raises, for all values of the variables within their bounds. False also when
 * that cannot be told. */
bool swt_bounds_refute(const SwtNode *node, const SwtBounds *variables);

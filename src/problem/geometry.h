/* Launch sizes. KTT takes them from GlobalSize and LocalSize; Kernel Tuner divides ProblemSize into groups.
 */
#pragma once

#include "problem/formula.h"

typedef struct {
    const SwtFormula *extent;    /* GlobalSize or ProblemSize */
    const SwtFormula *local;     /* NULL: the driver chooses */
    const SwtFormula **divisors; /* NULL-terminated, under Kernel Tuner's rule */
} SwtLaunchAxis;

typedef struct {
    SwtLaunchAxis axes[3];
    enum { SWT_EXTENT_ITEMS, SWT_EXTENT_GROUPS, SWT_EXTENT_PROBLEM } extent_kind;
    bool rounds_up;
    bool needs_group;          /* the driver cannot choose one */
    bool has_size_macros;      /* block_size_x, grid_size_x and their like */
    unsigned dimensions;       /* without the last ones that are always 1 */
    unsigned given_dimensions; /* as many as the file lists */
} SwtGeometry;

bool swt_geometry_evaluate(const SwtGeometry *geometry, const SwtValue *variables, size_t global[3],
                           size_t local[3], GError **error);

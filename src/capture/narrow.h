/* Limits a captured problem's search to what `apply` could use. */
#pragma once

#include "capture/plan.h"
#include "tune/session.h"

typedef struct {
    const char *reason; /* why results may depend on the work-group, or NULL; a constant */
    const char *remedy; /* the option under which the work-group would change all the same, or NULL */
    double choices;     /* the configurations that are left, the application's own included */
} SwtFreedom;

/* An open session's first work. Analyses the kernel, stores its features and its proof, and holds the
 * work-group to the application's unless `shapes` lets it change; on a processor, also to sizes whose private
 * arrays fit a stack. */
bool swt_captured_narrow(SwtSession *session, SwtShapeLevel shapes, SwtFreedom *freedom, GError **error);

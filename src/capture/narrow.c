#include "capture/narrow.h"

#include "capture/guidance.h"
#include "capture/proof.h"
#include "features/extract.h"

#define COUNTING_SECONDS 0.05

/* PoCL keeps the private arrays of a whole work-group on one thread's stack, and crashes where they do not
 * fit. This is half of the 2 MiB that a thread gets when the stack's size is unlimited. */
#define STACK_BYTES 0x1p20

/* `restrict` would be false of overlapping arguments, and lets a compiler move accesses across barriers. */
static void forbid_restrict(SwtSpace *space)
{
    g_autofree char *condition = g_strdup_printf("%s == ''", swt_restrict_flag.name);
    swt_space_add_condition(space, condition, "the analysis", NULL); /* it is well formed */
}

bool swt_captured_narrow(SwtSession *session, SwtShapeLevel shapes, SwtFreedom *freedom, GError **error)
{
    SwtProblem *problem = session->target->problem;
    SwtProber prober = swt_session_prober(session);
    SwtFeatures features;
    session->guide = &swt_captured_guide;
    if (!swt_extract_remember_static(&prober, &features, error) ||
        !swt_captured_judge(session, &features, &freedom->reason, error))
        return false;
    if (freedom->reason && problem->captured.is_loosened)
        forbid_restrict(problem->space);
    double fitting = STACK_BYTES / features.values[SWT_FEATURE_private_array_bytes];
    if (freedom->reason && shapes == SWT_SHAPES_PROVEN)
        swt_problem_limit_group(problem, 0);
    else if (session->device.is_processor && fitting < (double)session->device.max_group_size)
        swt_problem_limit_group(problem, (size_t)fitting);
    freedom->choices = swt_space_count(problem->space, COUNTING_SECONDS).valid;
    return freedom->choices <= 1 || swt_extract_remember(&prober, &features, error);
}

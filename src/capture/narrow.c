#include "capture/narrow.h"

#include "capture/guidance.h"
#include "capture/proof.h"
#include "features/extract.h"

#define COUNTING_SECONDS 0.05

/* PoCL keeps the private arrays of a whole work-group on one thread's stack, and crashes where they do not
 * fit. This is half of the 2 MiB that a thread gets when the stack's size is unlimited. */
#define STACK_BYTES 0x1p20

static bool has_parameter(const SwtSpace *space, const char *name)
{
    for (size_t index = 0; index < swt_space_parameter_count(space); index++)
        if (g_str_equal(swt_space_parameters(space)[index].name, name))
            return true;
    return false;
}

/* Leaves the flag off just where `when` holds. */
static void tie_flag(SwtSpace *space, const char *name, const char *when)
{
    g_autofree char *condition = g_strdup_printf("(%s == '') == (%s)", name, when);
    if (has_parameter(space, name))
        swt_space_add_condition(space, condition, "the analysis", NULL); /* it is well formed */
}

bool swt_captured_narrow(SwtSession *session, SwtShapeLevel shapes, SwtFreedom *freedom, GError **error)
{
    SwtProblem *problem = session->target->problem;
    SwtProber prober = swt_session_prober(session);
    SwtFeatures features;
    bool reads_group = false;
    session->guide = &swt_captured_guide;
    if (!swt_extract_remember_static(&prober, &features, error) ||
        !swt_captured_judge(session, &features, &freedom->reason, &reads_group, error))
        return false;
    if (!freedom->reason && reads_group &&
        (shapes == SWT_SHAPES_CHECKED || !has_parameter(problem->space, SWT_OWN_GROUP_FLAG)))
        freedom->reason = "reads its work-group's ids or sizes, which only a build with flags can keep";
    g_autofree char *is_own = swt_problem_default_group_condition(problem);
    tie_flag(problem->space, SWT_OWN_GROUP_FLAG, reads_group && !freedom->reason ? is_own : "True");
    /* `restrict` would be false of overlapping arguments, and lets a compiler move accesses across barriers.
     */
    if (freedom->reason)
        tie_flag(problem->space, swt_restrict_flag.name, "True");
    double fitting = STACK_BYTES / features.values[SWT_FEATURE_private_array_bytes];
    if (freedom->reason && shapes == SWT_SHAPES_PROVEN)
        swt_problem_limit_group(problem, 0);
    else if (session->device.is_processor && fitting < (double)session->device.max_group_size)
        swt_problem_limit_group(problem, (size_t)fitting);
    freedom->choices = swt_space_count(problem->space, COUNTING_SECONDS).valid;
    return freedom->choices <= 1 || swt_extract_remember(&prober, &features, error);
}

#include "capture/narrow.h"

#include "base/premises.h"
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

static void allow_trims(SwtSpace *space, gint64 trims)
{
    for (unsigned axis = 0; axis < 3; axis++) {
        g_autofree char *name = g_strdup_printf(SWT_TRIM_PARAMETER "%c", 'X' + axis);
        g_autoptr(GString) condition = g_string_new(NULL);
        g_string_printf(condition, "%s < 0", name);
        for (unsigned argument = 0; argument < SWT_TRIM_ARGUMENTS; argument++)
            if (trims & swt_trim(axis, argument))
                g_string_append_printf(condition, " or %s == %u", name, argument);
        if (has_parameter(space, name))
            swt_space_add_condition(space, condition->str, "the analysis", NULL); /* it is well formed */
    }
}

/* `restrict` would be false of overlapping arguments, and lets a compiler move accesses across barriers.
 * Without a loop it seldom gains, so it is left out of the default search. */
static void allow_rearranging(SwtProblem *problem, bool is_free, const SwtProof *proof, bool has_loops)
{
    bool is_loosened = problem->captured.is_loosened;
    bool may_rearrange = is_free && (proof->is_settled || is_loosened);
    if (!may_rearrange || !(has_loops || is_loosened))
        tie_flag(problem->space, swt_restrict_flag.name, "True");
    if (!may_rearrange || !has_loops)
        tie_flag(problem->space, swt_unroll_flag.name, "True");
}

bool swt_captured_narrow(SwtSession *session, SwtShapeLevel shapes, SwtFreedom *freedom, GError **error)
{
    SwtProblem *problem = session->target->problem;
    SwtProber prober = swt_session_prober(session);
    SwtFeatures features;
    g_auto(SwtProof) proof = {0};
    session->guide = &swt_captured_guide;
    if (!swt_extract_remember_static(&prober, &features, error) ||
        !swt_captured_judge(session, &features, &freedom->reason, &proof, error))
        return false;
    if (shapes == SWT_SHAPES_PROVEN)
        allow_trims(problem->space, proof.trims);
    if (!freedom->reason && proof.reads_group &&
        (shapes == SWT_SHAPES_CHECKED || !has_parameter(problem->space, SWT_OWN_GROUP_FLAG)))
        freedom->reason = "reads its work-group's ids or sizes, which only a build with flags can keep";
    g_autofree char *is_own = swt_problem_default_group_condition(problem);
    tie_flag(problem->space, SWT_OWN_GROUP_FLAG, proof.reads_group && !freedom->reason ? is_own : "True");
    allow_rearranging(problem, !freedom->reason, &proof, features.values[SWT_FEATURE_loops] > 0);
    double fitting = STACK_BYTES / features.values[SWT_FEATURE_private_array_bytes];
    bool is_fixed = features.values[SWT_FEATURE_requires_group_size] == 1;
    freedom->remedy = !freedom->reason || shapes == SWT_SHAPES_CHECKED ? NULL
                      : swt_reason_is_rounding(freedom->reason)        ? "--flags fast"
                      : is_fixed                                       ? NULL
                                                                       : "--shapes checked";
    if (freedom->reason && (shapes == SWT_SHAPES_PROVEN || is_fixed))
        swt_problem_limit_group(problem, 0);
    else if (session->device.is_processor && fitting < (double)session->device.max_group_size)
        swt_problem_limit_group(problem, (size_t)fitting);
    freedom->choices = swt_space_count(problem->space, COUNTING_SECONDS).valid;
    return freedom->choices <= 1 || swt_extract_remember(&prober, &features, error);
}

#include "capture/guidance.h"

#include "capture/verdict.h"
#include "problem/space/config.h"

enum { STRONGEST_MATH = 2, HOPELESS_GROUPS = 6 };

#define LATE_SHARE 0.7 /* of the budget, by which the best work-group is usually known */

typedef struct {
    SwtSpace *space;
    SwtSearch *search;
    const SwtParameter *parameters;
    size_t count;
    SwtChoice *config;
} Guide;

static bool is_flag(const Guide *guide, size_t index)
{
    return guide->parameters[index].role == SWT_PARAMETER_DEVICE_FLAG;
}

static bool claim(const Guide *guide)
{
    return swt_space_valid(guide->space, guide->config) && swt_search_claim(guide->search, guide->config);
}

/* Claims `origin` with one flag at one of its `count` last values, which are the stronger ones. With a
 * `name`, only that flag. */
static bool claim_flag(const Guide *guide, const SwtChoice *origin, const char *name, size_t count)
{
    for (size_t index = 0; index < guide->count; index++) {
        const SwtParameter *flag = &guide->parameters[index];
        if (!is_flag(guide, index) || (name && !g_str_equal(flag->name, name)))
            continue;
        memcpy(guide->config, origin, guide->count * sizeof *origin);
        for (size_t step = 1; step <= count && step < flag->value_count; step++) {
            guide->config[index] = (SwtChoice)(flag->value_count - step);
            if (claim(guide))
                return true;
        }
    }
    return false;
}

/* Flags often gain only together: an unrolled loop needs registers, and `restrict` to move its loads. */
static bool claim_all_flags(const Guide *guide, const SwtChoice *origin)
{
    memcpy(guide->config, origin, guide->count * sizeof *origin);
    for (size_t index = 0; index < guide->count; index++) {
        if (is_flag(guide, index))
            guide->config[index] = (SwtChoice)(guide->parameters[index].value_count - 1);
        if (!swt_space_valid(guide->space, guide->config))
            guide->config[index] = origin[index];
    }
    return claim(guide);
}

static bool claim_without_flags(const Guide *guide, const SwtChoice *origin)
{
    memcpy(guide->config, origin, guide->count * sizeof *origin);
    swt_config_drop_flags(guide->space, guide->config);
    return claim(guide);
}

static bool other_groups_fail(const Guide *guide, const SwtSession *session)
{
    size_t failures = 0;
    for (guint place = 0; place < session->entries->len; place++) {
        const SwtEntry *entry = session->entries->pdata[place];
        bool differs = false;
        for (size_t index = 0; index < guide->count; index++)
            differs |= !is_flag(guide, index) && entry->config[index] != session->problem->start[index];
        if (differs && entry->is_done && entry->trial.status == SWT_STATUS_OK)
            return false;
        failures += differs && entry->is_done && entry->trial.status != SWT_STATUS_OVER_LIMIT;
    }
    return failures >= HOPELESS_GROUPS;
}

static SwtGuidance propose(const SwtSession *session, SwtSearch *search, double budget, SwtChoice *config)
{
    const SwtProblem *problem = session->problem;
    if (!swt_search_adapts(search))
        return SWT_GUIDANCE_NONE;
    Guide guide = {problem->space, search, swt_space_parameters(problem->space),
                   swt_space_parameter_count(problem->space), config};
    const SwtChoice *best = session->best ? session->best->config : problem->start;
    double tried = session->entries->len;
    if (claim_flag(&guide, problem->start, SWT_MATH_FLAG, STRONGEST_MATH) ||
        claim_flag(&guide, problem->start, swt_restrict_flag.name, 1) ||
        (tried + 1 >= budget && claim_without_flags(&guide, best)) ||
        (tried >= LATE_SHARE * budget &&
         (claim_all_flags(&guide, best) || claim_flag(&guide, best, NULL, 1))))
        return SWT_GUIDANCE_CLAIMED;
    if (!other_groups_fail(&guide, session))
        return SWT_GUIDANCE_NONE;
    return claim_flag(&guide, problem->start, NULL, SIZE_MAX) ? SWT_GUIDANCE_CLAIMED : SWT_GUIDANCE_FINISHED;
}

const SwtGuide swt_captured_guide = {propose, swt_captured_doubt_best, .needs_default = true};

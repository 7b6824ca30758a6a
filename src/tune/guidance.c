#include "tune/guidance.h"

#include "space/config.h"

enum { STRONGEST_FLAGS = 2, HOPELESS_GROUPS = 6 };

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

/* Claims `origin` with one flag changed. A flag's later values are the stronger ones. */
static bool claim_flag(const Guide *guide, const SwtChoice *origin, bool only_strongest)
{
    for (size_t index = 0; index < guide->count; index++) {
        const SwtParameter *flag = &guide->parameters[index];
        bool is_strong =
            g_str_equal(flag->name, SWT_MATH_FLAG) || g_str_equal(flag->name, swt_restrict_flag.name);
        if (!is_flag(guide, index) || (only_strongest && !is_strong))
            continue;
        memcpy(guide->config, origin, guide->count * sizeof *origin);
        size_t last = flag->value_count - 1,
               count = only_strongest ? MIN(STRONGEST_FLAGS, last) : flag->value_count;
        for (size_t step = 0; step < count; step++) {
            guide->config[index] = (SwtChoice)(last - step);
            if (claim(guide))
                return true;
        }
    }
    return false;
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

SwtGuidance swt_guidance_next(const SwtSession *session, SwtSearch *search, bool is_last, SwtChoice *config)
{
    const SwtProblem *problem = session->problem;
    if (!problem->captured.program || !swt_search_adapts(search))
        return SWT_GUIDANCE_NONE;
    Guide guide = {problem->space, search, swt_space_parameters(problem->space),
                   swt_space_parameter_count(problem->space), config};
    const SwtChoice *best = session->best ? session->best->config : problem->start;
    if (claim_flag(&guide, problem->start, true) || (is_last && claim_without_flags(&guide, best)))
        return SWT_GUIDANCE_CLAIMED;
    if (!other_groups_fail(&guide, session))
        return SWT_GUIDANCE_NONE;
    return claim_flag(&guide, problem->start, false) ? SWT_GUIDANCE_CLAIMED : SWT_GUIDANCE_FINISHED;
}

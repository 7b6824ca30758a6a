#include "search/search.h"

#include "search/pareto.h"
#include "search/strategy.h"

#include <math.h>

/* The first is the default; X(name) stands for swt_name_strategy. */
#define STRATEGIES(X) X(swarm) X(pso) X(sso) X(random) X(exhaustive)

#define DECLARE(name) extern const SwtStrategy swt_##name##_strategy;
#define LIST(name) &swt_##name##_strategy,
STRATEGIES(DECLARE)
static const SwtStrategy *const strategies[] = {STRATEGIES(LIST) NULL};

/* A smaller gain than this, as a fraction of an objective, is not progress. */
#define LEAST_GAIN 0.01

struct SwtSearch {
    const SwtStrategy *strategy;
    void *state;
    SwtHistory *history;
    GPtrArray *milestones; /* the outcomes that were progress and are still unbeaten */
    size_t told;
    size_t told_at_progress;
};

double swt_trial_cost_ms(double build_ms, double launch_ms)
{
    enum { USUAL_LAUNCHES = 4 };
    return (isfinite(build_ms) ? MAX(build_ms, 0) : 0) +
           (isfinite(launch_ms) ? USUAL_LAUNCHES * launch_ms : 0);
}

static const SwtStrategy *find_strategy(const char *name, GError **error)
{
    g_autoptr(GString) known = g_string_new(NULL);
    for (const SwtStrategy *const *strategy = strategies; *strategy; strategy++) {
        if (!name || g_ascii_strcasecmp(name, (*strategy)->name) == 0)
            return *strategy;
        g_string_append_printf(known, "%s%s", known->len ? ", " : "", (*strategy)->name);
    }
    g_set_error(error, SWT_ERROR, SWT_ERROR_INPUT, "unknown strategy '%s'; choose from %s", name, known->str);
    return NULL;
}

SwtSearch *swt_search_new(SwtSpace *space, const SwtSearchOptions *options, GError **error)
{
    g_assert(options->objective_count >= 1 && options->objective_count <= SWT_MAX_OBJECTIVES);
    const SwtStrategy *strategy = find_strategy(options->strategy, error);
    if (!strategy)
        return NULL;
    SwtSearch *search = g_new0(SwtSearch, 1);
    search->strategy = strategy;
    search->history = swt_history_new(space, options->objective_count, options->seed);
    search->history->skips_inactive = swt_search_adapts(search);
    search->milestones = g_ptr_array_new();
    search->state = strategy->start ? strategy->start(search->history, options) : NULL;
    return search;
}

void swt_search_free(SwtSearch *search)
{
    if (!search)
        return;
    if (search->strategy->stop)
        search->strategy->stop(search->state);
    g_ptr_array_unref(search->milestones);
    swt_history_free(search->history);
    g_free(search);
}

bool swt_search_ask(SwtSearch *search, SwtChoice *config)
{
    SwtHistory *history = search->history;
    size_t owner = history->entries->len;
    if (history->exhausted || (!search->strategy->propose(search->state, history, config, &owner) &&
                               !swt_history_draw_new(history, config)))
        return false;
    swt_history_add(history, config, owner);
    return true;
}

bool swt_search_claim(SwtSearch *search, const SwtChoice *config)
{
    if (swt_history_has(search->history, config))
        return false;
    swt_history_add(search->history, config, search->history->entries->len);
    return true;
}

static void note_progress(SwtSearch *search, const SwtOutcome *outcome)
{
    if (outcome->failed)
        return;
    size_t objective_count = search->history->objective_count;
    SwtOutcome handicapped = *outcome;
    handicapped.violation *= 1 + LEAST_GAIN;
    for (size_t i = 0; i < objective_count; i++)
        handicapped.objectives[i] += LEAST_GAIN * fabs(outcome->objectives[i]);
    for (guint i = 0; i < search->milestones->len; i++)
        if (swt_outcome_matches(search->milestones->pdata[i], &handicapped, objective_count))
            return;
    swt_archive_add(search->milestones, outcome, objective_count, SIZE_MAX);
    search->told_at_progress = search->told;
}

void swt_search_tell(SwtSearch *search, const SwtChoice *config, const SwtOutcome *outcome)
{
    const SwtHistoryEntry *entry = swt_history_record(search->history, config, outcome);
    search->told++;
    note_progress(search, &entry->outcome);
    if (search->strategy->learn)
        search->strategy->learn(search->state, entry);
}

bool swt_search_adapts(const SwtSearch *search)
{
    return search->strategy->learn != NULL;
}

size_t swt_search_overtaking(const SwtSearch *search)
{
    enum { MOST_IN_A_ROW = 7 };
    return swt_search_adapts(search) ? MOST_IN_A_ROW : 0;
}

bool swt_search_settled(SwtSearch *search)
{
    const SwtHistory *history = search->history;
    double doublings = 1;
    for (size_t i = 0; i < history->width; i++)
        if (history->parameters[i].role != SWT_PARAMETER_DEVICE_FLAG)
            doublings += log2(history->parameters[i].value_count);
    double patience = search->strategy->patience * doublings;
    const SwtOutcome *best = search->milestones->len ? search->milestones->pdata[0] : NULL;
    /* With nothing to show, giving up costs the user far more. */
    if (!best || best->violation > 0)
        patience *= 4;
    return patience > 0 && search->told - search->told_at_progress >= patience;
}

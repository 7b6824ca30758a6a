#include "tune/small_tiles.h"

#include "problem/space/config.h"
#include "tune/priors.h"
#include "tune/size_trial.h"

enum { MOST_PROPOSALS = 8 }; /* in a row that the run has under way, or rules out */

void swt_small_tiles_clear(SwtSmallTiles *tiles)
{
    g_clear_pointer(&tiles->search, swt_search_free);
    g_clear_pointer(&tiles->target, swt_target_free);
}

/* The two searches exchange choices, so the lists of values must be the same. */
static bool is_worth_searching(const SwtSession *session, SwtSpace *space)
{
    g_autoptr(cJSON) own = swt_space_json(session->problem->space), other = swt_space_json(space);
    return cJSON_Compare(own, other, true) && !swt_space_valid(space, session->best->config) &&
           swt_space_check(space, NULL);
}

static void start(SwtSmallTiles *tiles, const SwtSession *session)
{
    tiles->has_started = true;
    g_autoptr(GPtrArray) targets = g_ptr_array_new_with_free_func((GDestroyNotify)swt_target_free);
    for (size_t kind = 0; kind < SWT_AWKWARD_STEPS; kind++) {
        double size[SWT_MOST_AXES];
        size_t axes = swt_size_choose_awkward(session, kind, size);
        g_autoptr(SwtTarget) target = axes ? swt_size_load(session, size, axes) : NULL;
        if (target && is_worth_searching(session, target->problem->space))
            g_ptr_array_add(targets, g_steal_pointer(&target));
    }
    if (targets->len == 0)
        return;
    tiles->target = g_ptr_array_steal_index(targets, tiles->turn % targets->len);
    swt_priors_add_own(tiles->priors, session); /* so that what suits large tiles is tried on small ones */
    tiles->options.priors = (SwtPrior *)tiles->priors->data;
    tiles->options.prior_count = tiles->priors->len;
    tiles->search = swt_search_new(tiles->target->problem->space, &tiles->options, NULL);
    for (guint index = 0; index < session->entries->len; index++)
        if (((SwtEntry *)session->entries->pdata[index])->is_done)
            swt_small_tiles_learn(tiles, session->entries->pdata[index]);
}

bool swt_small_tiles_propose(SwtSmallTiles *tiles, const SwtSession *session, SwtSearch *search,
                             SwtChoice *config)
{
    if (!tiles->has_started && session->best)
        start(tiles, session);
    for (size_t count = 0; tiles->search && count < MOST_PROPOSALS && swt_search_ask(tiles->search, config);
         count++)
        if (swt_space_valid(session->problem->space, config) && swt_search_claim(search, config))
            return true;
    return false;
}

void swt_small_tiles_learn(SwtSmallTiles *tiles, const SwtEntry *entry)
{
    if (!tiles->search || !swt_space_valid(tiles->target->problem->space, entry->config))
        return;
    swt_search_claim(tiles->search, entry->config);
    swt_search_tell(tiles->search, entry->config, &entry->outcome);
}

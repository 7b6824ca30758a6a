#include "search/history.h"

/* So many repeats in a row mean that the space is nearly used up. */
enum { MAX_DRAWS = 100 };

SwtHistory *swt_history_new(SwtSpace *space, size_t objective_count, guint64 seed)
{
    const guint32 halves[] = {(guint32)seed, seed >> 32};
    SwtHistory *history = g_new(SwtHistory, 1);
    *history = (SwtHistory){
        .space = space,
        .parameters = swt_space_parameters(space),
        .width = swt_space_parameter_count(space),
        .objective_count = objective_count,
        .random = g_rand_new_with_seed_array(halves, G_N_ELEMENTS(halves)),
        .entries = g_ptr_array_new_with_free_func(g_free),
        .pending = g_ptr_array_new(),
        .by_config = swt_config_map_new(swt_space_parameter_count(space)),
    };
    return history;
}

void swt_history_free(SwtHistory *history)
{
    swt_config_map_free(history->by_config);
    g_ptr_array_unref(history->pending);
    g_ptr_array_unref(history->entries);
    g_rand_free(history->random);
    g_free(history->cursor);
    g_free(history);
}

void swt_history_add(SwtHistory *history, const SwtChoice *config, size_t owner)
{
    SwtHistoryEntry *entry = g_malloc0(sizeof(SwtHistoryEntry) + history->width * sizeof(SwtChoice));
    entry->owner = owner;
    swt_history_copy(history, entry->config, config);
    g_ptr_array_add(history->entries, entry);
    g_ptr_array_add(history->pending, entry);
    swt_config_map_add(history->by_config, entry->config, entry);
}

const SwtHistoryEntry *swt_history_record(SwtHistory *history, const SwtChoice *config,
                                          const SwtOutcome *outcome)
{
    SwtHistoryEntry *entry = swt_config_map_find(history->by_config, config);
    bool awaited = g_ptr_array_remove(history->pending, entry);
    g_assert(entry && awaited);
    entry->outcome = *outcome;
    return entry;
}

bool swt_history_is_new(const SwtHistory *history, SwtChoice *config)
{
    if (history->skips_inactive)
        swt_space_simplify(history->space, config);
    return !swt_history_has(history, config);
}

bool swt_history_first_new(SwtHistory *history, SwtChoice *config)
{
    if (!history->cursor) {
        history->cursor = g_new0(SwtChoice, history->width + 1);
        history->exhausted = !swt_space_first(history->space, history->cursor);
    }
    for (; !history->exhausted; history->exhausted = !swt_space_next(history->space, history->cursor)) {
        swt_history_copy(history, config, history->cursor);
        if (swt_history_is_new(history, config))
            return true;
    }
    return false;
}

bool swt_history_draw_new(SwtHistory *history, SwtChoice *config)
{
    for (int draw = 0; draw < MAX_DRAWS && swt_space_sample(history->space, history->random, config); draw++)
        if (swt_history_is_new(history, config))
            return true;
    return swt_history_first_new(history, config);
}

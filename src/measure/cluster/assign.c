#include "measure/cluster/assign.h"

static SwtRankedDevice *find_taken(const GArray *chosen, const SwtRankedDevice *ranked)
{
    for (guint index = 0; index < chosen->len; index++) {
        SwtRankedDevice *other = &g_array_index(chosen, SwtRankedDevice, index);
        if ((other->rank == ranked->rank || !ranked->device.is_processor) &&
            swt_ranked_devices_coincide(other, ranked))
            return other;
    }
    return NULL;
}

static const SwtRankedDevice *find_free_twin(const GArray *chosen, const GArray *all,
                                             const SwtRankedDevice *ranked)
{
    for (guint index = 0; index < all->len; index++) {
        const SwtRankedDevice *twin = &g_array_index(all, SwtRankedDevice, index);
        if (twin->rank == ranked->rank && swt_ranked_devices_are_alike(twin, ranked) &&
            !find_taken(chosen, twin))
            return twin;
    }
    return NULL;
}

static size_t count_driven(const GArray *chosen, size_t rank)
{
    size_t count = 0;
    for (guint index = 0; index < chosen->len; index++) {
        const SwtRankedDevice *ranked = &g_array_index(chosen, SwtRankedDevice, index);
        count += ranked->rank == rank && !ranked->device.is_processor;
    }
    return count;
}

void swt_ranked_devices_assign(GArray *chosen, const GArray *all, const SwtRankedDevice *ranked,
                               bool may_swap)
{
    SwtRankedDevice *taken = find_taken(chosen, ranked);
    const SwtRankedDevice *added = ranked;
    if (taken)
        added = may_swap && taken->rank != ranked->rank ? find_free_twin(chosen, all, ranked) : NULL;
    if (added)
        g_array_append_vals(chosen, added, 1);
    else if (taken && count_driven(chosen, taken->rank) > count_driven(chosen, ranked->rank) + 1)
        *taken = *ranked;
}

GPtrArray *swt_ranked_devices_group(const GArray *ranked_devices, bool joins_alike)
{
    GPtrArray *groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (guint index = 0; index < ranked_devices->len; index++) {
        const SwtRankedDevice *ranked = &g_array_index(ranked_devices, SwtRankedDevice, index);
        guint group = joins_alike ? 0 : groups->len;
        while (group < groups->len &&
               !swt_ranked_devices_are_alike(
                   &g_array_index((GArray *)groups->pdata[group], SwtRankedDevice, 0), ranked))
            group++;
        if (group == groups->len)
            g_ptr_array_add(groups, g_array_new(false, false, sizeof(SwtRankedDevice)));
        g_array_append_vals(groups->pdata[group], ranked, 1);
    }
    return groups;
}

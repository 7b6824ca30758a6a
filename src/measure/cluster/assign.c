#include "measure/cluster/assign.h"

static SwtStation *find_taken(const GArray *chosen, const SwtStation *station)
{
    for (guint index = 0; index < chosen->len; index++) {
        SwtStation *other = &g_array_index(chosen, SwtStation, index);
        if ((other->rank == station->rank || !station->device.is_processor) &&
            swt_stations_coincide(other, station))
            return other;
    }
    return NULL;
}

static const SwtStation *find_free_twin(const GArray *chosen, const GArray *all, const SwtStation *station)
{
    for (guint index = 0; index < all->len; index++) {
        const SwtStation *twin = &g_array_index(all, SwtStation, index);
        if (twin->rank == station->rank && swt_stations_are_alike(twin, station) && !find_taken(chosen, twin))
            return twin;
    }
    return NULL;
}

static size_t count_driven(const GArray *chosen, size_t rank)
{
    size_t count = 0;
    for (guint index = 0; index < chosen->len; index++) {
        const SwtStation *station = &g_array_index(chosen, SwtStation, index);
        count += station->rank == rank && !station->device.is_processor;
    }
    return count;
}

void swt_stations_assign(GArray *chosen, const GArray *all, const SwtStation *station, bool may_swap)
{
    SwtStation *taken = find_taken(chosen, station);
    const SwtStation *added = station;
    if (taken)
        added = may_swap && taken->rank != station->rank ? find_free_twin(chosen, all, station) : NULL;
    if (added)
        g_array_append_vals(chosen, added, 1);
    else if (taken && count_driven(chosen, taken->rank) > count_driven(chosen, station->rank) + 1)
        *taken = *station;
}

GPtrArray *swt_stations_group(const GArray *stations, bool joins_alike)
{
    GPtrArray *groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (guint index = 0; index < stations->len; index++) {
        const SwtStation *station = &g_array_index(stations, SwtStation, index);
        guint group = joins_alike ? 0 : groups->len;
        while (
            group < groups->len &&
            !swt_stations_are_alike(&g_array_index((GArray *)groups->pdata[group], SwtStation, 0), station))
            group++;
        if (group == groups->len)
            g_ptr_array_add(groups, g_array_new(false, false, sizeof(SwtStation)));
        g_array_append_vals(groups->pdata[group], station, 1);
    }
    return groups;
}

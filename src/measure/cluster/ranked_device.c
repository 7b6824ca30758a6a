#include "measure/cluster/ranked_device.h"

SwtRankPlace swt_place_here(void)
{
    SwtRankPlace place = {0};
    g_autofree char *boot = NULL;
    g_file_get_contents("/proc/sys/kernel/random/boot_id", &boot, NULL, NULL);
    g_strlcpy(place.machine, boot ?: g_get_host_name(), sizeof place.machine);
    g_strlcpy(place.host, g_get_host_name(), sizeof place.host);
    if (sched_getaffinity(0, sizeof place.cores, &place.cores) != 0)
        memset(&place.cores, 0xff, sizeof place.cores);
    return place;
}

bool swt_places_share_machine(const SwtRankPlace *left, const SwtRankPlace *right)
{
    return g_str_equal(left->machine, right->machine);
}

bool swt_places_share_cores(const SwtRankPlace *left, const SwtRankPlace *right)
{
    if (!swt_places_share_machine(left, right))
        return false;
    cpu_set_t both;
    CPU_AND(&both, &left->cores, &right->cores);
    return CPU_COUNT(&both) > 0;
}

void swt_ranked_devices_add(GArray *ranked_devices, size_t rank, const SwtRankPlace *place,
                            const SwtDeviceInfo *devices, size_t count)
{
    for (size_t index = 0, first = 0; index < count; index++) {
        if (!g_str_equal(devices[index].language, devices[first].language))
            first = index;
        SwtRankedDevice ranked = {rank, index - first, *place, devices[index]};
        g_array_append_val(ranked_devices, ranked);
    }
}

bool swt_ranked_devices_are_alike(const SwtRankedDevice *left, const SwtRankedDevice *right)
{
    const SwtDeviceInfo *one = &left->device, *other = &right->device;
    return g_str_equal(one->name, other->name) && g_str_equal(one->vendor, other->vendor) &&
           g_str_equal(one->platform, other->platform) && g_str_equal(one->driver, other->driver) &&
           g_str_equal(one->environment, other->environment) && one->compute_units == other->compute_units &&
           one->is_processor == other->is_processor && one->max_group_size == other->max_group_size &&
           one->local_memory_bytes == other->local_memory_bytes;
}

bool swt_ranked_devices_coincide(const SwtRankedDevice *left, const SwtRankedDevice *right)
{
    static const uint8_t unknown[sizeof left->device.serial];
    const SwtDeviceInfo *one = &left->device, *other = &right->device;
    if (left->rank == right->rank)
        return left->index == right->index && g_str_equal(one->language, other->language);
    return swt_places_share_machine(&left->place, &right->place) && g_str_equal(one->name, other->name) &&
           memcmp(one->serial, other->serial, sizeof unknown) == 0 &&
           (memcmp(one->serial, unknown, sizeof unknown) != 0 || one->device_index == other->device_index);
}

char *swt_ranked_device_name(const SwtRankedDevice *ranked, bool has_ranks)
{
    if (!has_ranks)
        return g_strdup_printf("device %zu", ranked->index);
    return g_strdup_printf("rank %zu on %s, device %zu", ranked->rank, ranked->place.host, ranked->index);
}

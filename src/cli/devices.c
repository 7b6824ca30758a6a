#include "base/text_table.h"
#include "cli/command.h"
#include "measure/cluster/cluster.h"
#include "tune/device_choice.h"

static void add_json(cJSON *list, const SwtRankedDevice *ranked, bool has_ranks)
{
    const SwtDeviceInfo *device = &ranked->device;
    cJSON *item = swt_json_append_object(list);
    if (has_ranks) {
        swt_json_add_number(item, "rank", (double)ranked->rank);
        swt_json_add_text(item, "host", ranked->place.host);
    }
    swt_json_add_number(item, "index", (double)ranked->index);
    swt_json_add_text(item, "name", device->name);
    swt_json_add_text(item, "platform", device->platform);
    swt_json_add_text(item, "driver", device->driver);
    swt_json_add_text(item, "language", device->language);
    cJSON_AddBoolToObject(item, "is_processor", device->is_processor);
    swt_json_add_number(item, "compute_units", device->compute_units);
    swt_json_add_number(item, "max_group_size", (double)device->max_group_size);
    swt_json_add_number(item, "local_memory_bytes", (double)device->local_memory_bytes);
    swt_json_add_number(item, "global_memory_bytes", (double)device->global_memory_bytes);
}

static void add_row(SwtTextTable *table, const SwtRankedDevice *ranked, bool has_ranks)
{
    const SwtDeviceInfo *device = &ranked->device;
    if (has_ranks)
        swt_text_table_cell(table, "%zu on %s", ranked->rank, ranked->place.host);
    swt_text_table_cell(table, "%zu", ranked->index);
    swt_text_table_cell(table, "%s", device->language);
    swt_text_table_cell(table, "%s", device->name);
    swt_text_table_cell(table, "%u", device->compute_units);
    swt_text_table_cell(table, "%zu", (size_t)device->max_group_size);
    swt_text_table_cell(table, "%zu KiB", (size_t)device->local_memory_bytes >> 10);
    swt_text_table_cell(table, "%.1f GiB", (double)device->global_memory_bytes / (1 << 30));
    swt_text_table_cell(table, "%s %s", device->platform, device->driver);
    swt_text_table_end_row(table);
}

static bool run(SwtInvocation *invocation, GError **error)
{
    bool has_ranks = invocation->cluster;
    g_autoptr(SwtCluster) local = has_ranks ? NULL : swt_cluster_new(NULL, swt_command_notes);
    const GArray *ranked_devices = swt_command_parse(invocation, NULL, error)
                                       ? swt_cluster_survey(local ?: invocation->cluster, error)
                                       : NULL;
    cJSON *list = cJSON_AddArrayToObject(invocation->json, "devices");
    if (!ranked_devices || !swt_devices_exist(ranked_devices, NULL, error))
        return false;
    g_autoptr(SwtTextTable) table = swt_text_table_new();
    if (has_ranks)
        swt_text_table_cell(table, "rank");
    swt_text_table_row(table, "index", "language", "name", "units", "group", "local", "global", "driver",
                       NULL);
    for (guint index = 0; index < ranked_devices->len; index++) {
        const SwtRankedDevice *ranked = &g_array_index(ranked_devices, SwtRankedDevice, index);
        add_json(list, ranked, has_ranks);
        add_row(table, ranked, has_ranks);
        if (ranked->index == 0 && *ranked->device.failed_drivers)
            swt_command_note("not every driver starts on %s: %s", ranked->place.host,
                             ranked->device.failed_drivers);
    }
    if (!invocation->wants_json)
        swt_text_table_print(table, stdout);
    return true;
}

const SwtCommand swt_devices_command = {
    .name = "devices",
    .summary = "List the devices; each language numbers its own",
    .example = "swarmtune devices",
    .run = run,
};

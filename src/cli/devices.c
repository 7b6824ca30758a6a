#include "base/text_table.h"
#include "cli/command.h"
#include "cli/device_choice.h"
#include "measure/cluster/cluster.h"

static void add_json(cJSON *list, const SwtStation *station, bool has_ranks)
{
    const SwtDeviceInfo *device = &station->device;
    cJSON *item = swt_json_append_object(list);
    if (has_ranks) {
        swt_json_add_number(item, "rank", (double)station->rank);
        swt_json_add_text(item, "host", station->place.host);
    }
    swt_json_add_number(item, "index", (double)station->index);
    swt_json_add_text(item, "name", device->name);
    swt_json_add_text(item, "platform", device->platform);
    swt_json_add_text(item, "driver", device->driver);
    cJSON_AddBoolToObject(item, "is_processor", device->is_processor);
    swt_json_add_number(item, "compute_units", device->compute_units);
    swt_json_add_number(item, "max_group_size", (double)device->max_group_size);
    swt_json_add_number(item, "local_memory_bytes", (double)device->local_memory_bytes);
    swt_json_add_number(item, "global_memory_bytes", (double)device->global_memory_bytes);
}

static void add_row(SwtTextTable *table, const SwtStation *station, bool has_ranks)
{
    const SwtDeviceInfo *device = &station->device;
    if (has_ranks)
        swt_text_table_cell(table, "%zu on %s", station->rank, station->place.host);
    swt_text_table_cell(table, "%zu", station->index);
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
    g_autoptr(SwtCluster) local = has_ranks ? NULL : swt_cluster_new(NULL, swt_command_note);
    const GArray *stations = swt_command_parse(invocation, NULL, error)
                                 ? swt_cluster_survey(local ?: invocation->cluster, error)
                                 : NULL;
    cJSON *list = cJSON_AddArrayToObject(invocation->json, "devices");
    if (!stations || !swt_devices_exist(stations, error))
        return false;
    g_autoptr(SwtTextTable) table = swt_text_table_new();
    if (has_ranks)
        swt_text_table_cell(table, "rank");
    swt_text_table_row(table, "index", "name", "units", "group", "local", "global", "driver", NULL);
    for (guint index = 0; index < stations->len; index++) {
        const SwtStation *station = &g_array_index(stations, SwtStation, index);
        add_json(list, station, has_ranks);
        add_row(table, station, has_ranks);
        if (station->index == 0 && *station->device.failed_drivers)
            swt_command_note("not every driver starts on %s: %s", station->place.host,
                             station->device.failed_drivers);
    }
    if (!invocation->wants_json)
        swt_text_table_print(table, stdout);
    return true;
}

const SwtCommand swt_devices_command = {
    .name = "devices",
    .summary = "List the OpenCL devices",
    .example = "swarmtune devices",
    .run = run,
};

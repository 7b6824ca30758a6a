#include "cli/command.h"
#include "cli/device_choice.h"
#include "eval/pool.h"
#include "io/text_table.h"

static void add_json(cJSON *list, guint index, const SwtDeviceInfo *device)
{
    cJSON *item = swt_json_append_object(list);
    swt_json_add_number(item, "index", index);
    swt_json_add_text(item, "name", device->name);
    swt_json_add_text(item, "platform", device->platform);
    swt_json_add_text(item, "driver", device->driver);
    cJSON_AddBoolToObject(item, "is_processor", device->is_processor);
    swt_json_add_number(item, "compute_units", device->compute_units);
    swt_json_add_number(item, "max_group_size", (double)device->max_group_size);
    swt_json_add_number(item, "local_memory_bytes", (double)device->local_memory_bytes);
    swt_json_add_number(item, "global_memory_bytes", (double)device->global_memory_bytes);
}

static void add_row(SwtTextTable *table, guint index, const SwtDeviceInfo *device)
{
    swt_text_table_cell(table, "%u", index);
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
    g_autoptr(SwtPool) pool = swt_command_parse(invocation, NULL, error) ? swt_pool_new(error) : NULL;
    cJSON *list = cJSON_AddArrayToObject(invocation->json, "devices");
    if (!pool || !swt_devices_exist(swt_pool_devices(pool), error))
        return false;
    g_autoptr(SwtTextTable) table = swt_text_table_new();
    static const char *const headings[] = {"index", "name", "units", "group", "local", "global", "driver"};
    for (size_t column = 0; column < G_N_ELEMENTS(headings); column++)
        swt_text_table_cell(table, "%s", headings[column]);
    swt_text_table_end_row(table);
    const GArray *devices = swt_pool_devices(pool);
    for (guint index = 0; index < devices->len; index++) {
        add_json(list, index, &g_array_index(devices, SwtDeviceInfo, index));
        add_row(table, index, &g_array_index(devices, SwtDeviceInfo, index));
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

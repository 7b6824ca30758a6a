#include "capture/explain.h"

static const char *const RESTRAINTS[SWT_RESTRAINT_COUNT] = {
    [SWT_RESTRAINT_OTHER_PROGRAM] =
        "its source, headers, options or driver variables are not those tuned, or it came from a binary",
    [SWT_RESTRAINT_OTHER_DEVICE] = "it was tuned for another device or driver",
    [SWT_RESTRAINT_DROPPED] = "'swarmtune prove' dropped its settings",
    [SWT_RESTRAINT_ARGUMENTS] = "it uses shared virtual memory, or arguments that the layer cannot see",
    [SWT_RESTRAINT_ALIASED] = "its arguments overlap in memory",
    [SWT_RESTRAINT_UNPROVEN] =
        "it is not proven free of races for these sizes, arguments and driver variables",
    [SWT_RESTRAINT_NO_SETTING] = "no faster setting holds for these sizes",
    [SWT_RESTRAINT_BUILD_COST] = "a build with its flags would not have paid for itself, or failed",
    [SWT_RESTRAINT_REFUSED] = "the driver refused the setting",
};

/* As in "64x4"; NULL where the driver chooses. */
static void add_sizes(cJSON *row, const char *key, const size_t sizes[3], unsigned dimensions)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (unsigned axis = 0; axis < dimensions; axis++)
        g_string_append_printf(text, "%s%zu", axis ? "x" : "", sizes[axis]);
    swt_json_add_text(row, key, sizes[0] ? text->str : "driver");
}

static cJSON *add_row(cJSON *list, const SwtOrderedKernel *kernel, uint64_t launches)
{
    cJSON *row = swt_json_append_object(list);
    swt_json_add_text(row, "kernel", kernel->name);
    swt_json_add_number(row, "launches", (double)launches);
    return row;
}

static void explain_launch(SwtOrders *orders, const SwtOrderedKernel *kernel, const SwtOrderedLaunch *launch,
                           cJSON *changed)
{
    const SwtNDRange *range = &launch->range;
    for (unsigned index = 0; index < launch->setting_count; index++) {
        const SwtOrderedSetting *setting = swt_ordered_settings(orders) + launch->first_setting + index;
        for (int is_new = 0; is_new < 2; is_new++) {
            uint64_t launches = is_new ? setting->new_launches : setting->known_launches;
            if (launches == 0)
                continue;
            cJSON *row = add_row(changed, kernel, launches);
            swt_json_add_text(row, "source", is_new ? "predicted" : "measured");
            add_sizes(row, "tuned_size", range->global, range->dimensions);
            add_sizes(row, "own_group", range->local, range->dimensions);
            add_sizes(row, "group", setting->local, range->dimensions);
            cJSON_AddBoolToObject(row, "trims_padding", setting->trims != 0);
            swt_json_add_text(row, "flags", setting->flags);
            swt_json_add_number(row, "speedup", setting->speedup);
        }
    }
}

void swt_orders_explain(SwtOrders *orders, cJSON *json)
{
    cJSON *changed = cJSON_AddArrayToObject(json, "changed"),
          *unchanged = cJSON_AddArrayToObject(json, "unchanged");
    for (const SwtOrderedKernel *kernel = orders->kernels; kernel < orders->kernels + orders->kernel_count;
         kernel++) {
        for (unsigned index = 0; index < kernel->launch_count; index++)
            explain_launch(orders, kernel, swt_ordered_launches(orders) + kernel->first_launch + index,
                           changed);
        for (SwtRestraint restraint = 0; restraint < SWT_RESTRAINT_COUNT; restraint++)
            if (kernel->restraints[restraint] > 0)
                swt_json_add_text(add_row(unchanged, kernel, kernel->restraints[restraint]), "reason",
                                  RESTRAINTS[restraint]);
    }
}

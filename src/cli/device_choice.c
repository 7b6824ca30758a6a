#include "cli/device_choice.h"

static bool name_contains(const SwtDeviceInfo *device, const char *part)
{
    g_autofree char *name = g_ascii_strdown(device->name, -1), *wanted = g_ascii_strdown(part, -1);
    return strstr(name, wanted);
}

/* A part of a name means the first device that has it. */
static bool choose_named(const GArray *devices, const char *word, GArray *chosen, GError **error)
{
    guint64 number = 0;
    bool is_all = g_ascii_strcasecmp(word, "all") == 0;
    bool is_index = g_ascii_string_to_unsigned(word, 10, 0, 99, &number, NULL);
    guint before = chosen->len;
    for (guint index = 0; index < devices->len && (is_all || chosen->len == before); index++) {
        const SwtDeviceInfo *device = &g_array_index(devices, SwtDeviceInfo, index);
        if (is_all || (is_index ? index == number : name_contains(device, word)))
            g_array_append_vals(chosen, device, 1);
    }
    return chosen->len > before ||
           swt_fail(error, SWT_ERROR_INPUT, "--device: there is no device '%s'; see 'swarmtune devices'",
                    word);
}

static bool choose_for_problem(const GArray *devices, const SwtProblem *problem, GArray *chosen,
                               GError **error)
{
    const SwtDeviceInfo *found = NULL;
    bool has_indices = problem->platform_index >= 0 || problem->device_index >= 0;
    for (guint index = 0; index < devices->len; index++) {
        const SwtDeviceInfo *device = &g_array_index(devices, SwtDeviceInfo, index);
        bool fits = has_indices ? (int)device->platform_index == MAX(problem->platform_index, 0) &&
                                      (int)device->device_index == MAX(problem->device_index, 0)
                                : !problem->device_name || name_contains(device, problem->device_name);
        if (fits && (!found || (found->is_processor && !device->is_processor)))
            found = device;
    }
    if (!found)
        return swt_fail(
            error, SWT_ERROR_INPUT,
            "%s: KernelSpecification.Device: there is no such device here; choose one with --device",
            problem->path);
    g_array_append_vals(chosen, found, 1);
    return true;
}

GArray *swt_devices_choose(const GArray *devices, const char *const *words, const SwtProblem *problem,
                           GError **error)
{
    static const SwtProblem no_wishes = {.platform_index = -1, .device_index = -1};
    g_autoptr(GArray) chosen = g_array_new(false, false, sizeof(SwtDeviceInfo));
    bool found = swt_devices_exist(devices, error) &&
                 ((words && *words) || choose_for_problem(devices, problem ?: &no_wishes, chosen, error));
    for (; found && words && *words; words++)
        found = choose_named(devices, *words, chosen, error);
    return found ? g_steal_pointer(&chosen) : NULL;
}

bool swt_devices_exist(const GArray *devices, GError **error)
{
    return devices->len > 0 ||
           swt_fail(error, SWT_ERROR_MACHINE,
                    "there is no OpenCL device; install your GPU's OpenCL driver, or PoCL for the processor "
                    "(Debian and Ubuntu: pocl-opencl-icd)");
}

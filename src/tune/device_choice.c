#include "tune/device_choice.h"

#include "measure/cluster/assign.h"

static bool name_contains(const SwtDeviceInfo *device, const char *part)
{
    g_autofree char *name = g_ascii_strdown(device->name, -1), *wanted = g_ascii_strdown(part, -1);
    return strstr(name, wanted);
}

static bool read_index(const char *word, guint64 *number)
{
    return g_ascii_string_to_unsigned(word, 10, 0, 99, number, NULL);
}

/* The end of a message about a device that is not there. */
static char *mention_failed_drivers(const GArray *devices)
{
    const char *failures = g_array_index(devices, SwtDeviceInfo, 0).failed_drivers;
    return g_strconcat(*failures ? ". Not every driver starts: " : "", failures, NULL);
}

/* A part of a name means the first device that has it. */
static bool choose_named(const GArray *devices, const char *word, GArray *chosen, GError **error)
{
    guint64 number = 0;
    bool is_all = g_ascii_strcasecmp(word, "all") == 0;
    bool is_index = read_index(word, &number);
    guint before = chosen->len;
    for (guint index = 0; index < devices->len && (is_all || chosen->len == before); index++) {
        const SwtDeviceInfo *device = &g_array_index(devices, SwtDeviceInfo, index);
        if (is_all || (is_index ? index == number : name_contains(device, word)))
            g_array_append_vals(chosen, device, 1);
    }
    g_autofree char *failures = mention_failed_drivers(devices);
    return chosen->len > before ||
           swt_fail(error, SWT_ERROR_INPUT, "--device: there is no device '%s'; see 'swarmtune devices'%s",
                    word, failures);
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
    g_autofree char *failures = mention_failed_drivers(devices);
    if (!found)
        return swt_fail(
            error, SWT_ERROR_INPUT,
            "%s: KernelSpecification.Device: there is no such device here; choose one with --device%s",
            problem->path, failures);
    g_array_append_vals(chosen, found, 1);
    return true;
}

GArray *swt_devices_choose(const GArray *all, const char *const *words, const SwtProblem *problem,
                           GError **error)
{
    static const SwtProblem no_wishes = {.language = "OpenCL", .platform_index = -1, .device_index = -1};
    problem = problem ?: &no_wishes;
    g_autoptr(GArray) devices = g_array_new(false, false, sizeof(SwtDeviceInfo));
    for (guint index = 0; index < all->len; index++)
        if (g_str_equal(g_array_index(all, SwtDeviceInfo, index).language, problem->language))
            g_array_append_val(devices, g_array_index(all, SwtDeviceInfo, index));
    g_autoptr(GArray) chosen = g_array_new(false, false, sizeof(SwtDeviceInfo));
    bool found = swt_devices_exist(devices, problem, error) &&
                 ((words && *words) || choose_for_problem(devices, problem, chosen, error));
    for (; found && words && *words; words++)
        found = choose_named(devices, *words, chosen, error);
    return found ? g_steal_pointer(&chosen) : NULL;
}

/* Adds what one word, or none, means on the rank whose devices are the `count` from `first` on. */
static bool choose_on_rank(const GArray *ranked_devices, const SwtRankedDevice *first, guint count,
                           const char *word, const SwtProblem *problem, GArray *chosen, GError **error)
{
    g_autoptr(GArray) devices = g_array_new(false, false, sizeof(SwtDeviceInfo));
    for (guint index = 0; index < count; index++)
        g_array_append_vals(devices, &first[index].device, 1);
    g_autoptr(GArray) meant = swt_devices_choose(devices, (const char *const[]){word, NULL}, problem, error);
    bool by_index =
        word ? read_index(word, NULL) : problem->platform_index >= 0 || problem->device_index >= 0;
    bool may_swap = !by_index && !(word && g_ascii_strcasecmp(word, "all") == 0);
    for (guint position = 0; meant && position < meant->len; position++) {
        const SwtDeviceInfo *device = &g_array_index(meant, SwtDeviceInfo, position);
        for (const SwtRankedDevice *ranked = first; ranked < first + count; ranked++)
            if (g_str_equal(ranked->device.language, device->language) &&
                ranked->device.platform_index == device->platform_index &&
                ranked->device.device_index == device->device_index)
                swt_ranked_devices_assign(chosen, ranked_devices, ranked, may_swap);
    }
    return meant;
}

static bool choose_on_all_ranks(const GArray *ranked_devices, const char *word, const SwtProblem *problem,
                                GArray *chosen, GError **error)
{
    const SwtRankedDevice *all = (const SwtRankedDevice *)ranked_devices->data;
    g_autoptr(GError) cause = NULL;
    bool found = false;
    for (guint start = 0, end = 0; start < ranked_devices->len; start = end) {
        while (end < ranked_devices->len && all[end].rank == all[start].rank)
            end++;
        found |= choose_on_rank(ranked_devices, all + start, end - start, word, problem, chosen,
                                cause ? NULL : &cause);
    }
    if (!found)
        g_propagate_error(error, g_steal_pointer(&cause));
    return found;
}

static void prefer_accelerators(GArray *chosen)
{
    bool has_accelerator = false;
    for (guint index = 0; index < chosen->len; index++)
        has_accelerator |= !g_array_index(chosen, SwtRankedDevice, index).device.is_processor;
    for (guint index = chosen->len; has_accelerator && index-- > 0;)
        if (g_array_index(chosen, SwtRankedDevice, index).device.is_processor)
            g_array_remove_index(chosen, index);
}

GArray *swt_ranked_devices_choose(const GArray *ranked_devices, const char *const *words,
                                  const SwtProblem *problem, GError **error)
{
    g_autoptr(GArray) chosen = g_array_new(false, false, sizeof(SwtRankedDevice));
    bool found = swt_devices_exist(ranked_devices, problem, error);
    if (found && !(words && *words)) {
        found = choose_on_all_ranks(ranked_devices, NULL, problem, chosen, error);
        prefer_accelerators(chosen);
    }
    for (; found && words && *words; words++)
        found = choose_on_all_ranks(ranked_devices, *words, problem, chosen, error);
    return found ? g_steal_pointer(&chosen) : NULL;
}

bool swt_devices_exist(const GArray *devices, const SwtProblem *problem, GError **error)
{
    if (devices->len == 0 && problem && swt_problem_is_cuda(problem))
        return swt_fail(error, SWT_ERROR_MACHINE, "%s needs a CUDA device and driver, and there is none here",
                        problem->path);
    return devices->len > 0 ||
           swt_fail(error, SWT_ERROR_MACHINE,
                    "there is no OpenCL device; install your GPU's OpenCL driver, or PoCL for the processor "
                    "(Debian and Ubuntu: pocl-opencl-icd)");
}

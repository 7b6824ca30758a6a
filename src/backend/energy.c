#include "backend/energy.h"

#include <gmodule.h>

typedef struct {
    char *folder;
    guint64 last_microjoules;
} Package;

struct SwtEnergyMeter {
    int (*read_millijoules)(void *card, unsigned long long *millijoules);
    void *card;
    GArray *packages;
    double package_joules;
};

static bool open_nvml(SwtEnergyMeter *meter, const SwtDevice *device, GError **error)
{
    int (*initialise)(void) = NULL;
    int (*find_card)(const char *address, void **card) = NULL;
    GModule *library = g_module_open("libnvidia-ml.so.1", G_MODULE_BIND_LOCAL);
    if (!library || !g_module_symbol(library, "nvmlInit_v2", (gpointer *)&initialise) ||
        !g_module_symbol(library, "nvmlDeviceGetHandleByPciBusId_v2", (gpointer *)&find_card) ||
        !g_module_symbol(library, "nvmlDeviceGetTotalEnergyConsumption",
                         (gpointer *)&meter->read_millijoules))
        return swt_fail(error, SWT_ERROR_INPUT, "energy needs NVML: %s", g_module_error());

    if (initialise() != 0 || find_card(device->info.pci_address, &meter->card) != 0)
        return swt_fail(error, SWT_ERROR_INPUT, "energy needs NVML, which finds no GPU at %s",
                        device->info.pci_address);
    return true;
}

static char *read_attribute(const char *folder, const char *name, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    char *text = NULL;
    return g_file_get_contents(path, &text, NULL, error) ? text : NULL;
}

static bool read_count(const char *folder, const char *name, guint64 *count, GError **error)
{
    g_autofree char *text = read_attribute(folder, name, error);
    if (text)
        *count = g_ascii_strtoull(text, NULL, 10);
    return text;
}

static bool open_rapl(SwtEnergyMeter *meter, GError **error)
{
    const char *root = g_getenv("SWARMTUNE_POWERCAP") ?: "/sys/class/powercap";
    meter->packages = g_array_new(false, false, sizeof(Package));
    for (unsigned zone = 0;; zone++) {
        g_autofree char *folder = g_strdup_printf("%s/intel-rapl:%u", root, zone);
        g_autofree char *name = read_attribute(folder, "name", NULL);
        if (!name)
            break;
        Package package = {0};
        if (!g_str_has_prefix(name, "package")) /* other zones overlap the packages */
            continue;
        if (!read_count(folder, "energy_uj", &package.last_microjoules, error)) {
            g_prefix_error(error, "energy needs RAPL's counters: ");
            return false;
        }
        package.folder = g_steal_pointer(&folder);
        g_array_append_val(meter->packages, package);
    }
    if (meter->packages->len == 0)
        return swt_fail(error, SWT_ERROR_INPUT, "energy needs RAPL's counters, and %s has none", root);
    return true;
}

SwtEnergyMeter *swt_energy_meter_new(const SwtDevice *device, GError **error)
{
    if (!device->info.has_nvidia_options && !device->info.is_processor) {
        g_set_error(error, SWT_ERROR, SWT_ERROR_INPUT, "energy needs NVML or RAPL, and %s has neither",
                    device->info.name);
        return NULL;
    }
    g_autofree SwtEnergyMeter *meter = g_new0(SwtEnergyMeter, 1);
    bool opened = device->info.is_processor ? open_rapl(meter, error) : open_nvml(meter, device, error);
    return opened ? g_steal_pointer(&meter) : NULL;
}

bool swt_energy_meter_read(SwtEnergyMeter *meter, double *joules, GError **error)
{
    if (meter->card) {
        unsigned long long millijoules = 0;
        int status = meter->read_millijoules(meter->card, &millijoules);
        *joules = 1e-3 * (double)millijoules;
        return status == 0 ||
               swt_fail(error, SWT_ERROR_MACHINE, "NVML gives no energy count (error %d)", status);
    }
    for (guint index = 0; index < meter->packages->len; index++) {
        Package *package = &g_array_index(meter->packages, Package, index);
        guint64 count = 0, wrapped = 0;
        if (!read_count(package->folder, "energy_uj", &count, error))
            return false;
        if (count < package->last_microjoules &&
            !read_count(package->folder, "max_energy_range_uj", &wrapped, error))
            return false;
        meter->package_joules += 1e-6 * (double)(count + wrapped - package->last_microjoules);
        package->last_microjoules = count;
    }
    *joules = meter->package_joules;
    return true;
}

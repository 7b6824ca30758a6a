#include "backend/backend.h"

extern const SwtBackend swt_opencl_backend;
static const SwtBackend *const backends[] = {&swt_opencl_backend, NULL};

G_DEFINE_QUARK(swarmtune_device, swt_device_error)

GArray *swt_device_survey(GError **error)
{
    g_autoptr(GArray) devices = g_array_new(false, false, sizeof(SwtDeviceInfo));
    g_autoptr(GError) cause = NULL;
    for (const SwtBackend *const *backend = backends; *backend; backend++)
        (*backend)->list(devices, cause ? NULL : &cause);
    if (devices->len > 0 || !cause)
        return g_steal_pointer(&devices);
    g_propagate_error(error, g_steal_pointer(&cause));
    return NULL;
}

bool swt_device_open(SwtDevice *device, const SwtDeviceInfo *info, GError **error)
{
    for (const SwtBackend *const *backend = backends; *backend; backend++) {
        if (g_str_equal((*backend)->language, info->language)) {
            *device = (SwtDevice){.info = *info, .backend = *backend};
            return device->backend->open(device, error);
        }
    }
    return swt_fail(error, SWT_ERROR_MACHINE, "%s: there is no back end for '%s'", info->name,
                    info->language);
}

SwtDeviceMemory *swt_device_allocate(const SwtDevice *device, size_t bytes, GError **error)
{
    SwtDeviceMemory memory = {device, device->backend->allocate(device, bytes, error), bytes};
    return memory.handle ? g_rc_box_dup(sizeof memory, &memory) : NULL;
}

static void release_memory(gpointer data)
{
    const SwtDeviceMemory *memory = data;
    memory->device->backend->release_memory(memory->handle);
}

void swt_device_memory_unref(SwtDeviceMemory *memory)
{
    g_rc_box_release_full(memory, release_memory);
}

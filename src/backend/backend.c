#include "backend/backend.h"

extern const SwtBackend swt_opencl_backend, swt_cuda_backend;
static const SwtBackend *const backends[] = {&swt_opencl_backend, &swt_cuda_backend, NULL};

G_DEFINE_QUARK(swarmtune_device, swt_device_error)

bool swt_argument_type_matters(const SwtArgument *argument)
{
    if (argument->bytes && argument->is_callers_array && argument->type.scalar->bytes > 1)
        return !argument->is_custom;
    return argument->bytes && !argument->is_custom && argument->role != SWT_ARGUMENT_SCRATCH &&
           (!argument->is_from_file ||
            (argument->type.scalar->kind == SWT_NUMBER_REAL && swt_argument_is_result(argument)));
}

GArray *swt_device_survey_of(const char *language, GError **error)
{
    g_autoptr(GArray) devices = g_array_new(false, false, sizeof(SwtDeviceInfo));
    g_autoptr(GError) cause = NULL;
    for (const SwtBackend *const *backend = backends; *backend; backend++)
        if (!language || g_str_equal(language, (*backend)->language))
            (*backend)->list(devices, cause ? NULL : &cause);
    if (cause && devices->len == 0) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return NULL;
    }
    SwtDeviceInfo *first = (SwtDeviceInfo *)devices->data;
    if (cause && !*first->failed_drivers)
        g_strlcpy(first->failed_drivers, cause->message, sizeof first->failed_drivers);
    return g_steal_pointer(&devices);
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

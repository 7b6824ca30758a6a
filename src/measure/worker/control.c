#include "measure/worker/control.h"

static void *build(const SwtDevice *device, SwtPrograms *programs, guint32 value, GError **error)
{
    g_autofree char *source =
        g_strdup_printf("#define VALUE %uu\n%s", value, device->backend->control_source);
    return swt_programs_obtain(programs, (SwtProgramText){source, "", NULL}, NULL, error);
}

bool swt_control_build(const SwtDevice *device, SwtPrograms *programs, GError **error)
{
    g_autoptr(GError) cause = NULL;
    return build(device, programs, g_random_int(), &cause) ||
           swt_fail(error, SWT_ERROR_MACHINE, "the driver no longer builds even the simplest kernel: %s",
                    cause->message);
}

bool swt_control_launch(const SwtDevice *device, SwtPrograms *programs, GError **error)
{
    g_autoptr(GError) cause = NULL;
    void *program = build(device, programs, 1, &cause);
    void *kernel = program ? device->backend->create_kernel(device, program, "control", &cause) : NULL;
    g_autoptr(SwtDeviceMemory) out = kernel ? swt_device_allocate(device, sizeof(guint32), &cause) : NULL;
    static const SwtLaunch one = {.dimensions = 1, .global = {1}, .local = {1}};
    bool done =
        out &&
        device->backend->launch(device, kernel, &one,
                                (SwtLaunchValue[]){{sizeof out->handle, &out->handle}, {0}}, NULL, &cause) &&
        swt_device_finish(device, &cause);
    if (kernel)
        device->backend->release_kernel(kernel);
    return done || swt_fail(error, SWT_ERROR_MACHINE,
                            "the driver no longer runs even the simplest kernel: %s", cause->message);
}

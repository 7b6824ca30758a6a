#include "measure/worker/control.h"

static cl_program build(SwtPrograms *programs, guint32 value, GError **error)
{
    g_autofree char *source =
        g_strdup_printf("__kernel void control(__global uint *out) { *out = %uu; }", value);
    g_autofree char *log = NULL;
    return swt_programs_obtain(programs, source, "", &log, error);
}

bool swt_control_build(SwtPrograms *programs, GError **error)
{
    g_autoptr(GError) cause = NULL;
    return build(programs, g_random_int(), &cause) ||
           swt_fail(error, SWT_ERROR_MACHINE, "the driver no longer builds even the simplest kernel: %s",
                    cause->message);
}

static bool launch(const SwtDevice *device, cl_program program, cl_mem buffer, GError **error)
{
    cl_int status = CL_SUCCESS;
    cl_kernel kernel = clCreateKernel(program, "control", &status);
    if (!swt_opencl_succeeded(status, "clCreateKernel", error))
        return false;
    const size_t one = 1;
    bool done = SWT_OPENCL(error, clSetKernelArg, kernel, 0, sizeof(cl_mem), &buffer) &&
                SWT_OPENCL(error, clEnqueueNDRangeKernel, device->queue, kernel, 1, NULL, &one, &one, 0, NULL,
                           NULL) &&
                SWT_OPENCL(error, clFinish, device->queue);
    clReleaseKernel(kernel);
    return done;
}

bool swt_control_launch(const SwtDevice *device, SwtPrograms *programs, GError **error)
{
    g_autoptr(GError) cause = NULL;
    cl_program program = build(programs, 1, &cause);
    cl_mem buffer = program ? swt_device_buffer(device, sizeof(cl_uint), &cause) : NULL;
    bool done = buffer && launch(device, program, buffer, &cause);
    g_clear_pointer(&buffer, clReleaseMemObject);
    return done || swt_fail(error, SWT_ERROR_MACHINE,
                            "the driver no longer runs even the simplest kernel: %s", cause->message);
}

/* The table, and its operations on programs, memory and kernels. */
#include "backend/opencl/opencl.h"

#include "base/clock.h"

static char *build_log(const SwtDevice *device, cl_program program)
{
    size_t size = 0;
    clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    g_autofree char *raw = g_malloc0(size + 1);
    clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, size, raw, NULL);
    return g_utf8_make_valid(g_strstrip(raw), -1);
}

static void *build(const SwtDevice *device, SwtProgramText text, char **log, GError **error)
{
    cl_int status = CL_SUCCESS;
    cl_program program = clCreateProgramWithSource(device->context, 1, &text.source, NULL, &status);
    if (!swt_opencl_succeeded(status, "clCreateProgramWithSource", error)) {
        *log = g_strdup("");
        return NULL;
    }
    status = clBuildProgram(program, 1, &(cl_device_id){device->id}, text.options, NULL, NULL);
    *log = build_log(device, program);
    if (status == CL_SUCCESS)
        return program;
    clReleaseProgram(program);
    if (strstr(*log, "uses too much shared data")) /* NVIDIA checks local memory when it builds */
        g_set_error_literal(error, SWT_DEVICE_ERROR, SWT_DEVICE_ERROR_LIMIT, *log);
    else
        swt_opencl_succeeded(status, "clBuildProgram", error);
    return NULL;
}

static GBytes *save_program(void *program)
{
    size_t size = 0;
    if (clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL) != CL_SUCCESS || !size)
        return NULL;
    g_autofree char *binary = g_malloc(size);
    cl_int status = clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL);
    return status == CL_SUCCESS ? g_bytes_new_take(g_steal_pointer(&binary), size) : NULL;
}

static void *load_program(const SwtDevice *device, GBytes *saved, SwtProgramText text)
{
    size_t size = 0;
    const unsigned char *binary = g_bytes_get_data(saved, &size);
    cl_device_id id = device->id;
    cl_program program = clCreateProgramWithBinary(device->context, 1, &id, &size, &binary, NULL, NULL);
    if (program && clBuildProgram(program, 1, &id, text.options, NULL, NULL) != CL_SUCCESS)
        g_clear_pointer(&program, clReleaseProgram);
    return program;
}

static void release_program(void *program)
{
    clReleaseProgram(program);
}

static void *allocate(const SwtDevice *device, size_t bytes, GError **error)
{
    cl_int status = CL_SUCCESS;
    cl_mem buffer = clCreateBuffer(device->context, CL_MEM_READ_WRITE, bytes, NULL, &status);
    return swt_opencl_succeeded(status, "clCreateBuffer", error) ? buffer : NULL;
}

static void release_memory(void *memory)
{
    clReleaseMemObject(memory);
}

static bool read_memory(const SwtDevice *device, void *memory, size_t offset, size_t bytes, void *target,
                        GError **error)
{
    return SWT_OPENCL(error, clEnqueueReadBuffer, device->queue, memory, CL_TRUE, offset, bytes, target, 0,
                      NULL, NULL);
}

static bool write_memory(const SwtDevice *device, void *memory, size_t offset, size_t bytes,
                         const void *source, GError **error)
{
    return SWT_OPENCL(error, clEnqueueWriteBuffer, device->queue, memory, CL_TRUE, offset, bytes, source, 0,
                      NULL, NULL);
}

static bool fill(const SwtDevice *device, void *memory, size_t offset, size_t bytes, const void *pattern,
                 size_t pattern_bytes, GError **error)
{
    /* Drivers fill faster with a wider pattern, whose size must divide the range's start and length. */
    cl_uint wide = *(const cl_uchar *)pattern * 0x01010101U;
    bool widens = pattern_bytes == 1 && (offset | bytes) % sizeof wide == 0;
    return SWT_OPENCL(error, clEnqueueFillBuffer, device->queue, memory, widens ? &wide : pattern,
                      widens ? sizeof wide : pattern_bytes, offset, bytes, 0, NULL, NULL);
}

static bool copy(const SwtDevice *device, void *source, void *target, size_t bytes, GError **error)
{
    return SWT_OPENCL(error, clEnqueueCopyBuffer, device->queue, source, target, 0, 0, bytes, 0, NULL, NULL);
}

static void *create_kernel(G_GNUC_UNUSED const SwtDevice *device, void *program, const char *name,
                           GError **error)
{
    cl_int status = CL_SUCCESS;
    cl_kernel kernel = clCreateKernel(program, name, &status);
    if (status == CL_INVALID_KERNEL_NAME)
        g_set_error(error, SWT_ERROR, SWT_ERROR_INPUT, "there is no kernel '%s'", name);
    else if (swt_opencl_succeeded(status, "clCreateKernel", error))
        return kernel;
    return NULL;
}

static void release_kernel(void *kernel)
{
    clReleaseKernel(kernel);
}

static void CL_CALLBACK note_start(G_GNUC_UNUSED cl_event event, G_GNUC_UNUSED cl_int status, void *timer)
{
    ((SwtLaunchTimer *)timer)->on_start(timer);
}

static bool await_launch(cl_event event, SwtLaunchTimer *timer, GError **error)
{
    cl_ulong start = 0, end = 0;
    bool done =
        (!timer->on_start || SWT_OPENCL(error, clSetEventCallback, event, CL_RUNNING, note_start, timer)) &&
        SWT_OPENCL(error, clWaitForEvents, 1, &event) &&
        SWT_OPENCL(error, clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_START, sizeof start, &start,
                   NULL) &&
        SWT_OPENCL(error, clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
    clReleaseEvent(event);
    timer->ms = swt_event_ms(start, end);
    return done;
}

static bool launch(const SwtDevice *device, void *kernel, const SwtLaunch *sizes,
                   const SwtLaunchValue *values, SwtLaunchTimer *timer, GError **error)
{
    for (cl_uint index = 0; values[index].bytes; index++)
        if (!SWT_OPENCL(error, clSetKernelArg, kernel, index, values[index].bytes, values[index].data))
            return false;
    cl_event event = NULL;
    return SWT_OPENCL(error, clEnqueueNDRangeKernel, device->queue, kernel, sizes->dimensions, sizes->offset,
                      sizes->global, sizes->local[0] ? sizes->local : NULL, 0, NULL, timer ? &event : NULL) &&
           (!timer || await_launch(event, timer, error));
}

static bool flush(const SwtDevice *device, GError **error)
{
    return SWT_OPENCL(error, clFlush, device->queue);
}

static bool finish(const SwtDevice *device, GError **error)
{
    return SWT_OPENCL(error, clFinish, device->queue);
}

const SwtBackend swt_opencl_backend = {
    .language = "OpenCL",
    .control_source = "__kernel void control(__global uint *out) { *out = VALUE; }",
    .list = swt_opencl_list,
    .open = swt_opencl_open,
    .build = build,
    .save_program = save_program,
    .load_program = load_program,
    .release_program = release_program,
    .inspect = swt_opencl_inspect,
    .allocate = allocate,
    .release_memory = release_memory,
    .read = read_memory,
    .write = write_memory,
    .fill = fill,
    .copy = copy,
    .create_object = swt_opencl_create_object,
    .release_object = swt_opencl_release_object,
    .synchronise = swt_opencl_synchronise,
    .create_kernel = create_kernel,
    .release_kernel = release_kernel,
    .admit = swt_opencl_admit,
    .launch = launch,
    .flush = flush,
    .finish = finish,
};

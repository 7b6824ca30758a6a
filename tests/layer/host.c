#include "tests/layer/host.h"

Host host_open(cl_command_queue_properties properties)
{
    Host host;
    cl_platform_id platform;
    CHECK(clGetPlatformIDs(1, &platform, NULL));
    CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &host.device, NULL));
    host.context = clCreateContext(NULL, 1, &host.device, NULL, NULL, NULL);
    host.queue = clCreateCommandQueue(host.context, host.device, properties, NULL);
    g_assert_nonnull(host.queue);
    return host;
}

cl_program host_source(const Host *host, const char *source)
{
    static const char usual[] = {
#include "tests/layer/application.cl.inc"
    };
    return clCreateProgramWithSource(host->context, 1, (const char *[]){source ?: usual}, NULL, NULL);
}

cl_program host_build(const Host *host, const char *source, const char *options)
{
    cl_program program = host_source(host, source);
    CHECK(clBuildProgram(program, 0, NULL, options, NULL, NULL));
    return program;
}

cl_mem host_buffer(const Host *host, size_t count, cl_mem_flags flags)
{
    g_autofree int *values = g_new(int, count);
    for (size_t index = 0; index < count; index++)
        values[index] = (int)index;
    return clCreateBuffer(host->context, flags | CL_MEM_COPY_HOST_PTR, count * sizeof(int), values, NULL);
}

cl_mem host_part(cl_mem buffer, size_t first, size_t count)
{
    cl_buffer_region region = {first * sizeof(int), count * sizeof(int)};
    return clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, NULL);
}

cl_kernel host_kernel(cl_program program, const char *name, cl_mem out, cl_mem in, int amount)
{
    cl_kernel kernel = clCreateKernel(program, name, NULL);
    SET(kernel, 0, out);
    SET(kernel, 1, in);
    SET(kernel, 2, amount);
    return kernel;
}

void host_launch(const Host *host, cl_kernel kernel, size_t global, size_t local)
{
    CHECK(
        clEnqueueNDRangeKernel(host->queue, kernel, 1, NULL, &global, local ? &local : NULL, 0, NULL, NULL));
}

void host_print_sum(const Host *host, cl_mem buffer)
{
    size_t bytes = 0;
    CHECK(clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof bytes, &bytes, NULL));
    g_autofree unsigned *values = g_malloc(bytes);
    CHECK(clEnqueueReadBuffer(host->queue, buffer, CL_TRUE, 0, bytes, values, 0, NULL, NULL));
    unsigned sum = 0;
    for (size_t index = 0; index < bytes / sizeof *values; index++)
        sum = sum * 31 + values[index];
    printf("%08x\n", sum);
}

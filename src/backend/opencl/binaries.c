#include "backend/opencl/binaries.h"

#include "base/cache.h"

#include <glib/gstdio.h>
#include <utime.h>

/* The files are sealed, since drivers can crash on a damaged binary. */
cl_program swt_binary_load(const SwtDevice *device, const char *path, const char *options)
{
    g_autoptr(GBytes) contents = swt_cache_read_sealed(path, 0);
    if (!contents)
        return NULL;
    size_t size = 0;
    const unsigned char *binary = g_bytes_get_data(contents, &size);
    g_utime(path, NULL);
    cl_program program =
        clCreateProgramWithBinary(device->context, 1, &device->id, &size, &binary, NULL, NULL);
    if (program && clBuildProgram(program, 1, &device->id, options, NULL, NULL) != CL_SUCCESS)
        g_clear_pointer(&program, clReleaseProgram);
    return program;
}

void swt_binary_save(cl_program program, const char *path)
{
    size_t size = 0;
    if (clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL) != CL_SUCCESS || !size)
        return;
    g_autofree char *binary = g_malloc(size);
    if (clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL) == CL_SUCCESS)
        swt_cache_write_sealed(path, 0, binary, size);
}

char *swt_binaries_folder(const SwtDeviceInfo *device)
{
    g_autofree char *identity =
        g_strjoin("\n", device->name, device->platform, device->driver, device->environment, NULL);
    g_autofree char *key = g_compute_checksum_for_string(G_CHECKSUM_SHA1, identity, -1);
    return swt_cache_path("programs", key);
}

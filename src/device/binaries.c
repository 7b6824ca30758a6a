#include "device/binaries.h"

#include "io/cache.h"

#include <glib/gstdio.h>
#include <utime.h>
#include <xxhash.h>

/* A file starts with the hash of the rest, since drivers can crash on a damaged binary. */
cl_program swt_binary_load(const SwtDevice *device, const char *path, const char *options)
{
    g_autofree char *file = NULL;
    size_t size = 0;
    XXH64_hash_t hash = 0;
    if (!g_file_get_contents(path, &file, &size, NULL) || size <= sizeof hash)
        return NULL;
    const unsigned char *binary = (const unsigned char *)file + sizeof hash;
    size -= sizeof hash;
    hash = XXH3_64bits(binary, size);
    if (memcmp(&hash, file, sizeof hash) != 0)
        return NULL;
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
    g_autofree char *file = g_malloc(sizeof(XXH64_hash_t) + size);
    char *binary = file + sizeof(XXH64_hash_t);
    if (clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL) != CL_SUCCESS)
        return;
    XXH64_hash_t hash = XXH3_64bits(binary, size);
    memcpy(file, &hash, sizeof hash);
    g_file_set_contents_full(path, file, (gssize)(sizeof hash + size),
                             G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING, 0600, NULL);
}

char *swt_binaries_folder(const SwtDeviceInfo *device)
{
    g_autofree char *identity =
        g_strjoin("\n", device->name, device->platform, device->driver, device->environment, NULL);
    g_autofree char *key = g_compute_checksum_for_string(G_CHECKSUM_SHA1, identity, -1);
    return swt_cache_path("programs", key);
}

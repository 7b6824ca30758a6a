/* A stand-in for libcuda.so.1, with two devices. Its kernels compute nothing, and its checks find nothing.
 * The call that $CUDA_FAULT names, as in "cuMemAlloc 2", returns that status; launches do so for blocks of 64
 * threads only. With "exclusive", only one process at a time gets a context; with "twins", the devices are
 * identical. */
#include <fcntl.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#pragma GCC diagnostic ignored "-Wunused-parameter"
#pragma GCC visibility push(default)
// NOLINTBEGIN(misc-unused-parameters, readability-non-const-parameter)

static int fault(const char *call)
{
    const char *wanted = getenv("CUDA_FAULT"), *status = wanted ? strchr(wanted, ' ') : NULL;
    return status && strncmp(wanted, call, status - wanted) == 0 ? (int)strtol(status, NULL, 10) : 0;
}

static bool has_fault(const char *name)
{
    return strcmp(getenv("CUDA_FAULT") ?: "", name) == 0;
}

#define CALL(name, effect, ...) \
    int name(__VA_ARGS__)       \
    {                           \
        effect;                 \
        return fault(#name);    \
    }

static const int device_attributes[128] = {
    [1] = 1024, [2] = 1024, [3] = 1024, [4] = 64, [16] = 1, [75] = 8, [76] = 6, [97] = 101376};
static char symbol[1024];
static int count_of_launches;

CALL(cuInit, , unsigned flags)
CALL(cuDriverGetVersion, *version = 14000, int *version)
CALL(cuGetErrorString, *text = "a staged fault", int status, const char **text)
CALL(cuDeviceGetCount, *count = 2, int *count)
CALL(cuDeviceGetName, snprintf(name, size, "Stand-in %c", 'A' + device * !has_fault("twins")), char *name,
     int size, int device)
CALL(cuDeviceGetUuid_v2, *uuid = (char)(1 + device), char *uuid, int device)
CALL(cuDeviceGetAttribute, *value = device_attributes[name], int *value, int name, int device)
CALL(cuDeviceTotalMem_v2, *bytes = 1 << 30, uint64_t *bytes, int device)
CALL(cuDevicePrimaryCtxRetain, *context = symbol, void **context, int device)
CALL(cuStreamSynchronize, , void *stream)
CALL(cuStreamWaitValue32_v2, , void *stream, void *address, uint32_t value, unsigned flags)
CALL(cuMemAlloc_v2, *memory = calloc(bytes, 1), void **memory, size_t bytes)
CALL(cuMemHostAlloc, *memory = &count_of_launches, void **memory, size_t bytes, unsigned flags)
CALL(cuMemFree_v2, free(memory), void *memory)
CALL(cuMemcpyDtoH_v2, memcpy(to, from, bytes), void *to, const void *from, size_t bytes)
CALL(cuMemcpyHtoDAsync_v2, memcpy(to, from, bytes), void *to, const void *from, size_t bytes, void *stream)
CALL(cuMemcpyDtoDAsync_v2, memcpy(to, from, bytes), void *to, const void *from, size_t bytes, void *stream)
CALL(cuMemsetD8Async, memset(to, value, bytes), void *to, unsigned char value, size_t bytes, void *stream)
CALL(cuModuleLoadData, *module = symbol, void **module, const void *image)
CALL(cuModuleUnload, , void *module)
CALL(cuModuleGetFunction, *function = name, const char **function, void *module, const char *name)
CALL(cuModuleGetGlobal_v2, (*address = symbol, *bytes = sizeof symbol), void **address, size_t *bytes,
     void *module, const char *name)
CALL(cuFuncGetAttribute, *value = name == 0 ? 512 : 0, int *value, int name, void *function)
CALL(cuFuncSetAttribute, , void *function, int name, int value)
CALL(cuEventCreate, *event = symbol, void **event, unsigned flags)
CALL(cuEventRecord, , void *event, void *stream)
CALL(cuEventElapsedTime, *ms = 1, float *ms, void *start, void *end)

/* For each of the checker's kernels, the argument that holds its count of elements, and the word in that. */
static const struct {
    const char *name;
    int argument, word;
} checks[] = {{"differ", 3, 0}, {"compare", 4, 2}, {"perturb", 2, 2}, {"vary", 2, 2}, {"respond", 5, 2}};

int cuCtxSetCurrent(void *context)
{
    return has_fault("exclusive") && lockf(creat("device", 0600), F_TLOCK, 0) != 0 ? 46 : 0;
}

int cuLaunchKernel(const char *function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                   unsigned block_y, unsigned block_z, unsigned shared_bytes, void *stream, void **arguments,
                   void **extra)
{
    enum { SEEN = 7 };
    for (size_t check = 0; check < sizeof checks / sizeof *checks; check++)
        if (strcmp(function, checks[check].name) == 0)
            (*(uint32_t **)arguments[0])[SEEN] =
                ((uint32_t *)arguments[checks[check].argument])[checks[check].word];
    return block_x == 64 ? fault("cuLaunchKernel") : 0;
}
// NOLINTEND(misc-unused-parameters, readability-non-const-parameter)

/* The little of the driver API and of NVRTC that is used. Both are loaded at run time, so that swarmtune
 * builds and runs without them. */
#pragma once

#include "backend/backend.h"

/* Name, suffix of its symbol, parameters. A stream is always NULL, the default one. */
#define SWT_CUDA_DRIVER(X)                                                                              \
    X(cuInit, "", unsigned)                                                                             \
    X(cuDriverGetVersion, "", int *)                                                                    \
    X(cuGetErrorString, "", int, const char **)                                                         \
    X(cuDeviceGetCount, "", int *)                                                                      \
    X(cuDeviceGetName, "", char *, int, int)                                                            \
    X(cuDeviceGetUuid, "_v2", void *, int)                                                              \
    X(cuDeviceGetAttribute, "", int *, int, int)                                                        \
    X(cuDeviceTotalMem, "_v2", uint64_t *, int)                                                         \
    X(cuDevicePrimaryCtxRetain, "", void **, int)                                                       \
    X(cuCtxSetCurrent, "", void *)                                                                      \
    X(cuStreamSynchronize, "", void *)                                                                  \
    X(cuStreamWaitValue32, "_v2", void *, void *, uint32_t, unsigned)                                   \
    X(cuMemAlloc, "_v2", void **, size_t)                                                               \
    X(cuMemHostAlloc, "", void **, size_t, unsigned)                                                    \
    X(cuMemFree, "_v2", void *)                                                                         \
    X(cuMemcpyDtoH, "_v2", void *, const void *, size_t)                                                \
    X(cuMemcpyHtoDAsync, "_v2", void *, const void *, size_t, void *)                                   \
    X(cuMemcpyDtoDAsync, "_v2", void *, const void *, size_t, void *)                                   \
    X(cuMemsetD8Async, "", void *, unsigned char, size_t, void *)                                       \
    X(cuModuleLoadData, "", void **, const void *)                                                      \
    X(cuModuleUnload, "", void *)                                                                       \
    X(cuModuleGetFunction, "", void **, void *, const char *)                                           \
    X(cuModuleGetGlobal, "_v2", void **, size_t *, void *, const char *)                                \
    X(cuFuncGetAttribute, "", int *, int, void *)                                                       \
    X(cuFuncSetAttribute, "", void *, int, int)                                                         \
    X(cuLaunchKernel, "", void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, \
      void *, void **, void **)                                                                         \
    X(cuEventCreate, "", void **, unsigned)                                                             \
    X(cuEventRecord, "", void *, void *)                                                                \
    X(cuEventElapsedTime, "", float *, void *, void *)

#define SWT_CUDA_COMPILER(X)                                                                          \
    X(nvrtcVersion, "", int *, int *)                                                                 \
    X(nvrtcCreateProgram, "", void **, const char *, const char *, int, const char **, const char **) \
    X(nvrtcDestroyProgram, "", void **)                                                               \
    X(nvrtcAddNameExpression, "", void *, const char *)                                               \
    X(nvrtcCompileProgram, "", void *, int, char **)                                                  \
    X(nvrtcGetLoweredName, "", void *, const char *, const char **)                                   \
    X(nvrtcGetProgramLogSize, "", void *, size_t *)                                                   \
    X(nvrtcGetProgramLog, "", void *, char *)                                                         \
    X(nvrtcGetCUBINSize, "", void *, size_t *)                                                        \
    X(nvrtcGetCUBIN, "", void *, char *)

/* The functions return 0 for success. */
typedef struct {
#define DECLARE(name, suffix, ...) int (*name)(__VA_ARGS__);
    SWT_CUDA_DRIVER(DECLARE)
    SWT_CUDA_COMPILER(DECLARE)
#undef DECLARE
    char *versions;       /* of the driver and the compiler, in words */
    int compiler_version; /* 13000 for 13.0 */
    char *headers;        /* the toolkit's folder, or NULL */
} SwtCudaLibraries;

/* Filled by swt_cuda_load, which does not start the driver. Where there is no driver, that fails with no
 * error.
 */
extern SwtCudaLibraries swt_cuda;
bool swt_cuda_load(GError **error);

enum {
    SWT_CUDA_INVALID_VALUE = 1,
    SWT_CUDA_OUT_OF_MEMORY = 2,
    SWT_CUDA_NO_DEVICE = 100,
    SWT_CUDA_NOT_FOUND = 500,
    SWT_CUDA_OUT_OF_RESOURCES = 701,
};

/* Turns a driver's status into an SWT_DEVICE_ERROR. */
bool swt_cuda_succeeded(int status, const char *call, GError **error);
#define SWT_CUDA(error, call, ...) swt_cuda_succeeded(swt_cuda.call(__VA_ARGS__), #call, error)

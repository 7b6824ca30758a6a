/* Finding and opening devices. The driver's handle of a device is its index. */
#include "backend/cuda/cuda.h"

/* The driver's numbers for attributes. */
enum {
    MAX_BLOCK_THREADS = 1,
    MAX_BLOCK_X = 2,
    MULTIPROCESSORS = 16,
    PCI_BUS = 33,
    PCI_SLOT = 34,
    CACHE_BYTES = 38,
    PCI_DOMAIN = 50,
    CAPABILITY_MAJOR = 75,
    CAPABILITY_MINOR = 76,
    MAX_SHARED_BYTES_ON_REQUEST = 97,
};

enum { MAPPED_FOR_DEVICE = 2 };

static bool has_listed;

static uint32_t attribute(int device, int name)
{
    int value = 0;
    swt_cuda.cuDeviceGetAttribute(&value, name, device);
    return (uint32_t)value;
}

static SwtDeviceInfo describe(int device)
{
    SwtDeviceInfo info = {
        .vendor = "NVIDIA Corporation",
        .platform = "CUDA",
        .language = "CUDA",
        .compute_units = attribute(device, MULTIPROCESSORS),
        .device_index = (uint32_t)device,
        .has_double = true,
        .has_nvidia_options = true,
        .builds_without_driver = true,
        .nvidia_major = attribute(device, CAPABILITY_MAJOR),
        .nvidia_minor = attribute(device, CAPABILITY_MINOR),
        .max_group_size = attribute(device, MAX_BLOCK_THREADS),
        .local_memory_bytes = attribute(device, MAX_SHARED_BYTES_ON_REQUEST),
        .cache_bytes = attribute(device, CACHE_BYTES),
    };
    for (int dimension = 0; dimension < 3; dimension++)
        info.max_group_extent[dimension] = attribute(device, MAX_BLOCK_X + dimension);
    g_strlcpy(info.driver, swt_cuda.versions, sizeof info.driver);
    swt_cuda.cuDeviceGetName(info.name, sizeof info.name - 1, device);
    g_snprintf(info.pci_address, sizeof info.pci_address, "%08x:%02x:%02x.0", attribute(device, PCI_DOMAIN),
               attribute(device, PCI_BUS), attribute(device, PCI_SLOT));
    swt_cuda.cuDeviceGetUuid(info.serial, device);
    swt_cuda.cuDeviceTotalMem(&info.global_memory_bytes, device);
    info.max_buffer_bytes = info.global_memory_bytes;
    return info;
}

static bool list(GArray *devices, GError **error)
{
    if (!swt_cuda_load(error))
        return false;
    int count = 0, status = swt_cuda.cuInit(0);
    if (status == SWT_CUDA_NO_DEVICE)
        return true;
    if (!swt_cuda_succeeded(status, "cuInit", error) || !SWT_CUDA(error, cuDeviceGetCount, &count))
        return false;
    has_listed = true;
    for (int device = 0; device < count; device++) {
        SwtDeviceInfo info = describe(device);
        g_array_append_val(devices, info);
    }
    return true;
}

bool swt_cuda_list(GArray *devices, GError **error)
{
    g_autoptr(GError) cause = NULL;
    return list(devices, &cause) || !cause ||
           swt_fail(error, SWT_ERROR_MACHINE, "a CUDA problem needs a CUDA device and driver that start: %s",
                    cause->message);
}

static gpointer make_context(gpointer index)
{
    swt_cuda.cuDevicePrimaryCtxRetain(&(void *){NULL}, GPOINTER_TO_INT(index));
    return NULL;
}

bool swt_cuda_open(SwtDevice *device, GError **error)
{
    if (!swt_cuda_load(NULL))
        return swt_fail(error, SWT_ERROR_MACHINE, "the driver of %s failed to start again",
                        device->info.name);
    /* The worker that listed the devices is the first to launch, and builds the checker meanwhile. */
    if (has_listed)
        g_thread_unref(g_thread_new("context", make_context, GINT_TO_POINTER(device->info.device_index)));
    device->context = g_new0(SwtCudaContext, 1);
    return true;
}

bool swt_cuda_start(const SwtDevice *device, GError **error)
{
    SwtCudaContext *context = device->context;
    if (context->queued_count)
        return true;
    g_autoptr(GError) cause = NULL;
    void *count = NULL;
    if (!SWT_CUDA(&cause, cuInit, 0) ||
        !SWT_CUDA(&cause, cuDevicePrimaryCtxRetain, &context->handle, (int)device->info.device_index) ||
        !SWT_CUDA(&cause, cuCtxSetCurrent, context->handle) ||
        !SWT_CUDA(&cause, cuEventCreate, &context->start, 0) ||
        !SWT_CUDA(&cause, cuEventCreate, &context->end, 0) ||
        !SWT_CUDA(&cause, cuMemHostAlloc, &count, sizeof *context->queued_count, MAPPED_FOR_DEVICE))
        return swt_fail(error, SWT_ERROR_MACHINE, "%s does not start: %s", device->info.name, cause->message);
    context->queued_count = count;
    *context->queued_count = 0;
    return true;
}

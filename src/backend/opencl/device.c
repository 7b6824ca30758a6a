#include "backend/opencl/device.h"

#include "backend/opencl/drivers.h"
#include "base/array.h"

#include <CL/cl_ext.h>

enum { MAX_PLATFORMS = 32, MAX_DEVICES = 256, MAX_DIMENSIONS = 16 };

static cl_uint list_platforms(cl_platform_id platforms[MAX_PLATFORMS])
{
    /* NVIDIA sets up eight channels a context, where one queue needs one. With one, it starts four times
     * faster. */
    g_setenv("CUDA_DEVICE_MAX_CONNECTIONS", "1", false);
    cl_uint count = 0;
    return clGetPlatformIDs(MAX_PLATFORMS, platforms, &count) == CL_SUCCESS ? MIN(count, MAX_PLATFORMS) : 0;
}

static cl_uint list_devices(cl_platform_id platform, cl_device_id devices[MAX_DEVICES])
{
    cl_uint count = 0;
    cl_int status = clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MAX_DEVICES, devices, &count);
    return status == CL_SUCCESS ? MIN(count, MAX_DEVICES) : 0;
}

static char *device_text(cl_device_id device, cl_device_info name)
{
    size_t size = 0;
    clGetDeviceInfo(device, name, 0, NULL, &size);
    g_autofree char *text = g_malloc0(size + 1);
    clGetDeviceInfo(device, name, size, text, NULL);
    return g_utf8_make_valid(g_strstrip(text), -1);
}

static void copy_device_text(cl_device_id device, cl_device_info name, char *target, size_t size)
{
    g_autofree char *text = device_text(device, name);
    g_strlcpy(target, text, size);
}

/* PoCL's variables change its limits, its threads and its code; all but those for its cache and its logging.
 */
static void describe_environment(char *target, size_t size)
{
    g_auto(GStrv) variables = g_get_environ();
    swt_sort_texts(variables);
    for (char **variable = variables; *variable; variable++) {
        if (!g_str_has_prefix(*variable, "POCL_") || strstr(*variable, "_CACHE") ||
            g_str_has_prefix(*variable, "POCL_DEBUG="))
            continue;
        g_strlcat(target, *target ? " " : "", size);
        g_strlcat(target, *variable, size);
    }
}

static SwtDeviceInfo describe(cl_platform_id platform, cl_device_id device)
{
    SwtDeviceInfo info = {0};
    copy_device_text(device, CL_DEVICE_NAME, info.name, sizeof info.name);
    copy_device_text(device, CL_DEVICE_VENDOR, info.vendor, sizeof info.vendor);
    copy_device_text(device, CL_DRIVER_VERSION, info.driver, sizeof info.driver);
    clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof info.platform, info.platform, NULL);
    if (g_str_equal(info.platform, "Portable Computing Language"))
        describe_environment(info.environment, sizeof info.environment);

    cl_device_type type = 0;
    cl_device_fp_config doubles = 0;
    cl_bool images = CL_FALSE;
    size_t group_size = 1, extents[MAX_DIMENSIONS] = {1, 1, 1};
#define QUERY(name, target) clGetDeviceInfo(device, name, sizeof(target), &(target), NULL)
    QUERY(CL_DEVICE_TYPE, type);
    QUERY(CL_DEVICE_DOUBLE_FP_CONFIG, doubles);
    QUERY(CL_DEVICE_IMAGE_SUPPORT, images);
    QUERY(CL_DEVICE_MAX_WORK_GROUP_SIZE, group_size);
    QUERY(CL_DEVICE_MAX_WORK_ITEM_SIZES, extents);
    QUERY(CL_DEVICE_MAX_COMPUTE_UNITS, info.compute_units);
    QUERY(CL_DEVICE_LOCAL_MEM_SIZE, info.local_memory_bytes);
    QUERY(CL_DEVICE_GLOBAL_MEM_SIZE, info.global_memory_bytes);
    QUERY(CL_DEVICE_MAX_MEM_ALLOC_SIZE, info.max_buffer_bytes);
    QUERY(CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, info.cache_bytes);
    g_autofree char *extensions = device_text(device, CL_DEVICE_EXTENSIONS);
    if (strstr(extensions, "cl_khr_device_uuid"))
        QUERY(CL_DEVICE_UUID_KHR, info.serial);
    else if (strstr(extensions, "cl_khr_pci_bus_info"))
        QUERY(CL_DEVICE_PCI_BUS_INFO_KHR, info.serial);
#undef QUERY
    info.has_nvidia_options = strstr(extensions, "cl_nv_compiler_options");
    if (info.has_nvidia_options)
        clGetDeviceInfo(device, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, sizeof info.nvidia_major,
                        &info.nvidia_major, NULL);
    info.is_processor = type & CL_DEVICE_TYPE_CPU;
    info.has_double = doubles;
    info.has_images = images;
    info.max_group_size = group_size;
    for (size_t dimension = 0; dimension < 3; dimension++)
        info.max_group_extent[dimension] = extents[dimension];
    return info;
}

GArray *swt_device_list(void)
{
    GArray *list = g_array_new(false, false, sizeof(SwtDeviceInfo));
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint platform_count = list_platforms(platforms);
    for (cl_uint platform = 0; platform < platform_count; platform++) {
        cl_device_id devices[MAX_DEVICES];
        cl_uint device_count = list_devices(platforms[platform], devices);
        for (cl_uint device = 0; device < device_count; device++) {
            SwtDeviceInfo info = describe(platforms[platform], devices[device]);
            info.platform_index = platform;
            info.device_index = device;
            g_array_append_val(list, info);
        }
    }
    return list;
}

static char *describe_failed_drivers(void)
{
    g_autoptr(GPtrArray) failures = g_ptr_array_new_with_free_func(g_free);
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint platform_count = list_platforms(platforms);
    for (cl_uint platform = 0; platform < platform_count; platform++) {
        cl_device_id devices[MAX_DEVICES];
        char name[256] = "";
        clGetPlatformInfo(platforms[platform], CL_PLATFORM_NAME, sizeof name, name, NULL);
        if (list_devices(platforms[platform], devices) == 0)
            g_ptr_array_add(failures, g_strdup_printf("%s gives no device", name));
    }
    swt_drivers_find_failures(platform_count, failures);
    g_ptr_array_add(failures, NULL);
    g_autofree char *text = g_strjoinv("; ", (char **)failures->pdata);
    return g_utf8_make_valid(text, -1);
}

GArray *swt_device_survey(GError **error)
{
    g_autoptr(GArray) list = swt_device_list();
    g_autofree char *failures = describe_failed_drivers();
    if (list->len == 0 && *failures) {
        g_set_error(error, SWT_ERROR, SWT_ERROR_MACHINE, "no OpenCL driver starts: %s", failures);
        return NULL;
    }
    for (guint index = 0; index < list->len; index++) {
        SwtDeviceInfo *info = &g_array_index(list, SwtDeviceInfo, index);
        g_strlcpy(info->failed_drivers, failures, sizeof info->failed_drivers);
    }
    return g_steal_pointer(&list);
}

bool swt_device_open(SwtDevice *device, const SwtDeviceInfo *info, GError **error)
{
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_device_id devices[MAX_DEVICES];
    if (info->platform_index >= list_platforms(platforms) ||
        info->device_index >= list_devices(platforms[info->platform_index], devices))
        return swt_fail(error, SWT_ERROR_MACHINE, "the driver of %s failed to start again", info->name);
    device->info = *info;
    device->id = devices[info->device_index];

    cl_int status = CL_SUCCESS;
    cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                          (cl_context_properties)platforms[info->platform_index], 0};
    device->context = clCreateContext(properties, 1, &device->id, NULL, NULL, &status);
    if (!swt_opencl_succeeded(status, "clCreateContext", error))
        return false;
    device->queue = clCreateCommandQueue(device->context, device->id, CL_QUEUE_PROFILING_ENABLE, &status);
    return swt_opencl_succeeded(status, "clCreateCommandQueue", error);
}

cl_mem swt_device_buffer(const SwtDevice *device, size_t bytes, GError **error)
{
    cl_int status = CL_SUCCESS;
    cl_mem buffer = clCreateBuffer(device->context, CL_MEM_READ_WRITE, bytes, NULL, &status);
    return swt_opencl_succeeded(status, "clCreateBuffer", error) ? buffer : NULL;
}

cl_mem swt_buffer_region(cl_mem buffer, size_t offset, size_t bytes, GError **error)
{
    cl_int status = CL_SUCCESS;
    cl_buffer_region range = {offset, bytes};
    cl_mem region = clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &range, &status);
    return swt_opencl_succeeded(status, "clCreateSubBuffer", error) ? region : NULL;
}

size_t swt_buffer_bytes(cl_mem buffer)
{
    size_t bytes = 0;
    clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof bytes, &bytes, NULL);
    return bytes;
}

bool swt_device_fill(const SwtDevice *device, cl_mem buffer, size_t offset, size_t bytes, cl_uchar byte,
                     GError **error)
{
    /* Drivers fill faster with a wider pattern, whose size must divide the range's start and length. */
    cl_uchar pattern[sizeof(cl_uint)];
    memset(pattern, byte, sizeof pattern);
    size_t width = (offset | bytes) % sizeof pattern == 0 ? sizeof pattern : 1;
    return SWT_OPENCL(error, clEnqueueFillBuffer, device->queue, buffer, pattern, width, offset, bytes, 0,
                      NULL, NULL);
}

bool swt_device_read(const SwtDevice *device, cl_mem buffer, size_t offset, size_t bytes, void *target,
                     GError **error)
{
    return SWT_OPENCL(error, clEnqueueReadBuffer, device->queue, buffer, CL_TRUE, offset, bytes, target, 0,
                      NULL, NULL);
}

bool swt_device_copy(const SwtDevice *device, cl_mem source, cl_mem target, GError **error)
{
    return SWT_OPENCL(error, clEnqueueCopyBuffer, device->queue, source, target, 0, 0,
                      swt_buffer_bytes(source), 0, NULL, NULL);
}

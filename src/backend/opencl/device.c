/* Finding and opening devices. */
#include "backend/opencl/opencl.h"
#include "base/array.h"

#include <CL/cl_ext.h>

enum { MAX_PLATFORMS = 32, MAX_DEVICES = 256, MAX_DIMENSIONS = 16 };

/* From the extension cl_nv_device_attribute_query. */
enum { NVIDIA_PCI_BUS = 0x4008, NVIDIA_PCI_SLOT = 0x4009, NVIDIA_PCI_DOMAIN = 0x400A };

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

static void find_pci_address(cl_device_id device, SwtDeviceInfo *info)
{
    cl_uint domain = 0, bus = 0, slot = 0;
    clGetDeviceInfo(device, NVIDIA_PCI_DOMAIN, sizeof domain, &domain, NULL);
    clGetDeviceInfo(device, NVIDIA_PCI_BUS, sizeof bus, &bus, NULL);
    clGetDeviceInfo(device, NVIDIA_PCI_SLOT, sizeof slot, &slot, NULL);
    g_snprintf(info->pci_address, sizeof info->pci_address, "%08x:%02x:%02x.0", domain, bus, slot);
}

static SwtDeviceInfo describe(cl_platform_id platform, cl_device_id device)
{
    SwtDeviceInfo info = {0};
    g_strlcpy(info.language, swt_opencl_backend.language, sizeof info.language);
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
    if (info.has_nvidia_options) {
        find_pci_address(device, &info);
        clGetDeviceInfo(device, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, sizeof info.nvidia_major,
                        &info.nvidia_major, NULL);
    }
    info.is_processor = type & CL_DEVICE_TYPE_CPU;
    info.has_double = doubles;
    info.has_images = images;
    info.max_group_size = group_size;
    for (size_t dimension = 0; dimension < 3; dimension++)
        info.max_group_extent[dimension] = extents[dimension];
    return info;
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

bool swt_opencl_list(GArray *list, GError **error)
{
    g_autofree char *failures = describe_failed_drivers();
    guint known = list->len;
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint platform_count = list_platforms(platforms);
    for (cl_uint platform = 0; platform < platform_count; platform++) {
        cl_device_id devices[MAX_DEVICES];
        cl_uint device_count = list_devices(platforms[platform], devices);
        for (cl_uint device = 0; device < device_count; device++) {
            SwtDeviceInfo info = describe(platforms[platform], devices[device]);
            info.platform_index = platform;
            info.device_index = device;
            g_strlcpy(info.failed_drivers, failures, sizeof info.failed_drivers);
            g_array_append_val(list, info);
        }
    }
    return list->len > known || !*failures ||
           swt_fail(error, SWT_ERROR_MACHINE, "no OpenCL driver starts: %s", failures);
}

bool swt_opencl_open(SwtDevice *device, GError **error)
{
    const SwtDeviceInfo *info = &device->info;
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_device_id devices[MAX_DEVICES];
    if (info->platform_index >= list_platforms(platforms) ||
        info->device_index >= list_devices(platforms[info->platform_index], devices))
        return swt_fail(error, SWT_ERROR_MACHINE, "the driver of %s failed to start again", info->name);
    cl_device_id id = device->id = devices[info->device_index];

    cl_int status = CL_SUCCESS;
    cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                          (cl_context_properties)platforms[info->platform_index], 0};
    device->context = clCreateContext(properties, 1, &id, NULL, NULL, &status);
    if (!swt_opencl_succeeded(status, "clCreateContext", error))
        return false;
    device->queue = clCreateCommandQueue(device->context, device->id, CL_QUEUE_PROFILING_ENABLE, &status);
    return swt_opencl_succeeded(status, "clCreateCommandQueue", error);
}

/* The functions that ICD loaders look for (cl_loader_layers 1.0.0 and 1.0.1), and the calls that launch
 * kernels. */
#include "config.h"

#include "capture/layer/layer.h"

#include <ctype.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#pragma GCC visibility push(default)
#include <CL/cl_layer.h>
/* Older headers lack these. */
// NOLINTBEGIN(readability-redundant-declaration)
cl_int clInitLayerWithProperties(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                                 cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret,
                                 const cl_properties *properties);
cl_int clDeinitLayer(void);
// NOLINTEND(readability-redundant-declaration)
#pragma GCC visibility pop

enum { TABLE_ENTRIES = sizeof(cl_icd_dispatch) / sizeof(void *) };

cl_icd_dispatch swt_driver;
SwtShared *swt_shared;
static double loading_ms;

double swt_now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6 - loading_ms;
}

void swt_device_text(cl_device_id device, cl_device_info name, char text[SWT_NAME_SIZE])
{
    char given[4 * SWT_NAME_SIZE] = "";
    swt_driver.clGetDeviceInfo(device, name, sizeof given - 1, given, NULL);
    const char *start = given + strspn(given, " \t\n\r\f\v");
    size_t length = strnlen(start, SWT_NAME_SIZE - 1);
    while (length > 0 && isspace((unsigned char)start[length - 1]))
        length--;
    *(char *)mempcpy(text, start, length) = '\0';
}

cl_int swt_request_submit(const SwtRequest *request)
{
    if (request->is_task)
        return swt_driver.clEnqueueTask(request->queue, request->kernel, request->wait_count, request->waits,
                                        request->event);
    return swt_driver.clEnqueueNDRangeKernel(request->queue, request->kernel, request->dimensions,
                                             request->offset, request->global, request->local,
                                             request->wait_count, request->waits, request->event);
}

/* False for sizes that launch nothing, or that are the driver's to judge. */
static bool read_range(const SwtRequest *request, SwtNDRange *range)
{
    if (request->dimensions < 1 || request->dimensions > 3 || !request->global)
        return false;
    range->dimensions = request->dimensions;
    for (unsigned axis = 0; axis < 3; axis++) {
        bool is_used = axis < request->dimensions;
        range->global[axis] = is_used ? request->global[axis] : 1;
        range->local[axis] = !request->local ? 0 : is_used ? request->local[axis] : 1;
        range->offset[axis] = is_used && request->offset ? request->offset[axis] : 0;
        if (range->global[axis] == 0 || (request->local && range->local[axis] == 0))
            return false;
    }
    return true;
}

static cl_int launch(const SwtRequest *request)
{
    SwtNDRange range;
    cl_device_id device = NULL;
    if (!read_range(request, &range) ||
        swt_driver.clGetCommandQueueInfo(request->queue, CL_QUEUE_DEVICE, sizeof device, &device, NULL))
        return swt_request_submit(request);
    return swt_shared->mode == SWT_LAYER_APPLY ? swt_apply_launch(request, &range, device)
                                               : swt_capture_launch(request, &range, device);
}

static cl_int enqueue_range(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                            const size_t *offset, const size_t *global, const size_t *local,
                            cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    return launch(
        &(SwtRequest){queue, kernel, false, dimensions, offset, global, local, wait_count, waits, event});
}

static cl_int enqueue_task(cl_command_queue queue, cl_kernel kernel, cl_uint wait_count,
                           const cl_event *waits, cl_event *event)
{
    static const size_t one = 1;
    return launch(&(SwtRequest){queue, kernel, true, 1, NULL, &one, &one, wait_count, waits, event});
}

static bool is_shared(int file, const char *token, size_t token_length)
{
    SwtShared head;
    return pread(file, &head, sizeof head, 0) == sizeof head && token_length < sizeof head.token &&
           memcmp(head.token, token, token_length) == 0 &&
           strncmp(head.version, PACKAGE_VERSION, sizeof head.version) == 0;
}

/* The command holds the lock until the memory is ready. The mapping then keeps the layer's, so the
 * application is left no descriptor. */
static SwtShared *map_shared(void)
{
    const char *token = secure_getenv(SWT_SHARED_VARIABLE), *colon = token ? strchr(token, ':') : NULL;
    struct stat status;
    if (!colon || colon == token || stat(colon + 1, &status) != 0 || !S_ISREG(status.st_mode))
        return NULL;
    int file = open(colon + 1, O_RDWR | O_CLOEXEC);
    if (file < 0)
        return NULL;
    void *memory = MAP_FAILED;
    if (is_shared(file, token, colon - token) && TEMP_FAILURE_RETRY(flock(file, LOCK_SH)) == 0 &&
        fstat(file, &status) == 0 && (size_t)status.st_size > sizeof(SwtShared))
        memory = mmap(NULL, status.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    return memory == MAP_FAILED ? NULL : memory;
}

/* The layer calls a loader and its drivers until the process ends, even if the application closes it. */
static void keep_loader(const void *address)
{
    Dl_info loader;
    if (dladdr(address, &loader))
        dlopen(loader.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                      size_t *param_value_size_ret)
{
    const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    if (param_name != CL_LAYER_API_VERSION || (param_value && param_value_size < sizeof version))
        return CL_INVALID_VALUE;
    if (param_value)
        memcpy(param_value, &version, sizeof version);
    if (param_value_size_ret)
        *param_value_size_ret = sizeof version;
    return CL_SUCCESS;
}

static void hook(cl_icd_dispatch *table)
{
    swt_shared->process_count++;
    loading_ms = swt_now_ms();
    table->clEnqueueNDRangeKernel = enqueue_range;
    table->clEnqueueTask = enqueue_task;
    swt_hook_memory(table);
    swt_hook_programs(table);
    swt_hook_kernels(table);
    if (swt_shared->mode == SWT_LAYER_CAPTURE) {
        swt_hook_queues(table);
        swt_hook_events(table);
    }
}

/* Every loader of the process gets the same table, and fills the entries that are left NULL. The hooked calls
 * all go on through the first: each takes an object, which leads any loader to its driver. */
static cl_int join(const void *loader, cl_uint count, const cl_icd_dispatch *target, cl_uint *count_given,
                   const cl_icd_dispatch **table_given)
{
    static cl_icd_dispatch table;
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    if (!target || !count_given || !table_given)
        return CL_INVALID_VALUE;
    *count_given = count < TABLE_ENTRIES ? count : TABLE_ENTRIES;
    *table_given = &table;
    pthread_mutex_lock(&lock);
    if (!swt_shared && (swt_shared = map_shared())) {
        memcpy(&swt_driver, target, *count_given * sizeof(void *));
        hook(&table);
    }
    pthread_mutex_unlock(&lock);
    if (swt_shared)
        keep_loader(loader);
    return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch, cl_uint *num_entries_ret,
                   const cl_icd_dispatch **layer_dispatch_ret)
{
    atexit(swt_capture_end);
    return join(__builtin_return_address(0), num_entries, target_dispatch, num_entries_ret,
                layer_dispatch_ret);
}

/* A loader that calls this one calls clDeinitLayer too, and forbids atexit. No property is defined. */
cl_int clInitLayerWithProperties(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                                 cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret,
                                 const cl_properties *properties)
{
    if (properties && *properties)
        return CL_INVALID_PROPERTY;
    return join(__builtin_return_address(0), num_entries, target_dispatch, num_entries_ret,
                layer_dispatch_ret);
}

cl_int clDeinitLayer(void)
{
    swt_capture_end();
    return CL_SUCCESS;
}

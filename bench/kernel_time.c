/* An OpenCL loader layer with which bench/applications.py times an application's kernels, apart from the
 * code that it judges. It appends the device's nanoseconds for each launch to the file $KERNEL_TIME_FILE.
 * Programs that share the folder $KERNEL_TIME_LOCKS start and end together, which takes a GPU's driver far
 * longer than their kernels, but each is alone from its first launch to its exit. */
#undef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>

enum { NAME_BYTES = 64, PENDING_LIMIT = 4096 };

static struct _cl_icd_dispatch own;
static const struct _cl_icd_dispatch *next;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    cl_event event;
    char name[NAME_BYTES];
} pending[PENDING_LIMIT];
static size_t pending_count;

static int device_lock, queue_lock; /* those who wait for the device, or have it, share the second */

static void share_device(void)
{
    flock(device_lock, LOCK_UN);
    flock(queue_lock, LOCK_UN);
    flock(queue_lock, LOCK_EX);
    flock(device_lock, LOCK_SH);
    flock(queue_lock, LOCK_UN);
}

static void write_pending(void)
{
    FILE *file = fopen(getenv("KERNEL_TIME_FILE") ?: "", "a");
    if (!file)
        abort();
    for (size_t index = 0; index < pending_count; index++) {
        cl_event event = pending[index].event;
        cl_ulong start = 0, end = 0;
        if (next->clWaitForEvents(1, &event) ||
            next->clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL) ||
            next->clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL))
            abort();
        fprintf(file, "%s %lu\n", pending[index].name, end - start);
        next->clReleaseEvent(event);
    }
    pending_count = 0;
    fclose(file);
}

static void take_device(void)
{
    flock(device_lock, LOCK_UN);
    flock(queue_lock, LOCK_SH);
    flock(device_lock, LOCK_EX);
}

/* Exit handlers run in reverse, so those that are added after the first launch still have their driver. */
static void write_at_exit(void)
{
    atexit(share_device);
    atexit(write_pending);
}

static cl_int CL_API_CALL launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                 const size_t *offset, const size_t *global, const size_t *local,
                                 cl_uint wait_count, const cl_event *waits, cl_event *wanted)
{
    static pthread_once_t before = PTHREAD_ONCE_INIT, after = PTHREAD_ONCE_INIT;
    pthread_once(&before, take_device);
    cl_event event = NULL;
    cl_int status = next->clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, wait_count,
                                                 waits, &event);
    if (status != CL_SUCCESS)
        return status;
    if (wanted)
        next->clRetainEvent(*wanted = event);
    pthread_once(&after, write_at_exit);
    pthread_mutex_lock(&lock);
    if (pending_count == PENDING_LIMIT)
        write_pending();
    next->clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, NAME_BYTES, pending[pending_count].name, NULL);
    pending[pending_count++].event = event;
    pthread_mutex_unlock(&lock);
    return status;
}

static cl_int CL_API_CALL launch_task(cl_command_queue queue, cl_kernel kernel, cl_uint wait_count,
                                      const cl_event *waits, cl_event *wanted)
{
    const size_t one = 1;
    return launch(queue, kernel, 1, NULL, &one, &one, wait_count, waits, wanted);
}

static cl_command_queue CL_API_CALL create_queue(cl_context context, cl_device_id device,
                                                 cl_command_queue_properties properties, cl_int *status)
{
    return next->clCreateCommandQueue(context, device, properties | CL_QUEUE_PROFILING_ENABLE, status);
}

static cl_command_queue CL_API_CALL create_queue_from_list(cl_context context, cl_device_id device,
                                                           const cl_queue_properties *list, cl_int *status)
{
    cl_command_queue_properties properties = 0;
    for (; list && *list; list += 2)
        if (*list == CL_QUEUE_PROPERTIES)
            properties = list[1];
    return create_queue(context, device, properties, status);
}

cl_int CL_API_CALL clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                                  size_t *param_value_size_ret)
{
    if (param_name != CL_LAYER_API_VERSION ||
        (param_value && param_value_size < sizeof(cl_layer_api_version)))
        return CL_INVALID_VALUE;
    if (param_value)
        *(cl_layer_api_version *)param_value = CL_LAYER_API_VERSION_100;
    if (param_value_size_ret)
        *param_value_size_ret = sizeof(cl_layer_api_version);
    return CL_SUCCESS;
}

cl_int CL_API_CALL clInitLayer(cl_uint num_entries, const struct _cl_icd_dispatch *target_dispatch,
                               cl_uint *num_entries_ret, const struct _cl_icd_dispatch **layer_dispatch_ret)
{
    if (num_entries < sizeof own / sizeof(void *))
        return CL_INVALID_VALUE;
    int folder = open(getenv("KERNEL_TIME_LOCKS") ?: "", O_RDONLY | O_CLOEXEC);
    device_lock = openat(folder, "device.lock", O_RDONLY | O_CREAT | O_CLOEXEC, 0600);
    queue_lock = openat(folder, "queue.lock", O_RDONLY | O_CREAT | O_CLOEXEC, 0600);
    share_device();
    next = target_dispatch;
    own = *next;
    own.clEnqueueNDRangeKernel = launch;
    own.clEnqueueTask = launch_task;
    own.clCreateCommandQueue = create_queue;
    own.clCreateCommandQueueWithProperties = create_queue_from_list;
    *num_entries_ret = sizeof own / sizeof(void *);
    *layer_dispatch_ret = &own;
    return CL_SUCCESS;
}

/* `capture` times kernels, so it turns profiling on, and hides that from an application that did not ask. */
#include "capture/layer/layer.h"
#include "capture/layer/registry.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_PROPERTIES = 64 };

/* Events outlast their queue, so a record stays until its handle is used again. */
typedef struct {
    SwtTrackedObject record;
    size_t count; /* of the properties that the application listed, with the final 0 */
    cl_queue_properties properties[MAX_PROPERTIES];
} Disguise;

static SwtRegistry disguises = {.free_record = free};

static cl_command_queue disguise(cl_command_queue queue, const cl_queue_properties *properties, size_t count)
{
    Disguise *record = malloc(sizeof *record);
    if (record) {
        record->count = count;
        memcpy(record->properties, properties ?: &(cl_queue_properties){0}, count * sizeof *properties);
    }
    swt_registry_put(&disguises, queue, record);
    return queue;
}

static cl_command_queue leave_plain(cl_command_queue queue)
{
    swt_registry_put(&disguises, queue, NULL);
    return queue;
}

static cl_command_queue create_queue(cl_context context, cl_device_id device,
                                     cl_command_queue_properties properties, cl_int *status)
{
    cl_command_queue queue = NULL;
    if (!(properties & CL_QUEUE_PROFILING_ENABLE))
        queue =
            swt_driver.clCreateCommandQueue(context, device, properties | CL_QUEUE_PROFILING_ENABLE, status);
    return queue ? disguise(queue, NULL, 0)
                 : leave_plain(swt_driver.clCreateCommandQueue(context, device, properties, status));
}

static cl_command_queue create_queue_with(cl_context context, cl_device_id device,
                                          const cl_queue_properties *properties, cl_int *status)
{
    cl_queue_properties changed[MAX_PROPERTIES + 2] = {CL_QUEUE_PROPERTIES};
    size_t count = 0, length = 2;
    for (; properties && properties[count] && count + 2 < MAX_PROPERTIES; count += 2) {
        if (properties[count] == CL_QUEUE_PROPERTIES) {
            changed[1] = properties[count + 1];
        } else {
            changed[length++] = properties[count];
            changed[length++] = properties[count + 1];
        }
    }
    cl_command_queue queue = NULL;
    if (!(changed[1] & (CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_ON_DEVICE)) &&
        !(properties && properties[count])) {
        changed[1] |= CL_QUEUE_PROFILING_ENABLE;
        queue = swt_driver.clCreateCommandQueueWithProperties(context, device, changed, status);
    }
    return queue ? disguise(queue, properties, properties ? count + 1 : 0)
                 : leave_plain(
                       swt_driver.clCreateCommandQueueWithProperties(context, device, properties, status));
}

static cl_int get_queue_info(cl_command_queue queue, cl_command_queue_info name, size_t size, void *value,
                             size_t *given)
{
    const Disguise *record = swt_registry_find(&disguises, queue);
    if (record && name == CL_QUEUE_PROPERTIES_ARRAY &&
        swt_driver.clGetCommandQueueInfo(queue, name, 0, NULL, &(size_t){0}) == CL_SUCCESS) {
        size_t bytes = record->count * sizeof *record->properties;
        if (value && size < bytes)
            return CL_INVALID_VALUE;
        if (value)
            memcpy(value, record->properties, bytes);
        if (given)
            *given = bytes;
        return CL_SUCCESS;
    }
    cl_int status = swt_driver.clGetCommandQueueInfo(queue, name, size, value, given);
    if (record && name == CL_QUEUE_PROPERTIES && value && status == CL_SUCCESS)
        *(cl_command_queue_properties *)value &= ~(cl_command_queue_properties)CL_QUEUE_PROFILING_ENABLE;
    return status;
}

static cl_int get_profiling_info(cl_event event, cl_profiling_info name, size_t size, void *value,
                                 size_t *given)
{
    cl_command_queue queue = NULL;
    swt_driver.clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof queue, &queue, NULL);
    if (swt_registry_find(&disguises, queue))
        return CL_PROFILING_INFO_NOT_AVAILABLE;
    return swt_driver.clGetEventProfilingInfo(event, name, size, value, given);
}

void swt_hook_queues(cl_icd_dispatch *table)
{
    table->clCreateCommandQueue = create_queue;
    table->clCreateCommandQueueWithProperties = create_queue_with;
    table->clGetCommandQueueInfo = get_queue_info;
    table->clGetEventProfilingInfo = get_profiling_info;
}

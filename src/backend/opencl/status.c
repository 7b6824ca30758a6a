#include "backend/opencl/opencl.h"

#define NAMED(status) [-(status)] = #status

static const char *const status_names[] = {
    NAMED(CL_DEVICE_NOT_FOUND),
    NAMED(CL_DEVICE_NOT_AVAILABLE),
    NAMED(CL_COMPILER_NOT_AVAILABLE),
    NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE),
    NAMED(CL_OUT_OF_RESOURCES),
    NAMED(CL_OUT_OF_HOST_MEMORY),
    NAMED(CL_PROFILING_INFO_NOT_AVAILABLE),
    NAMED(CL_BUILD_PROGRAM_FAILURE),
    NAMED(CL_MISALIGNED_SUB_BUFFER_OFFSET),
    NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
    NAMED(CL_INVALID_VALUE),
    NAMED(CL_INVALID_DEVICE),
    NAMED(CL_INVALID_CONTEXT),
    NAMED(CL_INVALID_COMMAND_QUEUE),
    NAMED(CL_INVALID_MEM_OBJECT),
    NAMED(CL_INVALID_SAMPLER),
    NAMED(CL_INVALID_BINARY),
    NAMED(CL_INVALID_BUILD_OPTIONS),
    NAMED(CL_INVALID_PROGRAM_EXECUTABLE),
    NAMED(CL_INVALID_KERNEL_NAME),
    NAMED(CL_INVALID_ARG_INDEX),
    NAMED(CL_INVALID_ARG_VALUE),
    NAMED(CL_INVALID_ARG_SIZE),
    NAMED(CL_INVALID_KERNEL_ARGS),
    NAMED(CL_INVALID_WORK_DIMENSION),
    NAMED(CL_INVALID_WORK_GROUP_SIZE),
    NAMED(CL_INVALID_WORK_ITEM_SIZE),
    NAMED(CL_INVALID_OPERATION),
    NAMED(CL_INVALID_BUFFER_SIZE),
    NAMED(CL_INVALID_GLOBAL_WORK_SIZE),
};

static SwtDeviceErrorCode code_of(cl_int status, const char *call)
{
    if (g_str_equal(call, "clEnqueueNDRangeKernel") &&
        (status == CL_INVALID_WORK_GROUP_SIZE || status == CL_INVALID_WORK_ITEM_SIZE ||
         status == CL_OUT_OF_RESOURCES))
        return SWT_DEVICE_ERROR_LIMIT;
    if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE)
        return SWT_DEVICE_ERROR_MEMORY;
    return status == CL_OUT_OF_HOST_MEMORY ? SWT_DEVICE_ERROR_HOST_MEMORY : SWT_DEVICE_ERROR_FAILED;
}

bool swt_opencl_succeeded(cl_int status, const char *call, GError **error)
{
    if (status == CL_SUCCESS)
        return true;
    size_t index = -(gint64)status;
    const char *name = index < G_N_ELEMENTS(status_names) ? status_names[index] : NULL;
    g_set_error(error, SWT_DEVICE_ERROR, code_of(status, call), "%s: %s (%d)", call, name ? name : "error",
                status);
    return false;
}

/* Whether a built kernel fits its problem and the device. */
#include "backend/opencl/opencl.h"

static const char *kind_of_argument(cl_kernel_arg_address_qualifier space)
{
    if (space == CL_KERNEL_ARG_ADDRESS_PRIVATE)
        return "a scalar";
    return space == CL_KERNEL_ARG_ADDRESS_LOCAL ? "local memory" : "a buffer";
}

/* The driver cannot tell an int from a float, or a long from a buffer. Not all drivers describe arguments. */
static bool check_argument(cl_kernel kernel, cl_uint index, const SwtArgument *argument, bool is_image,
                           GError **error)
{
    cl_kernel_arg_address_qualifier space = 0;
    char type[256] = "";
    if (clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space, NULL) !=
        CL_SUCCESS)
        return true;
    clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_TYPE_NAME, sizeof type, type, NULL);
    bool is_scalar = argument->role == SWT_ARGUMENT_SCALAR;
    const char *given =
        kind_of_argument(is_scalar || argument->role == SWT_ARGUMENT_SAMPLER ? CL_KERNEL_ARG_ADDRESS_PRIVATE
                         : argument->role == SWT_ARGUMENT_LOCAL              ? CL_KERNEL_ARG_ADDRESS_LOCAL
                                                                             : CL_KERNEL_ARG_ADDRESS_GLOBAL);
    if (!g_str_equal(given, kind_of_argument(space)))
        return swt_fail(error, SWT_ERROR_INPUT, "it is %s, but the kernel takes %s (%s)", given,
                        kind_of_argument(space), type);
    if (g_str_has_prefix(type, "image") && g_str_has_suffix(type, "_t") && !is_image)
        return swt_fail(error, SWT_ERROR_INPUT, "it is no Image, but the kernel takes %s", type);
    if (g_str_has_suffix(type, "*") && is_image)
        return swt_fail(error, SWT_ERROR_INPUT, "it is an Image, but the kernel takes %s", type);
    const char *other_types = argument->type.scalar->kind == SWT_NUMBER_REAL ? "^u?(char|short|int|long)\\d*$"
                                                                             : "^(half|float|double)\\d*$";
    bool is_custom = argument->type.scalar->bytes == 1;
    if (is_scalar && !is_custom && g_regex_match_simple(other_types, type, 0, 0))
        return swt_fail(error, SWT_ERROR_INPUT, "its type is %s, but the kernel takes %s",
                        argument->type.scalar->name, type);
    return true;
}

/* What the kernel's pointer leads to; NULL for bytes, a name of the source's own, or a driver that does not
 * say. Atomic updates of reals go through volatile integers, which therefore say nothing either. */
static const SwtScalarType *pointed_type(cl_kernel kernel, cl_uint index)
{
    char name[64] = "";
    cl_kernel_arg_type_qualifier qualifier = 0;
    clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_TYPE_NAME, sizeof name, name, NULL);
    clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER, sizeof qualifier, &qualifier, NULL);
    if (!g_regex_match_simple("^(u?(short|int|long)|half|float|double)\\d*\\*$", name, 0, 0))
        return NULL;
    name[strcspn(name, "0123456789*")] = '\0';
    SwtType type;
    return swt_type_parse(name, &type) &&
                   (type.scalar->kind == SWT_NUMBER_REAL || !(qualifier & CL_KERNEL_ARG_TYPE_VOLATILE))
               ? type.scalar
               : NULL;
}

static bool check_buffer_types(const SwtProblem *problem, cl_kernel kernel, GError **error)
{
    for (cl_uint index = 0; index < problem->passed_count; index++) {
        const SwtArgument *argument = &problem->arguments[index];
        const SwtScalarType *given = argument->type.scalar;
        bool is_real = given->kind == SWT_NUMBER_REAL;
        if (!swt_argument_type_matters(argument))
            continue;
        const SwtScalarType *taken = pointed_type(kernel, index);
        if (taken && (taken->bytes != given->bytes || (taken->kind == SWT_NUMBER_REAL) != is_real))
            return swt_fail(error, SWT_ERROR_INPUT,
                            "Arguments[%u]: the Type of '%s' is %s, but the kernel takes a buffer of %s",
                            index, argument->name, given->name, taken->name);
    }
    return true;
}

/* CL_KERNEL_WORK_GROUP_SIZE is left to the launch: NVIDIA reports less than it can run. */
static void check_limits(const SwtDevice *device, cl_kernel kernel, const SwtLaunch *launch, SwtTrial *trial)
{
    cl_ulong local_bytes = 0;
    size_t required[3] = {0};
    const size_t *local = launch->local;
    clGetKernelWorkGroupInfo(kernel, device->id, CL_KERNEL_LOCAL_MEM_SIZE, sizeof local_bytes, &local_bytes,
                             NULL);
    clGetKernelWorkGroupInfo(kernel, device->id, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof required, required,
                             NULL);
    trial->metrics[SWT_METRIC_LOCAL_MEMORY] = (double)local_bytes;
    if (local_bytes > device->info.local_memory_bytes)
        swt_trial_fail(trial, SWT_STATUS_OVER_LIMIT, SWT_PHASE_LAUNCH,
                       "needs %zu bytes of local memory, and the device has %zu", (size_t)local_bytes,
                       (size_t)device->info.local_memory_bytes);
    else if (required[0] && memcmp(required, local, launch->dimensions * sizeof *local) != 0)
        swt_trial_fail(trial, SWT_STATUS_LAUNCH_FAILED, SWT_PHASE_LAUNCH,
                       "the kernel's reqd_work_group_size is %zux%zux%zu, but the work-group is %zux%zux%zu",
                       required[0], required[1], required[2], local[0], local[1], local[2]);
}

static bool bind_argument(cl_kernel kernel, cl_uint index, SwtLaunchValue value, GError **error)
{
    cl_int status = clSetKernelArg(kernel, index, value.bytes, value.data);
    if (status != CL_INVALID_ARG_SIZE)
        return swt_opencl_succeeded(status, "clSetKernelArg", error);
    char type[256] = "another size";
    clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_TYPE_NAME, sizeof type, type, NULL);
    return swt_fail(error, SWT_ERROR_INPUT, "argument %u has %zu bytes, but the kernel takes %s", index,
                    value.bytes, type);
}

bool swt_opencl_admit(const SwtDevice *device, void *kernel, const SwtProblem *problem,
                      const SwtLaunch *launch, const SwtLaunchValue *values, SwtTrial *trial, GError **error)
{
    cl_uint count = 0;
    clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    if (count != problem->passed_count)
        return swt_fail(error, SWT_ERROR_INPUT,
                        "Arguments: kernel '%s' takes %u arguments, but the file gives %zu",
                        launch->kernel_name, count, problem->passed_count);
    for (cl_uint index = 0; index < count; index++) {
        const SwtArgument *argument = &problem->arguments[index];
        const SwtArgument *owner =
            argument->role == SWT_ARGUMENT_VIEW ? &problem->arguments[argument->view.argument] : argument;
        if (!check_argument(kernel, index, argument, owner->image.type, error) ||
            !bind_argument(kernel, index, values[index], error)) {
            g_prefix_error(error, "Arguments[%u]: ", index);
            return false;
        }
    }
    check_limits(device, kernel, launch, trial);
    return trial->status != SWT_STATUS_OK || check_buffer_types(problem, kernel, error);
}

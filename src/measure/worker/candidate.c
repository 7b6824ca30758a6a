#include "measure/worker/candidate.h"

#include "measure/worker/gate.h"
#include "problem/program.h"
#include "problem/space/config.h"

/* The coordinator has planned every launch before, so planning cannot fail here. */
static cl_program build(const SwtProblem *problem, SwtPrograms *programs, const SwtChoice *configs,
                        size_t count, bool is_gated, SwtTrial *trial)
{
    g_autoptr(GPtrArray) launches = g_ptr_array_new_with_free_func((GDestroyNotify)swt_launch_free);
    size_t width = swt_config_width(problem->space);
    for (size_t member = 0; member < MAX(count, 1); member++)
        g_ptr_array_add(launches, swt_launch_new(problem, count ? configs + member * width : NULL, NULL));
    const SwtLaunch *const *members = (const SwtLaunch *const *)launches->pdata;
    g_autofree char *plain = swt_program_source(problem, members, launches->len);
    g_autofree char *source = is_gated ? swt_gate_source(plain) : g_steal_pointer(&plain);
    g_autofree char *options = g_strconcat(members[0]->options, " -cl-kernel-arg-info", NULL);

    g_autoptr(GError) error = NULL;
    cl_program program = swt_programs_obtain(programs, source, options, &trial->log, &error);
    if (!program)
        swt_trial_fail(trial, swt_programs_failure(error), SWT_PHASE_BUILD, "%s", error->message);
    return program;
}

cl_program swt_candidate_build(const SwtProblem *problem, SwtPrograms *programs, const SwtChoice *configs,
                               size_t count, SwtTrial *trial)
{
    return build(problem, programs, configs, count, false, trial);
}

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

static bool bind_argument(const SwtCandidate *candidate, cl_uint index, const SwtBuffer *buffer,
                          GError **error)
{
    const SwtLaunchValue *value = &candidate->launch->values[index];
    if (buffer->sampler)
        return SWT_OPENCL(error, clSetKernelArg, candidate->kernel, index, sizeof(cl_sampler),
                          &buffer->sampler);
    return SWT_OPENCL(error, clSetKernelArg, candidate->kernel, index, value->bytes ?: sizeof(cl_mem),
                      value->bytes ? value->data : &buffer->data);
}

static bool bind_arguments(const SwtCandidate *candidate, const SwtBuffers *buffers, GError **error)
{
    cl_uint count = 0;
    clGetKernelInfo(candidate->kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    if (count != buffers->problem->passed_count)
        return swt_fail(error, SWT_ERROR_INPUT,
                        "Arguments: kernel '%s' takes %u arguments, but the file gives %zu",
                        candidate->launch->kernel_name, count, buffers->problem->passed_count);
    for (cl_uint index = 0; index < count; index++) {
        const SwtBuffer *buffer = &buffers->buffers[index];
        const SwtArgument *argument = buffer->argument;
        const SwtArgument *owner = argument->role == SWT_ARGUMENT_VIEW
                                       ? buffers->buffers[argument->view.argument].argument
                                       : argument;
        if (!check_argument(candidate->kernel, index, argument, owner->image.type, error) ||
            !bind_argument(candidate, index, buffer, error)) {
            g_prefix_error(error, "Arguments[%u]: ", index);
            return false;
        }
    }
    return true;
}

/* CL_KERNEL_WORK_GROUP_SIZE is left to the launch: NVIDIA reports less than it can run. */
static bool check_limits(const SwtCandidate *candidate, const SwtDevice *device, SwtTrial *trial)
{
    cl_ulong local_bytes = 0;
    size_t required[3] = {0};
    const size_t *local = candidate->launch->local;
    clGetKernelWorkGroupInfo(candidate->kernel, device->id, CL_KERNEL_LOCAL_MEM_SIZE, sizeof local_bytes,
                             &local_bytes, NULL);
    clGetKernelWorkGroupInfo(candidate->kernel, device->id, CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
                             sizeof required, required, NULL);
    trial->metrics[SWT_METRIC_LOCAL_MEMORY] = (double)local_bytes;
    if (local_bytes > device->info.local_memory_bytes)
        swt_trial_fail(trial, SWT_STATUS_OVER_LIMIT, SWT_PHASE_LAUNCH,
                       "needs %zu bytes of local memory, and the device has %zu", (size_t)local_bytes,
                       (size_t)device->info.local_memory_bytes);
    else if (required[0] && memcmp(required, local, candidate->launch->dimensions * sizeof *local) != 0)
        swt_trial_fail(trial, SWT_STATUS_LAUNCH_FAILED, SWT_PHASE_LAUNCH,
                       "the kernel's reqd_work_group_size is %zux%zux%zu, but the work-group is %zux%zux%zu",
                       required[0], required[1], required[2], local[0], local[1], local[2]);
    return trial->status == SWT_STATUS_OK;
}

bool swt_candidate_load(SwtCandidate *candidate, const SwtBuffers *buffers, SwtPrograms *programs,
                        SwtPart code, size_t position, SwtTrial *trial, SwtAftermath *aftermath)
{
    const SwtProblem *problem = buffers->problem;
    const SwtChoice *config = code.data;
    size_t width = swt_config_width(problem->space);
    size_t members = config ? code.size / (width * sizeof *config) - 1 : 0;
    bool is_gated = position == SWT_GATED_POSITION;
    cl_program program =
        is_gated ? build(problem, programs, config, 1, true, trial)
                 : build(problem, programs, config ? config + width : NULL, members, false, trial);
    if (!program)
        return false;

    *candidate = (SwtCandidate){.launch = swt_launch_new(problem, config, NULL)};
    g_autofree char *name = swt_program_kernel_name(candidate->launch, is_gated ? 0 : position);
    g_autoptr(GError) error = NULL;
    cl_int status = CL_SUCCESS;
    candidate->kernel = clCreateKernel(program, name, &status);
    if (status == CL_INVALID_KERNEL_NAME)
        g_set_error(&error, SWT_ERROR, SWT_ERROR_INPUT, "KernelName: the source has no kernel '%s'",
                    candidate->launch->kernel_name);
    else if (swt_opencl_succeeded(status, "clCreateKernel", &error) &&
             bind_arguments(candidate, buffers, &error))
        return check_limits(candidate, buffers->device, trial);
    aftermath->is_misdeclared = error->domain == SWT_ERROR || error->code == CL_INVALID_ARG_SIZE;
    aftermath->is_damaged = aftermath->is_doubtful = !aftermath->is_misdeclared;
    swt_trial_fail(trial, SWT_STATUS_LAUNCH_FAILED, SWT_PHASE_LAUNCH, "%s", error->message);
    return false;
}

void swt_candidate_clear(SwtCandidate *candidate)
{
    g_clear_pointer(&candidate->kernel, clReleaseKernel);
    g_clear_pointer(&candidate->launch, swt_launch_free);
}

/* What the driver tells of a built program. */
#include "backend/log.h"
#include "backend/opencl/opencl.h"
#include "backend/programs.h"

#include <math.h>

static void inspect_kernel(const SwtDevice *device, cl_kernel kernel, SwtFeatures *features)
{
#define QUERY(name, type, feature)                                                                          \
    do {                                                                                                    \
        type answer = 0;                                                                                    \
        if (clGetKernelWorkGroupInfo(kernel, device->id, name, sizeof answer, &answer, NULL) == CL_SUCCESS) \
            features->values[feature] = fmax(features->values[feature], (double)answer);                    \
    } while (0)
    QUERY(CL_KERNEL_PRIVATE_MEM_SIZE, cl_ulong, SWT_FEATURE_private_memory_bytes);
    QUERY(CL_KERNEL_LOCAL_MEM_SIZE, cl_ulong, SWT_FEATURE_local_memory_bytes);
    QUERY(CL_KERNEL_WORK_GROUP_SIZE, size_t, SWT_FEATURE_kernel_group_size_limit);
    QUERY(CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, size_t, SWT_FEATURE_preferred_group_multiple);
#undef QUERY
}

static char *program_names(cl_program program)
{
    size_t size = 0;
    clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, 0, NULL, &size);
    char *names = g_malloc0(size + 1);
    clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, size, names, NULL);
    return names;
}

void swt_opencl_inspect(const SwtDevice *device, SwtPrograms *programs, SwtProgramText text,
                        const char *kernel, SwtFeatures *features)
{
    g_autofree char *verbose =
        g_strconcat(text.options, device->info.has_nvidia_options ? " -cl-nv-verbose" : "", NULL);
    text.options = verbose;
    cl_program program = swt_programs_obtain(programs, text, NULL, NULL);
    if (!program)
        return;
    g_autofree char *log = swt_programs_log(programs, text),
                    *list = kernel ? g_strdup(kernel) : program_names(program);
    swt_log_read_resources(log, kernel, features);
    g_auto(GStrv) names = g_strsplit(list, ";", -1);
    for (char **name = names; *name; name++) {
        cl_kernel built = clCreateKernel(program, *name, NULL);
        if (!built)
            continue;
        inspect_kernel(device, built, features);
        clReleaseKernel(built);
    }
}

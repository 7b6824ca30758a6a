#include "measure/worker/resources.h"

#include <math.h>

static void raise_to(SwtFeatures *features, SwtFeatureId id, double value)
{
    features->values[id] = fmax(features->values[id], value);
}

static void read_figure(const char *report, const char *pattern, SwtFeatures *features, SwtFeatureId id)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autofree char *digits = g_regex_match(regex, report, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
    raise_to(features, id, digits ? g_ascii_strtod(digits, NULL) : NAN);
}

void swt_resources_read_log(const char *log, const char *kernel, SwtFeatures *features)
{
    g_auto(GStrv) reports = g_strsplit(log, "Compiling entry function '", -1);
    g_autofree char *start = g_strconcat(kernel ?: "", kernel ? "'" : "", NULL);
    for (char **report = reports + (*reports != NULL); *report; report++) {
        if (!g_str_has_prefix(*report, start))
            continue;
        read_figure(*report, "Used (\\d+) registers", features, SWT_FEATURE_registers);
        read_figure(*report, "(\\d+) bytes spill stores", features, SWT_FEATURE_spill_bytes);
    }
}

static void inspect_kernel(const SwtDevice *device, cl_kernel kernel, SwtFeatures *features)
{
#define QUERY(name, type, feature)                                                                          \
    do {                                                                                                    \
        type answer = 0;                                                                                    \
        if (clGetKernelWorkGroupInfo(kernel, device->id, name, sizeof answer, &answer, NULL) == CL_SUCCESS) \
            raise_to(features, feature, (double)answer);                                                    \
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

void swt_resources_inspect(const SwtDevice *device, SwtPrograms *programs, const char *source,
                           const char *options, const char *kernel, SwtFeatures *features)
{
    g_autofree char *verbose =
        g_strconcat(options, device->info.has_nvidia_options ? " -cl-nv-verbose" : "", NULL);
    cl_program program = swt_programs_obtain(programs, source, verbose, NULL, NULL);
    if (!program)
        return;
    g_autofree char *log = swt_programs_log(programs, source, verbose),
                    *list = kernel ? g_strdup(kernel) : program_names(program);
    swt_resources_read_log(log, kernel, features);
    g_auto(GStrv) names = g_strsplit(list, ";", -1);
    for (char **name = names; *name; name++) {
        cl_kernel built = clCreateKernel(program, *name, NULL);
        if (!built)
            continue;
        inspect_kernel(device, built, features);
        clReleaseKernel(built);
    }
}

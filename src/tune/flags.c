#include "tune/flags.h"

static const SwtDeviceFlag nvidia_registers = {
    "nv_registers",
    (const char *const[]){"", "-cl-nv-maxrregcount=32", "-cl-nv-maxrregcount=64", "-cl-nv-maxrregcount=96",
                          "-cl-nv-maxrregcount=128", "-cl-nv-maxrregcount=255", NULL},
};

/* Every OpenCL compiler has these. Each implies those before it. */
static const SwtDeviceFlag math = {
    "cl_math",
    (const char *const[]){"", "-cl-mad-enable", "-cl-unsafe-math-optimizations", "-cl-fast-relaxed-math",
                          NULL},
};

static const SwtDeviceFlag denormals = {"cl_denormals",
                                        (const char *const[]){"", "-cl-denorms-are-zero", NULL}};

void swt_flags_add(SwtProblem *problem, const SwtDeviceInfo *device, SwtFlagLevel level)
{
    if (level >= SWT_FLAGS_SAFE && device->has_nvidia_options)
        swt_problem_add_flag(problem, &nvidia_registers);
    if (level >= SWT_FLAGS_FAST) {
        swt_problem_add_flag(problem, &math);
        swt_problem_add_flag(problem, &denormals);
    }
}

#include "problem/flags.h"

#include "problem/launch.h"

#include <string.h>

static const SwtDeviceFlag nvidia_registers = {
    "nv_registers",
    (const char *const[]){"", "-cl-nv-maxrregcount=32", "-cl-nv-maxrregcount=64", "-cl-nv-maxrregcount=96",
                          "-cl-nv-maxrregcount=128", "-cl-nv-maxrregcount=255", NULL},
};

/* Every OpenCL compiler has these. Each implies those before it. */
static const SwtDeviceFlag math = {
    SWT_MATH_FLAG,
    (const char *const[]){"", "-cl-mad-enable", "-cl-unsafe-math-optimizations", "-cl-fast-relaxed-math",
                          NULL},
};

static const SwtDeviceFlag denormals = {"cl_denormals",
                                        (const char *const[]){"", "-cl-denorms-are-zero", NULL}};

const SwtDeviceFlag swt_restrict_flag = {"cl_restrict", (const char *const[]){"", SWT_RESTRICT_OPTION, NULL}};
const SwtDeviceFlag swt_unroll_flag = {"cl_unroll", (const char *const[]){"", SWT_UNROLL_OPTION, NULL}};

/* Launch bounds, with the blocks that a multiprocessor must hold, or a cap; ptxas takes only one of the two.
 */
#define BOUNDS "-Xptxas=--maxntid=" SWT_THREADS_MARK
static const SwtDeviceFlag cuda_registers = {
    "cuda_registers",
    (const char *const[]){"", BOUNDS, BOUNDS " -Xptxas=--minnctapersm=1", BOUNDS " -Xptxas=--minnctapersm=2",
                          BOUNDS " -Xptxas=--minnctapersm=4", "--maxrregcount=32", "--maxrregcount=64",
                          "--maxrregcount=128", NULL},
};

static const SwtDeviceFlag cuda_ptxas = {
    "cuda_ptxas",
    (const char *const[]){"", "-Xptxas=--register-usage-level=0", "-Xptxas=--register-usage-level=10",
                          "-Xptxas=--def-load-cache=cg", NULL},
};

static const SwtDeviceFlag cuda_math = {
    "cuda_math", (const char *const[]){"", "--prec-div=false --prec-sqrt=false", "--use_fast_math", NULL}};

/* Flags, with the least level that offers each. */
static const struct {
    const SwtDeviceFlag *flag;
    const char *language;
    SwtFlagLevel level;
    bool needs_nvidia;
} offered[] = {
    {&nvidia_registers, "OpenCL", SWT_FLAGS_SAFE, true}, {&math, "OpenCL", SWT_FLAGS_FAST, false},
    {&denormals, "OpenCL", SWT_FLAGS_FAST, false},       {&cuda_registers, "CUDA", SWT_FLAGS_SAFE, true},
    {&cuda_ptxas, "CUDA", SWT_FLAGS_SAFE, true},         {&cuda_math, "CUDA", SWT_FLAGS_FAST, true},
};

SwtFlagList swt_flags_offered(const SwtDeviceInfo *device, SwtFlagLevel level)
{
    SwtFlagList list = {0};
    size_t count = 0;
    for (size_t index = 0; index < G_N_ELEMENTS(offered); index++)
        if (level >= offered[index].level && g_str_equal(device->language, offered[index].language) &&
            (device->has_nvidia_options || !offered[index].needs_nvidia))
            list.items[count++] = offered[index].flag;
    return list;
}

static bool offers(const SwtDeviceFlag *flag, const char *name, const char *value)
{
    for (const char *const *each = flag->values; *each && strcmp(name, flag->name) == 0; each++)
        if (strcmp(*each, value) == 0)
            return true;
    return false;
}

SwtFlagLevel swt_flag_level(const char *name, const char *value)
{
    for (size_t index = 0; index < G_N_ELEMENTS(offered); index++)
        if (offers(offered[index].flag, name, value))
            return offered[index].level;
    if (strcmp(name, SWT_OWN_GROUP_FLAG) == 0 && swt_options_own_group(value, (size_t[3]){0}))
        return SWT_FLAGS_SAFE;
    return offers(&swt_restrict_flag, name, value) || offers(&swt_unroll_flag, name, value) ? SWT_FLAGS_SAFE
                                                                                            : SWT_FLAGS_NONE;
}

#include "problem/flags.h"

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

SwtFlagList swt_flags_offered(const SwtDeviceInfo *device, SwtFlagLevel level)
{
    SwtFlagList list = {0};
    size_t count = 0;
    if (level >= SWT_FLAGS_SAFE && device->has_nvidia_options)
        list.items[count++] = &nvidia_registers;
    if (level >= SWT_FLAGS_FAST) {
        list.items[count++] = &math;
        list.items[count++] = &denormals;
    }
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
    if (offers(&math, name, value) || offers(&denormals, name, value) ||
        offers(&swt_restrict_flag, name, value))
        return SWT_FLAGS_FAST;
    return offers(&nvidia_registers, name, value) ? SWT_FLAGS_SAFE : SWT_FLAGS_NONE;
}

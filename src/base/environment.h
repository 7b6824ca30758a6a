/* The variables from which drivers take build options, or that change what their compilers define. */
#pragma once

#include <stdint.h>
#include <stdlib.h>

enum { SWT_OPTION_VARIABLES = 8 }; /* the first so many hold options for the compiler */

static inline const char *swt_build_variable(size_t index)
{
    static const char *const names[] = {"POCL_EXTRA_BUILD_FLAGS",
                                        "AMD_OCL_BUILD_OPTIONS",
                                        "AMD_OCL_BUILD_OPTIONS_APPEND",
                                        "CLOVER_EXTRA_BUILD_OPTIONS",
                                        "CLOVER_EXTRA_COMPILE_OPTIONS",
                                        "OCLGRIND_BUILD_OPTIONS",
                                        "InjectApiBuildOptions",
                                        "InjectInternalBuildOptions",
                                        "AMD_OCL_LINK_OPTIONS",
                                        "AMD_OCL_LINK_OPTIONS_APPEND",
                                        "CLOVER_EXTRA_LINK_OPTIONS",
                                        "CLOVER_DEVICE_CLC_VERSION_OVERRIDE",
                                        "RUSTICL_CL_VERSION",
                                        "RUSTICL_FEATURES",
                                        NULL};
    return names[index];
}

/* Of their values in this process, by FNV-1a; 0 where all are unset or empty. */
static inline uint64_t swt_build_environment(void)
{
    uint64_t digest = 0;
    for (size_t index = 0; swt_build_variable(index); index++)
        for (const char *c = getenv(swt_build_variable(index)); c && *c; c++)
            digest = (digest ^ (index << 8 | (unsigned char)*c)) * 0x100000001b3;
    return digest;
}

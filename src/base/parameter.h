/* Tuning parameters and configurations. */
#pragma once

#include "base/expression/value.h"

/* The position of a value in its parameter's list. A configuration is an array with one choice a parameter.
 */
/* In a build option, stands for the size of the work-group. */
#define SWT_THREADS_MARK "{threads}"

typedef uint32_t SwtChoice;

typedef enum {
    SWT_PARAMETER_MACRO,       /* reaches the kernel as a macro, the launch through expressions */
    SWT_PARAMETER_FLAG,        /* its text joins the build options */
    SWT_PARAMETER_DEVICE_FLAG, /* a flag that swarmtune offers; its first value is "", which seldom loses */
} SwtParameterRole;

typedef struct {
    const char *name;
    const SwtValue *values; /* distinct scalars; numbers are ordered by size, texts are categories */
    size_t value_count;
    SwtParameterRole role;
    bool sets_group_size; /* a factor of the work-group's size */
} SwtParameter;

/* A build flag to search beside the file's parameters. The first value is "". */
typedef struct {
    const char *name;
    const char *const *values; /* NULL-terminated */
} SwtDeviceFlag;

/* The application's kernels, and the arguments that it has set. */
#pragma once

#include "capture/layer/build.h"
#include "capture/layer/memory.h"

typedef enum {
    SWT_HELD_NOTHING,
    SWT_HELD_BYTES,
    SWT_HELD_SIZE, /* local memory, or a NULL buffer */
    SWT_HELD_SHARED_POINTER,
} SwtHeldKind;

typedef struct {
    SwtHeldKind kind;
    size_t bytes;
    uint64_t version; /* the kernel's, when this was set */
    union {
        void *handle;
        unsigned char small[16];
    };
    unsigned char *large; /* for more bytes than `small` holds */
    SwtMemory memory;     /* after swt_kernel_review: its root is NULL if the argument is none */
} SwtHeld;

/* OpenCL lets several threads launch a kernel at once, but only one use it while arguments are set. */
typedef struct {
    SwtTrackedObject record;
    cl_program program;
    SwtBuild *build;
    char *name;
    bool has_execution_info; /* it may reach shared virtual memory through its data */
    uint64_t version;        /* counts the arguments set */
    SwtRoutine *_Atomic routine;

    pthread_mutex_t lock; /* guards what launches change: the review and the rebuilt kernels */
    _Atomic uint64_t reviewed_version;
    SwtObstacle obstacle; /* of the arguments */
    bool is_aliased;      /* two of them overlap in memory that kernels may write */
    SwtRebuiltKernel *rebuilt_kernels;

    cl_uint argument_count;
    SwtHeld arguments[];
} SwtLayerKernel;

SwtLayerKernel *swt_kernel_find(cl_kernel handle);

static inline const void *swt_held_value(const SwtHeld *held)
{
    return held->kind != SWT_HELD_BYTES ? NULL : held->bytes > sizeof held->small ? held->large : held->small;
}

/* Brings `obstacle`, `is_aliased` and each argument's `memory` up to date. */
void swt_kernel_review(SwtLayerKernel *kernel);

/* The kernel's routine on a device; `bind` finds the entry of a new one. NULL without memory. */
SwtRoutine *swt_kernel_routine(SwtLayerKernel *kernel, cl_device_id device,
                               void (*bind)(const SwtLayerKernel *kernel, SwtRoutine *routine));

/* What `apply` does when the first kernel of a build is made. */
void swt_apply_prepare(const SwtLayerKernel *kernel);

/* One build of a program. Its kernels hold it, so they keep their meaning if the program is built again. */
#pragma once

#include "capture/layer/layer.h"
#include "capture/layer/source.h"

#include <pthread.h>

/* A kernel of a build on one device. Applications make a cl_kernel for each launch, so state belongs here. */
typedef struct SwtRoutine {
    struct SwtRoutine *next;
    cl_device_id device;
    SwtObstacle obstacle;
    void *entry;           /* the mode's: its place in the shared memory, or NULL */
    SwtGroupLimits limits; /* the device's */
    cl_uint compute_units;
    char name[];
} SwtRoutine;

/* The same source with more options. */
typedef struct SwtVariant {
    struct SwtVariant *next;
    cl_device_id device;
    const char *flags;
    cl_program program; /* NULL until it is built, and if that failed */
    bool was_tried;
    double forgone_ms; /* what it would have saved so far */
} SwtVariant;

/* A kernel of a variant, which stands in for one of the application's. */
typedef struct SwtRebuiltKernel {
    struct SwtRebuiltKernel *next;
    const SwtRoutine *routine;
    const SwtVariant *variant;
    cl_kernel kernel;
    uint64_t version; /* of the arguments that it has */
} SwtRebuiltKernel;

typedef struct {
    atomic_uint references;
    SwtObstacle obstacle; /* with one, the source and the hash are empty */
    SwtSource source;
    char hash[SWT_HASH_SIZE];
    uint64_t environment;    /* swt_build_environment, when it was built */
    _Atomic double build_ms; /* what building the source took */
    atomic_bool has_kernels;

    pthread_mutex_t lock; /* guards the lists */
    SwtRoutine *routines;
    SwtVariant *variants;
    SwtRebuiltKernel *spares; /* of kernels that were released */
} SwtBuild;

/* Takes the contents of `source`, which may be NULL with an obstacle. NULL without memory. */
SwtBuild *swt_build_new(SwtSource *source, SwtObstacle obstacle);

/* Both take NULL. */
SwtBuild *swt_build_retain(SwtBuild *build);
void swt_build_release(SwtBuild *build);

/* Notes on disk which source a binary came from, for applications that keep binaries between runs. */
void swt_build_remember(const SwtBuild *build, const void *binary, size_t bytes);

/* The build that gave the binary, or one with SWT_OBSTACLE_BINARY. */
SwtBuild *swt_build_recall(const void *binary, size_t bytes);

/* What the processes of an application record under `capture`: counts in shared memory, and a file for each
 * launch that was sampled. The command turns both into problems once the application has ended. */
#pragma once

#include "capture/layer/shared.h"

#include <pthread.h>

#define SWT_SAMPLES_FOLDER "samples"
#define SWT_DATA_FOLDER "data"
#define SWT_PROGRAMS_FOLDER "programs"

enum {
    SWT_LEDGER_KERNELS = 16384,
    SWT_LEDGER_USES = 1 << 18,
    SWT_EXACT_CLASSES = 8,
    SWT_CLASSES = 40,
    SWT_FILE_NAME_SIZE = 48,
};

/* Launches of one kernel that are alike. The first sizes seen get a class each; later ones share a class with
 * those of about as many work-items. */
typedef struct {
    SwtNDRange range; /* of its first launch */
    bool is_aliased;
    bool is_being_sampled;
    uint64_t launches, timed_launches;
    double items, time_ms; /* of all launches; of the timed ones */
    bool time_is_rough;    /* it is the host's of a first launch, at which the driver may have compiled */

    uint32_t sample; /* the number of its file in SWT_SAMPLES_FOLDER, or 0 */
    double sample_ms;
    bool sample_is_idle; /* the launch changed no memory */
} SwtLaunchClass;

typedef struct {
    char program[SWT_HASH_SIZE]; /* empty without a source */
    char name[SWT_NAME_SIZE], device[SWT_NAME_SIZE];
    SwtGroupLimits limits;
    bool is_processor;
    atomic_bool lacks_clock; /* its last event gave no time; at first, its device has no timer */
    SwtObstacle obstacle;    /* the last one met */
    unsigned class_count;
    SwtLaunchClass classes[SWT_CLASSES];
} SwtLedgerKernel;

/* A sample's claim on a file, which is named by its contents and lasts as long as any claim. */
typedef struct {
    uint32_t sample;
    uint64_t bytes;
    char file[SWT_FILE_NAME_SIZE];
} SwtFileUse;

typedef struct {
    SwtShared shared;
    char folder[PATH_MAX];
    uint64_t byte_limit;
    unsigned samples_per_kernel;
    bool folder_is_new;

    pthread_mutex_t lock; /* robust and shared between processes; guards all below */
    bool is_closed;       /* nothing more may be written */
    uint64_t bytes;
    double time_ms;             /* of all timed launches */
    uint64_t unlisted_launches; /* of kernels that found no room here */
    uint32_t last_sample, kernel_count, use_count;
    SwtLedgerKernel kernels[SWT_LEDGER_KERNELS];
    SwtFileUse uses[SWT_LEDGER_USES];
} SwtLedger;

/* A process may die while it holds the lock; every change is ordered so that what it leaves is usable. */
static inline void swt_ledger_lock(SwtLedger *ledger)
{
    if (pthread_mutex_lock(&ledger->lock) != 0)
        pthread_mutex_consistent(&ledger->lock);
}

/* With the untimed launches taken to last as long as the others. */
static inline double swt_class_time_ms(const SwtLaunchClass *class)
{
    return class->timed_launches ? class->time_ms * (double)class->launches / (double)class->timed_launches
                                 : 0;
}

static inline double swt_kernel_time_ms(const SwtLedgerKernel *kernel)
{
    double sum = 0;
    for (unsigned index = 0; index < kernel->class_count; index++)
        sum += swt_class_time_ms(&kernel->classes[index]);
    return sum;
}

/* A sample's file holds an SwtSample, its regions, its arguments, the bytes of its values one after another,
 * and the build options with their NUL. */
typedef struct {
    SwtNDRange range;
    unsigned region_count, argument_count;
    bool is_aliased;
} SwtSample;

typedef struct {
    uint32_t type; /* 0 for a buffer */
    uint32_t channel_order, channel_type;
    size_t width, height, depth, layers; /* 0 where the type has none */
} SwtImageShape;

/* An image, or the bytes of a buffer that one argument or several overlapping ones reach. */
typedef struct {
    size_t bytes;
    SwtImageShape image;
    char before[SWT_FILE_NAME_SIZE];
    char after[SWT_FILE_NAME_SIZE]; /* empty where the launch could not be waited for */
} SwtRegion;

typedef struct {
    uint32_t is_normalized, addressing, filter;
} SwtSamplerState;

typedef enum { SWT_SAMPLED_VALUE, SWT_SAMPLED_LOCAL, SWT_SAMPLED_MEMORY, SWT_SAMPLED_SAMPLER } SwtSampledKind;

typedef struct {
    SwtSampledKind kind;
    size_t bytes;
    unsigned region;
    size_t offset; /* within the region */
    SwtSamplerState sampler;
} SwtSampledArgument;

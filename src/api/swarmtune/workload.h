/* A workload: several kernels and the host code between them, which swarmtune times and verifies as a whole.
 * A user's workload is a shared object that exports `const SwtWorkload swt_workload`. It links with nothing
 * of swarmtune's: all services come through SwtHost. Expressions are in the Python subset of problem files.
 */
#ifndef SWARMTUNE_WORKLOAD_H
#define SWARMTUNE_WORKLOAD_H

#include "workload_declaration.h"

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <CL/cl.h>

/* A kernel's argument. A list of them ends with a size of 0. */
typedef struct {
    size_t size;
    const void *value;
} SwtKernelArgument;

#define SWT_ARGUMENT(variable)        \
    {                                 \
        sizeof(variable), &(variable) \
    }
#define SWT_LOCAL_ARGUMENT(bytes) \
    {                             \
        bytes, NULL               \
    }
#define SWT_ARGUMENTS(...) ((const SwtKernelArgument[]){__VA_ARGS__, {0, NULL}})

typedef struct {
    unsigned dimensions;
    size_t global[3]; /* work-items, which are rounded up to whole work-groups; 0 launches nothing */
    size_t local[3];
} SwtRange;

typedef enum {
    SWT_FAULT_INPUT,  /* a bad file or setting: the run ends */
    SWT_FAULT_LIMIT,  /* this configuration asks too much of the device: over_limit */
    SWT_FAULT_RESULT, /* wrong_result */
} SwtFault;

/* The first failure sticks. After it every service does nothing, buffers and kernels are NULL, and `read`
 * gives zeros, so a workload need only look at `failed` before it relies on what it has read. */
struct SwtHost {
    bool failed;
    void (*fail)(SwtHost *host, SwtFault fault, const char *format, ...)
        __attribute__((format(printf, 3, 4)));

    /* During `load`: declares a feature of the input, under a name that lasts as long as the workload. */
    void (*feature)(SwtHost *host, const char *name, double value);
    /* The value of one of the workload's settings, or NULL where the user gave none. */
    const char *(*setting)(SwtHost *host, const char *name);

    /* The rest is for the calls after `load`. */
    cl_device_id device;
    cl_context context;
    cl_command_queue queue; /* in order */
    size_t max_buffer_bytes, global_memory_bytes;

    /* A constant's value; during `reset`, `run` and `verify` also a parameter's. */
    long (*integer)(SwtHost *host, const char *name);
    const char *(*text)(SwtHost *host, const char *name);

    /* A kernel as the present configuration builds it. The host owns it. During `upload` the configuration is
     * the default one. */
    cl_kernel (*kernel)(SwtHost *host, const char *program, const char *name);
    void (*launch)(SwtHost *host, cl_kernel kernel, SwtRange range, const SwtKernelArgument *arguments);

    /* Buffers come from a pool, with undefined contents; 0 bytes are allowed. One may be released as soon as
     * its last use is queued. Releasing NULL does nothing. */
    cl_mem (*acquire)(SwtHost *host, size_t bytes);
    void (*release)(SwtHost *host, cl_mem buffer);

    /* `write` and `read` wait for the queue; `fill` only joins it. Each allows 0 bytes. */
    void (*write)(SwtHost *host, cl_mem buffer, size_t offset, size_t bytes, const void *source);
    void (*read)(SwtHost *host, cl_mem buffer, size_t offset, size_t bytes, void *target);
    void (*fill)(SwtHost *host, cl_mem buffer, size_t offset, size_t bytes, unsigned char byte);

    /* During `load`, and optional: says what the settings amount to, defaults included, and the inputs too if
     * none is a file. Jobs with equal texts and files share their results, however their settings are spelt.
     */
    void (*identify)(SwtHost *host, const char *format, ...) __attribute__((format(printf, 2, 3)));

    /* After `load`: builds a text that no declared program can give, such as one with a user's code in it, or
     * finds it built. The caller releases the program. NULL is not yet a failure: `log` then has the
     * compiler's messages. */
    cl_program (*build)(SwtHost *host, const char *source, const char *options, char *log, size_t log_size);
};

#endif

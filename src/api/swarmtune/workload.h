/* A workload: several kernels and the host code between them, which swarmtune times and verifies as a whole.
 * A user's workload is a shared object that exports `const SwtWorkload swt_workload`. It links with nothing
 * of swarmtune's: all services come through SwtHost. Expressions are in the Python subset of problem files.
 */
#ifndef SWARMTUNE_WORKLOAD_H
#define SWARMTUNE_WORKLOAD_H

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <CL/cl.h>
#include <stdbool.h>
#include <stddef.h>

#define SWT_WORKLOAD_VERSION 1

/* Constants, which every expression can read, are the input's features and the device's: device_is_processor,
 * device_is_nvidia, device_nvidia_major (of the compute capability, or 0), device_has_double,
 * device_compute_units, device_max_group_size, device_local_memory_bytes. */
typedef struct {
    const char *name;
    const char *values;        /* an expression of the constants that gives a list */
    const char *default_value; /* an expression of the constants that gives one of the values */
    /* NULL, or a condition without which the parameter has no effect, and keeps its default. */
    const char *when;
    bool is_flag; /* its values are build options, for the programs that read it */
    bool sets_group_size;
} SwtWorkloadParameter;

/* A program is built once for each set of values of the names that it reads, and for no other reason. */
typedef struct {
    const char *name;
    const char *const *sources; /* texts that are joined; NULL-terminated */
    const char *options;        /* or NULL */
    /* Parameters and constants, separated by spaces. Each becomes a macro. A text also defines NAME_TEXT as
     * 1, so that `#if METHOD_hash` works. */
    const char *reads;
    const char *when; /* NULL, or a condition without which it is not used, and so not built */
} SwtWorkloadProgram;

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
typedef struct SwtHost SwtHost;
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

/* Lists end with an entry of zeros. Calls report failure through the host. */
typedef struct {
    unsigned version; /* SWT_WORKLOAD_VERSION */
    const char *name;
    const char *const *settings; /* the names that --set accepts; NULL for none */
    const SwtWorkloadParameter *parameters;
    const char *const *conditions; /* NULL for none */
    const SwtWorkloadProgram *programs;

    /* Reads the input files, a NULL-terminated list, declares their features and returns the workload's
     * state. It does not touch the device. */
    void *(*load)(SwtHost *host, const char *const *inputs);
    /* Puts the input on the device, once. */
    void (*upload)(SwtHost *host, void *state);
    /* Before each run, untimed: releases what the last run made, and restores what it changed. That run may
     * have failed, or had another configuration. */
    void (*reset)(SwtHost *host, void *state);
    /* The timed part, until the queue is empty. */
    void (*run)(SwtHost *host, void *state);
    /* Checks the last run's result, and returns its relative error. */
    double (*verify)(SwtHost *host, void *state);
    /* Frees the state, also after a failure. Buffers are released by the host. */
    void (*unload)(void *state);
} SwtWorkload;

#endif

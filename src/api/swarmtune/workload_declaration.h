/* What a workload declares, which needs no OpenCL. Workloads include <swarmtune/workload.h>. */
#ifndef SWARMTUNE_WORKLOAD_DECLARATION_H
#define SWARMTUNE_WORKLOAD_DECLARATION_H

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

typedef struct SwtHost SwtHost;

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

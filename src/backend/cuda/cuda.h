/* What the parts of the CUDA back end share. Memory and objects are addresses on the device. */
#pragma once

#include "backend/cuda/libraries.h"

extern const SwtBackend swt_cuda_backend;

/* A device's `context`. */
typedef struct {
    void *handle;
    void *start, *end;  /* events */
    gint *queued_count; /* of timed launches, in memory that the device reads */
} SwtCudaContext;

bool swt_cuda_list(GArray *devices, GError **error);
bool swt_cuda_open(SwtDevice *device, GError **error);

/* Starts the driver and makes the context, unless that is done. A worker that only builds never needs to. */
bool swt_cuda_start(const SwtDevice *device, GError **error);

/* A GRcBox. Its `module` is loaded for its first kernel. */
typedef struct {
    GBytes *cubin;
    char *entry;     /* the mangled name of the launch's kernel; empty without a launch */
    char *signature; /* a mangled name that holds a code for each of that kernel's parameters */
    void *module;
} SwtCudaProgram;

void *swt_cuda_build(const SwtDevice *device, SwtProgramText text, char **log, GError **error);
GBytes *swt_cuda_save_program(void *handle);
void *swt_cuda_load_program(const SwtDevice *device, GBytes *bytes, SwtProgramText text);
void swt_cuda_release_program(void *program);
void swt_cuda_inspect(const SwtDevice *device, SwtPrograms *programs, SwtProgramText text, const char *kernel,
                      SwtFeatures *features);

/* C++ that goes before a source, and the expression whose mangled name is then a kernel's signature. */
extern const char swt_cuda_signature_source[];
#define SWT_CUDA_SIGNATURE "swarmtune_signature<decltype(swarmtune_describe(%s))>"

/* Fails with SWT_ERROR_INPUT where the problem's arguments do not fit the signature. */
bool swt_cuda_check_signature(const char *signature, const SwtProblem *problem, const SwtLaunch *launch,
                              GError **error);

void *swt_cuda_create_kernel(const SwtDevice *device, void *handle, const char *name, GError **error);
void swt_cuda_release_kernel(void *handle);
bool swt_cuda_admit(const SwtDevice *device, void *handle, const SwtProblem *problem, const SwtLaunch *launch,
                    const SwtLaunchValue *values, SwtTrial *trial, GError **error);
bool swt_cuda_launch(const SwtDevice *device, void *handle, const SwtLaunch *sizes,
                     const SwtLaunchValue *values, SwtLaunchTimer *timer, GError **error);

/* What one configuration means: the code to build and the way to launch it. */
#pragma once

#include "problem/problem.h"

typedef struct {
    size_t bytes; /* of a scalar or of local memory; 0 for others */
    void *data;   /* a scalar's value, else NULL */
} SwtLaunchValue;

typedef struct {
    char *kernel_name; /* in CUDA a C++ name, such as "blas::scale<float, 4>" */
    char *options;     /* CompilerOptions and flag parameters, without include paths */
    char *defines;     /* "#define" lines for just the macros that the source can read, in a fixed order */
    bool is_reference;
    unsigned dimensions;
    size_t global[3]; /* work-items */
    size_t local[3];  /* all 0: the driver chooses */
    size_t offset[3];
    size_t shared_bytes;    /* CUDA's dynamic shared memory */
    SwtLaunchValue *values; /* one an argument */
    size_t value_count;
} SwtLaunch;

/* Plans `config`, or the reference kernel when `config` is NULL. Fails, with a one-line cause that names the
 * place in the file, when a size cannot be evaluated, is not a positive whole number, or when the work-group
 * does not divide the global size. Launches with equal `options`, `defines` and `is_reference` share their
 * code. */
SwtLaunch *swt_launch_new(const SwtProblem *problem, const SwtChoice *config, GError **error);
void swt_launch_free(SwtLaunch *launch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwtLaunch, swt_launch_free)

/* Sets only `dimensions`, `global` and `local`, which needs no source. The problem must have launch sizes. */
bool swt_launch_plan_sizes(const SwtProblem *problem, const SwtChoice *config, SwtLaunch *sizes,
                           GError **error);

/* The options with which an application builds the user's own source files into this launch's code:
 * CompilerOptions as written, the flags, and a -D for each macro. */
char *swt_launch_user_options(const SwtProblem *problem, const SwtChoice *config);

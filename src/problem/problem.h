/* A T1 file, in either dialect, as one checked and immutable problem. */
#pragma once

#include "problem/type.h"
#include "space/space.h"

typedef enum {
    SWT_ARGUMENT_SCALAR,
    SWT_ARGUMENT_LOCAL,
    SWT_ARGUMENT_INPUT,    /* ReadOnly: must not change */
    SWT_ARGUMENT_OUTPUT,   /* WriteOnly */
    SWT_ARGUMENT_IN_PLACE, /* ReadWrite */
    SWT_ARGUMENT_SCRATCH,  /* writable with "Output": 0: restored, but its contents are not checked */
} SwtArgumentRole;

typedef enum {
    SWT_COMPARE_SCALED,  /* `relative` times each element's own scale; the default */
    SWT_COMPARE_BOUNDED, /* |difference| <= max(absolute, relative * |expected|), for each element */
    SWT_COMPARE_SUMMED,  /* the sum of |difference| <= absolute */
} SwtComparison;

typedef struct {
    SwtComparison comparison;
    double relative; /* for SWT_COMPARE_SCALED, NAN stands for the type's default */
    double absolute;
    bool allow_nan; /* a baseline may hold NaN, which others must then match */
} SwtTolerance;

typedef struct {
    const char *name; /* the file's, or "argument N", counted from 0 */
    SwtArgumentRole role;
    SwtType type;
    size_t bytes;       /* of a buffer, above 0 and the same for all configurations; 0 for other roles */
    bool has_reference; /* ReferenceArguments gives its expected contents */
    SwtTolerance tolerance;
} SwtArgument;

typedef struct {
    const char *name; /* General.BenchmarkName, else the file's name without its ending */
    const char *path;
    const char *kernel_name;
    const char *input_label;   /* "4096x4096", or "default" without a ProblemSize */
    bool divides_problem_size; /* launch sizes follow Kernel Tuner's rule, not GlobalSize */

    SwtSpace *space;
    const SwtChoice *start; /* each parameter's Default, else its first value; need not be valid */
    bool has_default;       /* the file gives defaults, and `start` honours them all */

    const SwtArgument *arguments;
    size_t argument_count;
    bool has_reference_kernel;
    const char *const
        *baseline_per; /* NULL-terminated names of parameters whose values each get a baseline */

    /* Hexadecimal hashes. Value lists, conditions, budgets and the file's place and layout change none. */
    const char *problem_key;   /* source with its includes, options, launch expressions, argument layout */
    const char *input_key;     /* sizes, scalars, and the contents of the buffers */
    const char *reference_key; /* references and tolerances; the Defaults too, where they are the baseline */

    int platform_index, device_index;                     /* from Device; -1 when absent */
    const char *device_name;                              /* from Device, or NULL */
    const char *strategy;                                 /* swarmtune's name for Search.Name, or NULL */
    double budget_count, budget_fraction, budget_seconds; /* NAN when absent */

    const char *const *warnings; /* NULL-terminated; each names the file and the place */
} SwtProblem;

typedef struct {
    const char *size; /* "4096x4096", to replace ProblemSize; or NULL */
    bool space_only;  /* read no kernel or data, and take any Language; arguments and keys are not set */
} SwtProblemOptions;

SwtProblem *swt_problem_load(const char *path, const SwtProblemOptions *options, GError **error);
void swt_problem_free(SwtProblem *problem);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwtProblem, swt_problem_free)

/* Appends a parameter, replacing `space` and `start`. Values that the file's options or its own flag
 * parameters already set are left out, and so is a flag that has none left. Call it before anything uses the
 * space. */
void swt_problem_add_flag(SwtProblem *problem, const SwtDeviceFlag *flag);

/* Packs the problem, with its added flags, for another process. The copy never reads the T1 file or the
 * sources again; data files are read by absolute path when buffers are filled. */
GBytes *swt_problem_pack(const SwtProblem *problem);
SwtProblem *swt_problem_unpack(GBytes *packed, GError **error);

/* Write a buffer's initial or expected contents to `bytes` bytes at `memory`, the same in every process.
 * They fail when a generator does, or when a data file has changed since the problem was loaded. */
bool swt_problem_fill(const SwtProblem *problem, size_t argument, void *memory, GError **error);
bool swt_problem_fill_reference(const SwtProblem *problem, size_t argument, void *memory, GError **error);

/* A T1 file, in either dialect, as one checked and immutable problem. */
#pragma once

#include "problem/commands.h"
#include "problem/memory_files.h"
#include "problem/space/space.h"
#include "problem/type.h"

typedef enum {
    SWT_ARGUMENT_SCALAR,
    SWT_ARGUMENT_LOCAL,
    SWT_ARGUMENT_INPUT,    /* ReadOnly: must not change */
    SWT_ARGUMENT_OUTPUT,   /* WriteOnly */
    SWT_ARGUMENT_IN_PLACE, /* ReadWrite */
    SWT_ARGUMENT_SCRATCH,  /* writable with "Output": 0: restored, but its contents are not checked */
    SWT_ARGUMENT_VIEW,     /* another argument's memory, or a part of it */
    SWT_ARGUMENT_NULL,     /* a null pointer for a buffer */
    SWT_ARGUMENT_SAMPLER,
} SwtArgumentRole;

typedef enum {
    SWT_COMPARE_SCALED,    /* `relative` times each element's own scale; the default */
    SWT_COMPARE_BOUNDED,   /* |difference| <= max(absolute, relative * |expected|), for each element */
    SWT_COMPARE_SUMMED,    /* the sum of |difference| <= absolute */
    SWT_COMPARE_IDENTICAL, /* bit for bit */
} SwtComparison;

/* What is compared of an output whose layout may differ between right results. */
typedef enum { SWT_FORM_ELEMENTS, SWT_FORM_SUM, SWT_FORM_SORTED } SwtForm;

/* Starts the reason of a result that differs only where the baseline wrote nothing. */
#define SWT_AMBIGUOUS_MARK "ambiguous: "

typedef struct {
    SwtComparison comparison;
    double relative; /* for SWT_COMPARE_SCALED, NAN stands for the type's default */
    double absolute;
    bool allow_nan; /* a baseline may hold NaN, which others must then match */
} SwtTolerance;

/* The constants are OpenCL's. */
typedef struct {
    unsigned type; /* 0 for an argument that is no image */
    unsigned channel_order, channel_type;
    size_t
        extent[3]; /* as a region is given: an array's layers follow its last dimension, and the rest is 1 */
} SwtImage;

typedef struct {
    unsigned is_normalized, addressing, filter;
} SwtSampler;

typedef struct {
    size_t argument;      /* a buffer or an image */
    size_t offset, bytes; /* of a sub-buffer; `bytes` is 0 for the very same object */
} SwtView;

typedef struct {
    const char *name; /* the file's, or "argument N", counted from 0 */
    SwtArgumentRole role;
    SwtType type;
    size_t bytes;       /* of a buffer, above 0 and the same for all configurations; 0 for other roles */
    bool has_reference; /* ReferenceArguments gives its expected contents */
    bool is_custom;     /* its type says nothing of what its bytes mean */
    bool is_from_file, is_random;
    bool is_callers_array; /* its file is in memory */
    bool is_symbol; /* an input that is copied to the CUDA variable of its name, whether Passed or not */
    SwtForm form;
    SwtTolerance tolerance;
    SwtImage image; /* has the role and the bytes of a buffer that holds its packed rows */
    SwtSampler sampler;
    SwtView view;
} SwtArgument;

static inline bool swt_argument_is_result(const SwtArgument *argument)
{
    return argument->role == SWT_ARGUMENT_OUTPUT || argument->role == SWT_ARGUMENT_IN_PLACE;
}

/* A launch that was recorded in an application. */
typedef struct {
    const char *program; /* the loader layer's name for it; NULL for any other problem */
    bool has_aliases;    /* arguments overlap, and one may be written */
    bool is_loosened;
} SwtCaptured;

/* The words that follow the hash in a captured problem's `reference_key`, in this order. */
#define SWT_PROGRAM_MARK " program="
#define SWT_ALIASED_MARK " aliased"
#define SWT_LOOSENED_MARK " loosened"

typedef struct {
    const char *name; /* General.BenchmarkName, else the file's name without its ending */
    const char *path;
    const char *kernel_name;
    const char *language;      /* "OpenCL" or "CUDA", which selects the back end */
    const char *input_label;   /* "4096x4096", or "default" without a ProblemSize */
    bool divides_problem_size; /* launch sizes follow Kernel Tuner's rule, not GlobalSize */
    bool has_launch_sizes;     /* a file that is loaded for its space only may lack usable ones */

    const char *overridden; /* parameters that the source also defines, as "A, B"; or NULL */

    const SwtCommands *commands; /* in place of a kernel, or NULL */

    SwtSpace *space;
    const SwtChoice *start; /* each parameter's Default, else its first value; need not be valid */
    bool has_default;       /* `start` honours every Default that the file gives */

    const SwtArgument *arguments;
    size_t argument_count;
    size_t passed_count; /* the kernel takes the first so many; the others are symbols or reached by views */
    size_t global_offset[3];
    SwtCaptured captured;
    bool has_reference_kernel;
    const char *const
        *baseline_per; /* NULL-terminated names of parameters whose values each get a baseline */

    const struct SwtNamedMetric *metrics; /* see problem/metrics.h */
    size_t metric_count;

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

static inline bool swt_is_cuda_file(const char *path)
{
    return path && g_regex_match_simple("\\.cuh?$", path, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static inline bool swt_problem_is_cuda(const SwtProblem *problem)
{
    return g_strcmp0(problem->language, "CUDA") == 0;
}

typedef struct {
    const char *size; /* "4096x4096", to replace ProblemSize; or NULL */
    bool space_only;  /* read no kernel or data, and take any Language; arguments and keys are not set */
    SwtMemoryFiles *memory; /* holds `path` and the files that it names, in place of the disk; or NULL */
} SwtProblemOptions;

SwtProblem *swt_problem_load(const char *path, const SwtProblemOptions *options, GError **error);
void swt_problem_free(SwtProblem *problem);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwtProblem, swt_problem_free)

/* Appends a parameter, replacing `space` and `start`. Values that the file's options or its own flag
 * parameters already set are left out, and so is a flag that has none left. Call it before anything uses the
 * space. */
void swt_problem_add_flag(SwtProblem *problem, const SwtDeviceFlag *flag);

/* Adds the flag of source/own_group.h to a captured problem whose source reads ids or sizes of the
 * work-group, unless the application leaves that to the driver. Other problems stay as they are. */
void swt_problem_offer_own_group(SwtProblem *problem);

/* Holds a captured problem's real outputs to the usual tolerance, not to identical bits, and changes its
 * `reference_key`. Other problems stay as they are. */
void swt_problem_loosen(SwtProblem *problem);

/* The expression that holds where the work-group is the default configuration's. */
char *swt_problem_default_group_condition(const SwtProblem *problem);

/* Adds the condition that the work-group is the default configuration's, or has from 1 to `max_items` items,
 * which rules out the driver's choice. Call it before anything queries the space. */
void swt_problem_limit_group(SwtProblem *problem, size_t max_items);

/* Packs the problem, with its added flags, for another process. The copy never reads the T1 file or the
 * sources again; data files are read by absolute path when buffers are filled. */
GBytes *swt_problem_pack(const SwtProblem *problem);
SwtProblem *swt_problem_unpack(GBytes *packed, GError **error);

/* For another machine: the paths of the data files, and unpacking where `copies` maps them to their copies.
 */
GStrv swt_problem_data_files(const SwtProblem *problem);
SwtProblem *swt_problem_unpack_moved(GBytes *packed, GHashTable *copies, GError **error);

/* Write a buffer's initial or expected contents to `bytes` bytes at `memory`, the same in every process.
 * They fail when a generator does, or when a data file has changed since the problem was loaded. */
bool swt_problem_fill(const SwtProblem *problem, size_t argument, void *memory, GError **error);
bool swt_problem_fill_reference(const SwtProblem *problem, size_t argument, void *memory, GError **error);

/* The same contents without a copy, where a file holds them as they are; else NULL. */
GBytes *swt_problem_view(const SwtProblem *problem, size_t argument, bool is_reference);

/* libswarmtune: gives an application the tuned settings of its kernels. It never prints, aborts or stores
 * anything. Whatever goes wrong, the answer is SWT_DEFAULT, with a reason. Link with `pkg-config --libs
 * swarmtune`. */
#ifndef SWARMTUNE_SWARMTUNE_H
#define SWARMTUNE_SWARMTUNE_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    const char *name;   /* of the problem or of its kernel */
    const char *device; /* CL_DEVICE_NAME, or cuDeviceGetName's */
    const char *driver; /* CL_DRIVER_VERSION: results of another count as predictions; NULL for any */
    /* The texts of the kernel's files, each terminated. Each must be one that was tuned. A tuned file that is
     * not among them, such as a header, must lie unchanged where it lay then. A CUDA kernel must give one. */
    const char *const *sources;
    size_t source_count;
} SwtTunedKernel;

typedef enum {
    SWT_DEFAULT,   /* no options, sizes or values are given: use the application's own */
    SWT_PREDICTED, /* meets the constraints for this input, and was verified on inputs like it */
    SWT_MEASURED,  /* the fastest that was verified on an input with these sizes or features */
} SwtOrigin;

typedef struct {
    const char *name;
    const char *text;
    double number; /* NAN for a text */
} SwtTunedValue;

#define SWT_OPTIONS_SIZE 4096

/* Its pointers last until swt_tuning_close. */
typedef struct {
    SwtOrigin source;
    const char *reason; /* why the source is SWT_DEFAULT; else "" */
    double confidence;  /* the share of the best speed to expect */
    bool is_far;        /* from all inputs that were tuned */
    bool is_outdated;   /* the database has newer results, which `swarmtune train` takes in */
    const char *kernel_name;
    unsigned dimensions;        /* 0 for a workload, and for SWT_DEFAULT */
    unsigned shared_bytes;      /* CUDA's dynamic shared memory */
    size_t global[3], local[3]; /* in work-items; CUDA's grid is global / local */
    const SwtTunedValue *values;
    size_t value_count;
    char options[SWT_OPTIONS_SIZE]; /* for clBuildProgram or nvrtcCompileProgram */
} SwtSettings;

typedef struct SwtTuning SwtTuning;

/* Reads what is known of one kernel on one device, and closes the database again. A NULL `database` is
 * $SWARMTUNE_DB, else swarmtune/results.db in the XDG data directory. Keeps none of its arguments. The result
 * is NULL only when memory runs out, and the other functions take that too. */
SwtTuning *swt_tuning_open(const char *database, const SwtTunedKernel *kernel);
void swt_tuning_close(SwtTuning *tuning);

/* Fill `settings` for a ProblemSize of `count` numbers, or for named features, and return its source. A
 * feature that is not given has the value of the input that was tuned last. Any number of threads may ask at
 * once. */
SwtOrigin swt_tuning_for_size(SwtTuning *tuning, const size_t *sizes, size_t count, SwtSettings *settings);
SwtOrigin swt_tuning_for_features(SwtTuning *tuning, const char *const *names, const double *values,
                                  size_t count, SwtSettings *settings);

/* A parameter's value; `otherwise` when the settings have no such number or text. */
double swt_settings_number(const SwtSettings *settings, const char *name, double otherwise);
const char *swt_settings_text(const SwtSettings *settings, const char *name, const char *otherwise);

/* "default", "predicted" or "measured". */
const char *swt_settings_source_name(const SwtSettings *settings);

#ifdef __cplusplus
}
#endif

#endif

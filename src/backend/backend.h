/* A back end: all that swarmtune asks of a driver. Only workers call these; the coordinator never starts a
 * driver. Programs, kernels, memory and objects are the back end's own handles. */
#pragma once

#include "base/device.h"
#include "base/feature_list.h"
#include "base/trial.h"
#include "problem/program.h"

/* The domain of a driver's failures. */
#define SWT_DEVICE_ERROR (swt_device_error_quark())
GQuark swt_device_error_quark(void);

typedef enum {
    SWT_DEVICE_ERROR_FAILED,
    SWT_DEVICE_ERROR_LIMIT, /* a build or a launch asks too much; nothing ran, so the device is still sound */
    SWT_DEVICE_ERROR_MEMORY,
    SWT_DEVICE_ERROR_HOST_MEMORY,
} SwtDeviceErrorCode;

typedef struct SwtBackend SwtBackend;
typedef struct SwtPrograms SwtPrograms;

typedef struct {
    SwtDeviceInfo info;
    const SwtBackend *backend;
    void *id, *context, *queue; /* the queue keeps its order */
} SwtDevice;

typedef struct SwtLaunchTimer SwtLaunchTimer;
struct SwtLaunchTimer {
    /* NULL, or called from any thread when the kernel begins to run. The call may come after its end. */
    void (*on_start)(SwtLaunchTimer *timer);
    double ms; /* by the device's clock; 0 where that cannot be right */
};

struct SwtBackend {
    const char *language; /* as problem files name it */
    /* A kernel `control` that stores the macro VALUE through its one argument. */
    const char *control_source;
    const char *checker_prelude; /* makes checker.cl a source of this language; NULL for OpenCL */

    /* Appends SwtDeviceInfo records. It fails, saying why, if there are drivers but no device. */
    bool (*list)(GArray *devices, GError **error);
    /* Completes a device from its `info`. It is never closed, since some drivers crash on that. Many workers
     * only build, so what the compiler does not need may wait for its first use. */
    bool (*open)(SwtDevice *device, GError **error);

    /* Sets `log` to the compiler's messages, in UTF-8, whether it succeeds or not. */
    void *(*build)(const SwtDevice *device, SwtProgramText text, char **log, GError **error);
    /* A program as bytes for another process, and back. Where either gives NULL, it is built again. */
    GBytes *(*save_program)(void *program);
    void *(*load_program)(const SwtDevice *device, GBytes *saved, SwtProgramText text);
    void (*release_program)(void *program);
    /* Raises the driver's dynamic features to those of `kernel`, or of any kernel for NULL. A program that
     * does not build changes nothing. */
    void (*inspect)(const SwtDevice *device, SwtPrograms *programs, SwtProgramText text, const char *kernel,
                    SwtFeatures *features);

    /* Memory starts undefined. `read` and `write` wait for the queue; `fill` and `copy` only join it. A
     * pattern has a power of two of bytes, up to 32. */
    void *(*allocate)(const SwtDevice *device, size_t bytes, GError **error);
    void (*release_memory)(void *memory);
    bool (*read)(const SwtDevice *device, void *memory, size_t offset, size_t bytes, void *target,
                 GError **error);
    bool (*write)(const SwtDevice *device, void *memory, size_t offset, size_t bytes, const void *source,
                  GError **error);
    bool (*fill)(const SwtDevice *device, void *memory, size_t offset, size_t bytes, const void *pattern,
                 size_t pattern_bytes, GError **error);
    bool (*copy)(const SwtDevice *device, void *source, void *target, size_t bytes, GError **error);

    /* An object is what a kernel gets for an argument whose contents, if it has any, lie in a range of
     * `memory`. One that keeps contents apart, such as an image, is synchronised with that range before and
     * after each launch, so that all arguments are restored and verified alike. The last two are NULL where
     * objects are mere addresses. */
    void *(*create_object)(const SwtDevice *device, const SwtArgument *argument, void *memory, size_t offset,
                           size_t bytes, GError **error);
    void (*release_object)(const SwtArgument *argument, void *object);
    bool (*synchronise)(const SwtDevice *device, const SwtArgument *argument, void *object, void *memory,
                        size_t offset, bool is_after_launch, GError **error);

    /* A kernel keeps its program alive. It fails with SWT_ERROR_INPUT where there is none of that name. */
    void *(*create_kernel)(const SwtDevice *device, void *program, const char *name, GError **error);
    void (*release_kernel)(void *kernel);
    /* `values` are the arguments, up to one of 0 bytes: a scalar, a handle, or local memory without data.
     * Those that are not passed follow that end.
     * This fails with SWT_ERROR_INPUT where the problem's arguments do not fit the kernel. Otherwise it notes
     * the kernel's local memory in the trial, and fails that if the device cannot take the launch. */
    bool (*admit)(const SwtDevice *device, void *kernel, const SwtProblem *problem, const SwtLaunch *launch,
                  const SwtLaunchValue *values, SwtTrial *trial, GError **error);
    /* With a `timer` it waits for the end; without, it only joins the queue. */
    bool (*launch)(const SwtDevice *device, void *kernel, const SwtLaunch *sizes,
                   const SwtLaunchValue *values, SwtLaunchTimer *timer, GError **error);
    /* Start all that is queued; and wait for it. */
    bool (*flush)(const SwtDevice *device, GError **error);
    bool (*finish)(const SwtDevice *device, GError **error);
};

/* Whether a buffer's Type must be what the kernel's pointer leads to. A file's bytes are right under any
 * name, and so is comparing them as integers; but a caller's array really has its type. */
bool swt_argument_type_matters(const SwtArgument *argument);

/* The devices of a language's back end, or of all for NULL, as an array of SwtDeviceInfo. No other driver is
 * started. It fails if there are drivers but no device. */
GArray *swt_device_survey_of(const char *language, GError **error);

/* Those that run workloads. */
#define swt_device_survey(error) swt_device_survey_of("OpenCL", error)

/* Opens a device that a survey gave in any process, with the back end of its language. */
bool swt_device_open(SwtDevice *device, const SwtDeviceInfo *info, GError **error);

/* Memory that knows its size. It is a GRcBox, so g_rc_box_acquire shares it. */
typedef struct {
    const SwtDevice *device;
    void *handle;
    size_t bytes;
} SwtDeviceMemory;

SwtDeviceMemory *swt_device_allocate(const SwtDevice *device, size_t bytes, GError **error);
void swt_device_memory_unref(SwtDeviceMemory *memory);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwtDeviceMemory, swt_device_memory_unref)

/* The table's operations on such memory. A copy is of all of `source`. */
#define swt_device_read(device, memory, ...) (device)->backend->read(device, (memory)->handle, __VA_ARGS__)
#define swt_device_write(device, memory, ...) (device)->backend->write(device, (memory)->handle, __VA_ARGS__)
#define swt_device_fill(device, memory, ...) (device)->backend->fill(device, (memory)->handle, __VA_ARGS__)
#define swt_device_copy(device, source, target, error) \
    (device)->backend->copy(device, (source)->handle, (target)->handle, (source)->bytes, error)
#define swt_device_finish(device, error) (device)->backend->finish(device, error)

#include "backend/workload/runner.h"

#include "backend/workload/buffer_pool.h"
#include "problem/source/words.h"
#include "problem/space/config.h"
#include "swarmtune/workload.h"

#include <math.h>
#include <time.h>

typedef struct {
    cl_program program;  /* NULL until the present configuration has asked for it */
    GHashTable *kernels; /* by name */
} Loaded;

struct SwtRunner {
    SwtHost host; /* first, so that services find the runner */
    const SwtWorkload *workload;
    GStrv settings;
    GArray *features;
    void *state;
    GError *error;

    const SwtDevice *device;
    SwtPrograms *programs;
    const SwtPlan *plan;
    bool guards_buffers;
    SwtBufferPool *pool;
    SwtChoice *config;
    Loaded *loaded; /* by program */
};

GQuark swt_trial_error_quark(void)
{
    return g_quark_from_static_string("swarmtune-trial");
}

static void fail(SwtHost *host, SwtFault fault, const char *format, ...) G_GNUC_PRINTF(3, 4);

static void fail(SwtHost *host, SwtFault fault, const char *format, ...)
{
    if (host->failed)
        return;
    va_list arguments;
    va_start(arguments, format);
    int status = fault == SWT_FAULT_LIMIT ? SWT_STATUS_OVER_LIMIT : SWT_STATUS_WRONG_RESULT;
    ((SwtRunner *)host)->error = fault == SWT_FAULT_INPUT
                                     ? g_error_new_valist(SWT_ERROR, SWT_ERROR_INPUT, format, arguments)
                                     : g_error_new_valist(SWT_TRIAL_ERROR, status, format, arguments);
    va_end(arguments);
    host->failed = true;
}

/* Where a service's own calls put their error; then `conclude` makes it the configuration's. */
static GError **error_of(SwtHost *host)
{
    return &((SwtRunner *)host)->error;
}

static bool conclude(SwtHost *host)
{
    GError *error = *error_of(host);
    host->failed = error;
    if (error && error->domain == SWT_DEVICE_ERROR) {
        bool is_limit = error->code == SWT_DEVICE_ERROR_MEMORY || error->code == SWT_DEVICE_ERROR_LIMIT;
        error->domain = SWT_TRIAL_ERROR;
        error->code = is_limit ? SWT_STATUS_OVER_LIMIT : SWT_STATUS_LAUNCH_FAILED;
    }
    return !error;
}

static void feature(SwtHost *host, const char *name, double value)
{
    SwtInputFeature item = {.value = value};
    g_strlcpy(item.name, name, sizeof item.name);
    g_array_append_val(((SwtRunner *)host)->features, item);
}

static void identify(SwtHost *host, const char *format, ...) G_GNUC_PRINTF(2, 3);

static void identify(SwtHost *host, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA1, text, -1);
    g_autofree char *name = g_strdup_printf("%c%s", SWT_IDENTITY_MARK, digest);
    feature(host, name, 0);
}

static const char *setting(SwtHost *host, const char *name)
{
    return g_environ_getenv(((SwtRunner *)host)->settings, name);
}

static SwtValue value_of(SwtHost *host, const char *name, bool is_text)
{
    SwtRunner *runner = (SwtRunner *)host;
    const SwtValue *value = swt_plan_value(runner->plan, runner->config, name);
    if (value && (value->kind == SWT_VALUE_TEXT) == is_text)
        return *value;
    fail(host, SWT_FAULT_INPUT, "%s: there is no %s called '%s'", runner->workload->name,
         is_text ? "text" : "number", name);
    return is_text ? (SwtValue){.kind = SWT_VALUE_TEXT, .text = ""} : (SwtValue){.integer = 1};
}

static long integer(SwtHost *host, const char *name)
{
    return (long)swt_value_number(value_of(host, name, false));
}

static const char *text(SwtHost *host, const char *name)
{
    return value_of(host, name, true).text;
}

static cl_program build(const SwtPlan *plan, SwtPrograms *programs, const SwtChoice *config, size_t index,
                        char **log, GError **error)
{
    g_autofree char *source = swt_plan_source(plan, config, index),
                    *options = swt_plan_options(plan, config, index);
    g_autoptr(GError) cause = NULL;
    cl_program program = swt_programs_obtain(programs, (SwtProgramText){source, options, NULL}, log, &cause);
    if (!program)
        g_set_error_literal(error, SWT_TRIAL_ERROR, swt_programs_failure(cause), cause->message);
    return program;
}

/* A text that includes files does not tell when they have changed, so it is not kept. */
static cl_program build_text(SwtHost *host, const char *source, const char *options, char *log,
                             size_t log_size)
{
    SwtRunner *runner = (SwtRunner *)host;
    bool is_kept = swt_source_stands_alone(source, options ?: "");
    SwtPrograms *programs = is_kept ? runner->programs : swt_programs_new(runner->device, NULL);
    g_autofree char *messages = NULL;
    g_autoptr(GError) cause = NULL;
    cl_program program =
        host->failed
            ? NULL
            : swt_programs_obtain(programs, (SwtProgramText){source, options ?: "", NULL}, &messages, &cause);
    if (program)
        clRetainProgram(program);
    g_strlcpy(log, messages ?: cause ? cause->message : "", log_size);
    if (!is_kept)
        swt_programs_free(programs);
    return program;
}

static bool load_program(SwtRunner *runner, size_t index, GError **error)
{
    Loaded *loaded = &runner->loaded[index];
    if (!loaded->program) {
        loaded->program = build(runner->plan, runner->programs, runner->config, index, NULL, error);
        if (loaded->program)
            clRetainProgram(loaded->program);
    }
    return loaded->program;
}

static cl_kernel kernel(SwtHost *host, const char *program, const char *name)
{
    SwtRunner *runner = (SwtRunner *)host;
    const SwtWorkloadProgram *declared = runner->workload->programs;
    size_t index = 0;
    while (declared[index].name && !g_str_equal(declared[index].name, program))
        index++;
    if (!declared[index].name)
        fail(host, SWT_FAULT_INPUT, "%s: there is no program '%s'", runner->workload->name, program);
    if (host->failed || (!load_program(runner, index, error_of(host)) && !conclude(host)))
        return NULL;
    Loaded *loaded = &runner->loaded[index];
    cl_kernel found = g_hash_table_lookup(loaded->kernels, name);
    if (found)
        return found;
    found = clCreateKernel(loaded->program, name, NULL);
    if (found)
        g_hash_table_insert(loaded->kernels, g_strdup(name), found);
    else
        fail(host, SWT_FAULT_INPUT, "%s: program %s has no kernel '%s'", runner->workload->name, program,
             name);
    return found;
}

static void launch(SwtHost *host, cl_kernel target, SwtRange range, const SwtKernelArgument *arguments)
{
    const SwtDevice *device = ((SwtRunner *)host)->device;
    for (unsigned dimension = 0; dimension < range.dimensions; dimension++) {
        size_t local = MAX(range.local[dimension], 1);
        range.global[dimension] = (range.global[dimension] + local - 1) / local * local;
        if (range.global[dimension] == 0)
            return;
    }
    for (cl_uint index = 0; arguments[index].size && !host->failed; index++) {
        SWT_OPENCL(error_of(host), clSetKernelArg, target, index, arguments[index].size,
                   arguments[index].value);
        conclude(host);
    }
    cl_ulong local_bytes = 0;
    if (!host->failed && device->info.is_processor) /* PoCL runs a kernel that needs too much, or aborts */
        clGetKernelWorkGroupInfo(target, device->id, CL_KERNEL_LOCAL_MEM_SIZE, sizeof local_bytes,
                                 &local_bytes, NULL);
    if (local_bytes > device->info.local_memory_bytes)
        fail(host, SWT_FAULT_LIMIT, "needs %zu bytes of local memory, and the device has %zu",
             (size_t)local_bytes, (size_t)device->info.local_memory_bytes);
    if (host->failed)
        return;
    SWT_OPENCL(error_of(host), clEnqueueNDRangeKernel, host->queue, target, range.dimensions, NULL,
               range.global, range.local[0] ? range.local : NULL, 0, NULL, NULL);
    conclude(host);
}

static cl_mem acquire(SwtHost *host, size_t bytes)
{
    cl_mem buffer =
        host->failed ? NULL : swt_buffer_pool_acquire(((SwtRunner *)host)->pool, bytes, error_of(host));
    conclude(host);
    return buffer;
}

static void release(SwtHost *host, cl_mem buffer)
{
    SwtRunner *runner = (SwtRunner *)host;
    if (buffer && !swt_buffer_pool_release(runner->pool, buffer))
        fail(host, SWT_FAULT_INPUT, "%s: releases a buffer that it does not hold", runner->workload->name);
}

static void write_buffer(SwtHost *host, cl_mem buffer, size_t offset, size_t bytes, const void *source)
{
    if (!host->failed && bytes)
        swt_opencl_backend.write(((SwtRunner *)host)->device, buffer, offset, bytes, source, error_of(host));
    conclude(host);
}

static void read_buffer(SwtHost *host, cl_mem buffer, size_t offset, size_t bytes, void *target)
{
    if (!host->failed && bytes)
        swt_opencl_backend.read(((SwtRunner *)host)->device, buffer, offset, bytes, target, error_of(host));
    if (!conclude(host) && bytes)
        memset(target, 0, bytes);
}

static void fill_buffer(SwtHost *host, cl_mem buffer, size_t offset, size_t bytes, unsigned char byte)
{
    if (!host->failed && bytes)
        swt_opencl_backend.fill(((SwtRunner *)host)->device, buffer, offset, bytes, &byte, 1, error_of(host));
    conclude(host);
}

bool swt_runner_check(SwtRunner *runner, GError **error)
{
    SwtHost *host = &runner->host;
    if (host->queue)
        SWT_OPENCL(host->failed ? NULL : error_of(host), clFinish, host->queue);
    if (conclude(host))
        return true;
    g_propagate_error(error, g_steal_pointer(&runner->error));
    host->failed = false;
    return false;
}

static bool take_settings(SwtRunner *runner, const char *const *settings, GError **error)
{
    const char *const *names = runner->workload->settings;
    for (; settings && *settings; settings++) {
        g_auto(GStrv) parts = g_strsplit(*settings, "=", 2);
        if (!parts[0] || !parts[1] || !names || !g_strv_contains(names, parts[0])) {
            g_autofree char *known = names ? g_strjoinv(", ", (char **)names) : g_strdup("none");
            return swt_fail(error, SWT_ERROR_INPUT, "--set %s: write NAME=VALUE; the settings of %s are: %s",
                            *settings, runner->workload->name, known);
        }
        runner->settings = g_environ_setenv(runner->settings, parts[0], parts[1], true);
    }
    return true;
}

SwtRunner *swt_runner_new(const SwtWorkload *workload, const char *const *inputs, const char *const *settings,
                          GError **error)
{
    g_autoptr(SwtRunner) runner = g_new(SwtRunner, 1);
    *runner = (SwtRunner){
        .host = {.fail = fail,
                 .feature = feature,
                 .setting = setting,
                 .integer = integer,
                 .text = text,
                 .kernel = kernel,
                 .launch = launch,
                 .acquire = acquire,
                 .release = release,
                 .write = write_buffer,
                 .read = read_buffer,
                 .fill = fill_buffer,
                 .identify = identify,
                 .build = build_text},
        .workload = workload,
        .features = g_array_new(false, false, sizeof(SwtInputFeature)),
    };
    if (!take_settings(runner, settings, error))
        return NULL;
    runner->state = workload->load(&runner->host, inputs ?: (const char *const[]){NULL});
    return swt_runner_check(runner, error) ? g_steal_pointer(&runner) : NULL;
}

static void unload_programs(SwtRunner *runner)
{
    for (size_t index = 0; index < swt_plan_program_count(runner->plan); index++) {
        g_hash_table_remove_all(runner->loaded[index].kernels);
        g_clear_pointer(&runner->loaded[index].program, clReleaseProgram);
    }
}

void swt_runner_free(SwtRunner *runner)
{
    if (runner->state)
        runner->workload->unload(runner->state);
    if (runner->plan) {
        unload_programs(runner);
        for (size_t index = 0; index < swt_plan_program_count(runner->plan); index++)
            g_hash_table_unref(runner->loaded[index].kernels);
        swt_buffer_pool_free(runner->pool);
    }
    g_clear_error(&runner->error);
    g_strfreev(runner->settings);
    g_array_unref(runner->features);
    g_free(runner->config);
    g_free(runner->loaded);
    g_free(runner);
}

void swt_runner_guard_buffers(SwtRunner *runner)
{
    runner->guards_buffers = true;
}

bool swt_runner_attach(SwtRunner *runner, const SwtDevice *device, SwtPrograms *programs, const SwtPlan *plan,
                       GError **error)
{
    runner->device = device;
    runner->programs = programs;
    runner->plan = plan;
    runner->pool = swt_buffer_pool_new(device, runner->guards_buffers);
    runner->config = swt_config_copy(swt_plan_space(plan), swt_plan_default(plan));
    runner->loaded = g_new0(Loaded, swt_plan_program_count(plan));
    for (size_t index = 0; index < swt_plan_program_count(plan); index++)
        runner->loaded[index].kernels =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, swt_opencl_backend.release_kernel);
    SwtHost *host = &runner->host;
    host->device = device->id;
    host->context = device->context;
    host->queue = device->queue;
    host->max_buffer_bytes = device->info.max_buffer_bytes;
    host->global_memory_bytes = device->info.global_memory_bytes;
    runner->workload->upload(host, runner->state);
    return swt_runner_check(runner, error);
}

bool swt_workload_build(const SwtPlan *plan, SwtPrograms *programs, const SwtChoice *config, char **log,
                        GError **error)
{
    for (size_t index = 0; index < swt_plan_program_count(plan); index++)
        if (swt_plan_uses_program(plan, config, index) && !build(plan, programs, config, index, log, error))
            return false;
    return true;
}

bool swt_runner_configure(SwtRunner *runner, const SwtChoice *config, GError **error)
{
    unload_programs(runner);
    swt_buffer_pool_trim(runner->pool);
    memcpy(runner->config, config, swt_space_parameter_count(swt_plan_space(runner->plan)) * sizeof *config);
    for (size_t index = 0; index < swt_plan_program_count(runner->plan); index++)
        if (swt_plan_uses_program(runner->plan, config, index) && !load_program(runner, index, error))
            return false;
    return true;
}

static double now_ms(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return 1e3 * (double)time.tv_sec + 1e-6 * (double)time.tv_nsec;
}

bool swt_runner_run(SwtRunner *runner, double *ms, GError **error)
{
    runner->workload->reset(&runner->host, runner->state);
    if (!swt_runner_check(runner, error))
        return false;
    swt_buffer_pool_restart_peak(runner->pool);
    double start_ms = now_ms();
    runner->workload->run(&runner->host, runner->state);
    bool done = swt_runner_check(runner, error);
    *ms = now_ms() - start_ms;
    return done;
}

bool swt_runner_verify(SwtRunner *runner, double *relative_error, GError **error)
{
    size_t overrun_bytes = 0;
    swt_buffer_pool_check(runner->pool, &overrun_bytes, error_of(&runner->host));
    if (conclude(&runner->host) && overrun_bytes)
        fail(&runner->host, SWT_FAULT_RESULT, "writes outside a buffer of %zu bytes", overrun_bytes);
    if (runner->host.failed)
        return swt_runner_check(runner, error);
    *relative_error = runner->workload->verify(&runner->host, runner->state);
    if (isnan(*relative_error))
        fail(&runner->host, SWT_FAULT_RESULT, "the error is NaN");
    return swt_runner_check(runner, error);
}

size_t swt_runner_peak_bytes(const SwtRunner *runner)
{
    return swt_buffer_pool_peak(runner->pool);
}

const GArray *swt_runner_features(const SwtRunner *runner)
{
    return runner->features;
}

void *swt_runner_state(const SwtRunner *runner)
{
    return runner->state;
}

SwtHost *swt_runner_host(SwtRunner *runner)
{
    return &runner->host;
}

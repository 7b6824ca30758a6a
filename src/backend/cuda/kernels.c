/* Admitting, launching and timing kernels. */
#include "backend/cuda/cuda.h"

/* The driver's numbers for a function's attributes. */
enum { MAX_THREADS = 0, STATIC_SHARED_BYTES = 1, REGISTERS = 4, MAX_DYNAMIC_SHARED_BYTES = 8 };

enum { USUAL_BLOCK = 256, MAX_GRID_X = G_MAXINT32, MAX_GRID_Y_OR_Z = G_MAXUINT16 };

/* A variable of the module, and the buffer that it gets before each launch. */
typedef struct {
    void *address, *contents;
    size_t bytes;
} Symbol;

typedef struct {
    SwtCudaProgram *program;
    void *function;
    GArray *symbols;
    bool was_launched;
} Kernel;

void *swt_cuda_create_kernel(const SwtDevice *device, void *handle, const char *name, GError **error)
{
    SwtCudaProgram *program = handle;
    if (!swt_cuda_start(device, error) ||
        (!program->module &&
         !SWT_CUDA(error, cuModuleLoadData, &program->module, g_bytes_get_data(program->cubin, NULL))))
        return NULL;
    void *function = NULL;
    int status =
        swt_cuda.cuModuleGetFunction(&function, program->module, *program->entry ? program->entry : name);
    if (status == SWT_CUDA_NOT_FOUND)
        g_set_error(error, SWT_ERROR, SWT_ERROR_INPUT, "there is no kernel '%s'", name);
    else if (swt_cuda_succeeded(status, "cuModuleGetFunction", error))
        return g_memdup2(
            &(Kernel){g_rc_box_acquire(program), function, g_array_new(false, false, sizeof(Symbol)), false},
            sizeof(Kernel));
    return NULL;
}

void swt_cuda_release_kernel(void *handle)
{
    g_autofree Kernel *kernel = handle;
    swt_cuda_release_program(kernel->program);
    g_array_unref(kernel->symbols);
}

static bool bind_symbols(Kernel *kernel, const SwtProblem *problem, const SwtLaunchValue *values,
                         GError **error)
{
    for (size_t index = 0; index < problem->argument_count; index++) {
        const SwtArgument *argument = &problem->arguments[index];
        if (!argument->is_symbol)
            continue;
        Symbol symbol = {NULL, *(void **)values[index + (index >= problem->passed_count)].data,
                         argument->bytes};
        size_t room = 0;
        int status =
            swt_cuda.cuModuleGetGlobal(&symbol.address, &room, kernel->program->module, argument->name);
        if (status == SWT_CUDA_NOT_FOUND)
            return swt_fail(error, SWT_ERROR_INPUT,
                            "Arguments: the source has no __constant__ or __device__ variable '%s'",
                            argument->name);
        if (!swt_cuda_succeeded(status, "cuModuleGetGlobal", error))
            return false;
        if (room < symbol.bytes)
            return swt_fail(error, SWT_ERROR_INPUT,
                            "Arguments: '%s' has %zu bytes, but the source's variable has only %zu",
                            argument->name, symbol.bytes, room);
        g_array_append_val(kernel->symbols, symbol);
    }
    return true;
}

static size_t attribute(const Kernel *kernel, int name)
{
    int value = 0;
    swt_cuda.cuFuncGetAttribute(&value, name, kernel->function);
    return (size_t)value;
}

/* Where the choice is left open, a block is the largest up to the usual that divides the launch. */
static void divide(const SwtLaunch *sizes, size_t grid[3], size_t block[3])
{
    for (unsigned axis = 0; axis < 3; axis++) {
        size_t threads = axis < sizes->dimensions ? sizes->global[axis] : 1;
        block[axis] = axis >= sizes->dimensions ? 1
                      : sizes->local[0]         ? sizes->local[axis]
                      : axis == 0               ? MIN(threads & -threads, USUAL_BLOCK)
                                                : 1;
        grid[axis] = threads / block[axis];
    }
}

static void check_limits(const SwtDevice *device, const Kernel *kernel, const SwtLaunch *launch,
                         SwtTrial *trial)
{
    size_t grid[3], block[3], shared_bytes = attribute(kernel, STATIC_SHARED_BYTES) + launch->shared_bytes;
    divide(launch, grid, block);
    size_t threads = block[0] * block[1] * block[2], max_threads = attribute(kernel, MAX_THREADS);
    trial->metrics[SWT_METRIC_LOCAL_MEMORY] = (double)shared_bytes;
    if (shared_bytes > device->info.local_memory_bytes)
        swt_trial_fail(trial, SWT_STATUS_OVER_LIMIT, SWT_PHASE_LAUNCH,
                       "needs %zu bytes of shared memory, and the device has %zu", shared_bytes,
                       (size_t)device->info.local_memory_bytes);
    else if (threads > max_threads)
        swt_trial_fail(
            trial, SWT_STATUS_OVER_LIMIT, SWT_PHASE_LAUNCH,
            "the block has %zu threads, and its %zu registers a thread or its launch bounds allow %zu",
            threads, attribute(kernel, REGISTERS), max_threads);
    else if (grid[0] > MAX_GRID_X || MAX(grid[1], grid[2]) > MAX_GRID_Y_OR_Z)
        swt_trial_fail(trial, SWT_STATUS_OVER_LIMIT, SWT_PHASE_LAUNCH,
                       "the grid has %zux%zux%zu blocks, and the device allows %dx%dx%d", grid[0], grid[1],
                       grid[2], MAX_GRID_X, MAX_GRID_Y_OR_Z, MAX_GRID_Y_OR_Z);
}

bool swt_cuda_admit(const SwtDevice *device, void *handle, const SwtProblem *problem, const SwtLaunch *launch,
                    const SwtLaunchValue *values, SwtTrial *trial, GError **error)
{
    Kernel *kernel = handle;
    if (!swt_cuda_check_signature(kernel->program->signature, problem, launch, error) ||
        !bind_symbols(kernel, problem, values, error))
        return false;
    check_limits(device, kernel, launch, trial);
    return trial->status != SWT_STATUS_OK || SWT_CUDA(error, cuFuncSetAttribute, kernel->function,
                                                      MAX_DYNAMIC_SHARED_BYTES, (int)launch->shared_bytes);
}

static bool enqueue(const Kernel *kernel, const SwtLaunch *sizes, const SwtLaunchValue *values,
                    GError **error)
{
    g_autoptr(GPtrArray) arguments = g_ptr_array_new();
    for (; values->bytes; values++)
        g_ptr_array_add(arguments, values->data);
    size_t grid[3], block[3];
    divide(sizes, grid, block);
    int status = swt_cuda.cuLaunchKernel(kernel->function, grid[0], grid[1], grid[2], block[0], block[1],
                                         block[2], sizes->shared_bytes, NULL, arguments->pdata, NULL);
    if (swt_cuda_succeeded(status, "cuLaunchKernel", error))
        return true;
    /* Memory runs out here when the threads' stacks are too large. */
    if (error && (status == SWT_CUDA_INVALID_VALUE || status == SWT_CUDA_OUT_OF_MEMORY ||
                  status == SWT_CUDA_OUT_OF_RESOURCES))
        (*error)->code = SWT_DEVICE_ERROR_LIMIT;
    return false;
}

/* The stream is held until both events are queued, or a busy host's delay would count as the kernel's time.
 */
static bool enqueue_timed(const SwtCudaContext *context, const Kernel *kernel, const SwtLaunch *sizes,
                          const SwtLaunchValue *values, GError **error)
{
    uint32_t turn = (uint32_t)*context->queued_count + 1;
    bool is_queued = SWT_CUDA(error, cuStreamWaitValue32, NULL, context->queued_count, turn, 0) &&
                     SWT_CUDA(error, cuEventRecord, context->start, NULL) &&
                     enqueue(kernel, sizes, values, error) &&
                     SWT_CUDA(error, cuEventRecord, context->end, NULL);
    g_atomic_int_inc(context->queued_count);
    return is_queued;
}

bool swt_cuda_launch(const SwtDevice *device, void *handle, const SwtLaunch *sizes,
                     const SwtLaunchValue *values, SwtLaunchTimer *timer, GError **error)
{
    const SwtCudaContext *context = device->context;
    Kernel *kernel = handle;
    for (guint index = 0; index < kernel->symbols->len; index++) {
        const Symbol *symbol = &g_array_index(kernel->symbols, Symbol, index);
        if (!SWT_CUDA(error, cuMemcpyDtoDAsync, symbol->address, symbol->contents, symbol->bytes, NULL))
            return false;
    }
    /* For a first launch the driver may wait for the stream, to load code or to grow stacks. */
    bool is_timed = timer && kernel->was_launched;
    if (!(is_timed ? enqueue_timed(context, kernel, sizes, values, error)
                   : enqueue(kernel, sizes, values, error)))
        return false;
    kernel->was_launched = true;
    if (!timer)
        return true;
    float ms = 0;
    bool done = SWT_CUDA(error, cuStreamSynchronize, NULL) &&
                (!is_timed || SWT_CUDA(error, cuEventElapsedTime, &ms, context->start, context->end));
    timer->ms = ms;
    return done;
}

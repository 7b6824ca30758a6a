/* The table, and its operations on memory. */
#include "backend/cuda/cuda.h"

static const char checker_prelude[] = {
#include "src/backend/cuda/checker_prelude.cuh.inc"
};

static void *allocate(const SwtDevice *device, size_t bytes, GError **error)
{
    void *memory = NULL;
    return swt_cuda_start(device, error) && SWT_CUDA(error, cuMemAlloc, &memory, bytes) ? memory : NULL;
}

static void release_memory(void *memory)
{
    swt_cuda.cuMemFree(memory);
}

static bool flush(G_GNUC_UNUSED const SwtDevice *device, G_GNUC_UNUSED GError **error)
{
    return true; /* work starts as it is queued */
}

static bool finish(const SwtDevice *device, GError **error)
{
    return swt_cuda_start(device, error) && SWT_CUDA(error, cuStreamSynchronize, NULL);
}

static bool read_memory(G_GNUC_UNUSED const SwtDevice *device, void *memory, size_t offset, size_t bytes,
                        void *target, GError **error)
{
    return SWT_CUDA(error, cuMemcpyDtoH, target, (char *)memory + offset, bytes);
}

static bool write_memory(const SwtDevice *device, void *memory, size_t offset, size_t bytes,
                         const void *source, GError **error)
{
    return SWT_CUDA(error, cuMemcpyHtoDAsync, (char *)memory + offset, source, bytes, NULL) &&
           finish(device, error);
}

/* The driver takes its copy of the pattern at once. Then what is filled is doubled. */
static bool fill(G_GNUC_UNUSED const SwtDevice *device, void *memory, size_t offset, size_t bytes,
                 const void *pattern, size_t pattern_bytes, GError **error)
{
    char *start = (char *)memory + offset;
    if (pattern_bytes == 1)
        return SWT_CUDA(error, cuMemsetD8Async, start, *(const unsigned char *)pattern, bytes, NULL);
    bool done = SWT_CUDA(error, cuMemcpyHtoDAsync, start, pattern, pattern_bytes, NULL);
    for (size_t filled = pattern_bytes; done && filled < bytes; filled *= 2)
        done = SWT_CUDA(error, cuMemcpyDtoDAsync, start + filled, start, MIN(filled, bytes - filled), NULL);
    return done;
}

static bool copy(G_GNUC_UNUSED const SwtDevice *device, void *source, void *target, size_t bytes,
                 GError **error)
{
    return SWT_CUDA(error, cuMemcpyDtoDAsync, target, source, bytes, NULL);
}

static void *create_object(G_GNUC_UNUSED const SwtDevice *device, G_GNUC_UNUSED const SwtArgument *argument,
                           void *memory, size_t offset, G_GNUC_UNUSED size_t bytes,
                           G_GNUC_UNUSED GError **error)
{
    return (char *)memory + offset;
}

const SwtBackend swt_cuda_backend = {
    .language = "CUDA",
    .control_source = "extern \"C\" __global__ void control(unsigned *out) { *out = VALUE; }",
    .checker_prelude = checker_prelude,
    .list = swt_cuda_list,
    .open = swt_cuda_open,
    .build = swt_cuda_build,
    .save_program = swt_cuda_save_program,
    .load_program = swt_cuda_load_program,
    .release_program = swt_cuda_release_program,
    .inspect = swt_cuda_inspect,
    .allocate = allocate,
    .release_memory = release_memory,
    .read = read_memory,
    .write = write_memory,
    .fill = fill,
    .copy = copy,
    .create_object = create_object,
    .create_kernel = swt_cuda_create_kernel,
    .release_kernel = swt_cuda_release_kernel,
    .admit = swt_cuda_admit,
    .launch = swt_cuda_launch,
    .flush = flush,
    .finish = finish,
};

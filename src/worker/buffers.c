#include "worker/buffers.h"

#include "worker/objects.h"
#include "worker/tolerance.h"

typedef bool (*Fill)(const SwtProblem *problem, size_t argument, void *memory, GError **error);

bool swt_buffer_is_writable(const SwtBuffer *buffer)
{
    return swt_argument_is_result(buffer->argument) || buffer->argument->role == SWT_ARGUMENT_SCRATCH;
}

static size_t whole_bytes(const SwtArgument *argument)
{
    return (argument->bytes + sizeof(cl_uint4) - 1) / sizeof(cl_uint4) * sizeof(cl_uint4) +
           2 * SWT_GUARD_BYTES;
}

bool swt_buffer_seal(const SwtBuffers *buffers, const SwtBuffer *buffer, SwtSealed *sealed, GError **error)
{
    sealed->memory = swt_device_buffer(buffers->device, whole_bytes(buffer->argument), error);
    return sealed->memory && swt_device_copy(buffers->device, buffer->whole, sealed->memory, error) &&
           swt_checker_checksum(buffers->checker, sealed->memory, &sealed->checksum, error);
}

bool swt_sealed_check(const SwtBuffers *buffers, const SwtSealed *sealed, bool *intact, GError **error)
{
    cl_uint checksum = sealed->checksum;
    bool done = !sealed->memory || swt_checker_checksum(buffers->checker, sealed->memory, &checksum, error);
    *intact &= checksum == sealed->checksum;
    return done;
}

/* Guards read as reals of moderate size, so that adding to them shows, and differ between buffers, so that
 * copying one over another does. */
static void write_guard(guint8 *memory, size_t start, size_t end, size_t argument)
{
    guint32 word = 0x3FA5C3D7 + 0x010305 * (guint32)(argument % 64);
    for (size_t byte = start; byte < end; byte++)
        memory[byte] = (guint8)(word >> (8 * (byte % sizeof word)));
}

static bool load(const SwtBuffers *buffers, size_t index, Fill fill, SwtSealed *sealed, GError **error)
{
    const SwtBuffer *buffer = &buffers->buffers[index];
    size_t bytes = whole_bytes(buffer->argument);
    g_autofree guint8 *memory = g_try_malloc(bytes);
    if (!memory)
        return swt_fail(error, SWT_ERROR_MACHINE, "no memory for the %zu bytes of '%s'", bytes,
                        buffer->argument->name);
    write_guard(memory, 0, SWT_GUARD_BYTES, index);
    write_guard(memory, SWT_GUARD_BYTES + buffer->argument->bytes, bytes, index);
    return fill(buffers->problem, index, memory + SWT_GUARD_BYTES, error) &&
           SWT_OPENCL(error, clEnqueueWriteBuffer, buffers->device->queue, buffer->whole, CL_TRUE, 0, bytes,
                      memory, 0, NULL, NULL) &&
           swt_buffer_seal(buffers, buffer, sealed, error);
}

static bool check_fits(const SwtBuffers *buffers, const SwtArgument *argument, GError **error)
{
    const SwtDeviceInfo *info = &buffers->device->info;
    const SwtScalarType *scalar = argument->type.scalar;
    const char *path = buffers->problem->path;
    size_t limit = MIN(info->max_buffer_bytes - 2 * SWT_GUARD_BYTES, (CL_UINT_MAX - 1) * scalar->bytes);
    if (argument->bytes > limit)
        return swt_fail(error, SWT_ERROR_INPUT, "%s: '%s' needs %zu bytes, and the limit on %s is %zu", path,
                        argument->name, argument->bytes, info->name, limit);
    if (scalar->kind == SWT_NUMBER_REAL && scalar->bytes == sizeof(cl_double) && !info->has_double)
        return swt_fail(error, SWT_ERROR_INPUT, "%s: '%s' holds doubles, which %s lacks", path,
                        argument->name, info->name);
    return true;
}

static bool create(SwtBuffers *buffers, size_t index, GError **error)
{
    SwtBuffer *buffer = &buffers->buffers[index];
    const SwtArgument *argument = buffer->argument;
    const SwtType *type = &argument->type;
    buffer->span = (SwtSpan){
        .offset = SWT_GUARD_BYTES,
        .count = (cl_uint)(argument->bytes / type->scalar->bytes),
        .kind = type->scalar->kind,
        .bytes = (cl_uint)type->scalar->bytes,
        .has_padding = type->lanes != type->stored_lanes,
    };
    buffer->whole = swt_device_buffer(buffers->device, whole_bytes(argument), error);
    if (buffer->whole)
        buffer->data = argument->image.type
                           ? swt_image_create(buffers, argument, error)
                           : swt_buffer_region(buffer->whole, SWT_GUARD_BYTES, argument->bytes, error);
    return buffer->data &&
           (!argument->has_reference ||
            load(buffers, index, swt_problem_fill_reference, &buffer->reference, error)) &&
           load(buffers, index, swt_problem_fill, &buffer->initial, error);
}

bool swt_buffers_create(SwtBuffers *buffers, const SwtDevice *device, const SwtProblem *problem,
                        SwtChecker *checker, GError **error)
{
    *buffers = (SwtBuffers){device, problem, checker, g_new0(SwtBuffer, problem->argument_count),
                            problem->argument_count};
    for (size_t index = 0; index < buffers->count; index++) {
        const SwtArgument *argument = &problem->arguments[index];
        buffers->buffers[index].argument = argument;
        if (argument->bytes && !(check_fits(buffers, argument, error) && create(buffers, index, error)))
            return false;
    }
    return swt_objects_create(buffers, error);
}

void swt_buffers_clear(SwtBuffers *buffers)
{
    if (buffers->count)
        clFinish(buffers->device->queue);
    for (size_t index = 0; index < buffers->count; index++) {
        SwtBuffer *buffer = &buffers->buffers[index];
        cl_mem *memories[] = {&buffer->data, &buffer->whole, &buffer->initial.memory,
                              &buffer->reference.memory};
        for (size_t memory = 0; memory < G_N_ELEMENTS(memories); memory++)
            g_clear_pointer(memories[memory], clReleaseMemObject);
        g_clear_pointer(&buffer->sampler, clReleaseSampler);
    }
    g_free(buffers->buffers);
    *buffers = (SwtBuffers){0};
}

bool swt_buffers_restore(const SwtBuffers *buffers, GError **error)
{
    for (const SwtBuffer *buffer = buffers->buffers; buffer < buffers->buffers + buffers->count; buffer++)
        if (buffer->whole && !swt_device_copy(buffers->device, buffer->initial.memory, buffer->whole, error))
            return false;
    return true;
}

static cl_uchar poison_byte(const SwtBuffer *buffer)
{
    return buffer->span.kind == SWT_NUMBER_REAL ? 0xFF : 0xA5;
}

bool swt_buffer_poison(const SwtBuffers *buffers, const SwtBuffer *buffer, GError **error)
{
    return swt_device_fill(buffers->device, buffer->whole, SWT_GUARD_BYTES, buffer->argument->bytes,
                           poison_byte(buffer), error);
}

bool swt_buffer_is_poison(const SwtBuffer *buffer, const void *scalar)
{
    cl_uchar poison[sizeof(cl_ulong)];
    memset(poison, poison_byte(buffer), sizeof poison);
    return memcmp(scalar, poison, buffer->span.bytes) == 0;
}

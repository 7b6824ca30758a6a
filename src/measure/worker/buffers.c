#include "measure/worker/buffers.h"

#include "measure/worker/form.h"
#include "measure/worker/tolerance.h"

bool swt_buffer_is_writable(const SwtBuffer *buffer)
{
    return swt_argument_is_result(buffer->argument) || buffer->argument->role == SWT_ARGUMENT_SCRATCH;
}

static size_t whole_bytes(const SwtArgument *argument)
{
    return (argument->bytes + SWT_CHECKER_GRAIN - 1) / SWT_CHECKER_GRAIN * SWT_CHECKER_GRAIN +
           2 * SWT_GUARD_BYTES;
}

static bool keep_copy(const SwtBuffers *buffers, const SwtBuffer *buffer, SwtSealed *sealed, GError **error)
{
    sealed->memory = swt_checker_buffer(buffers->checker, whole_bytes(buffer->argument), error);
    return sealed->memory && swt_device_copy(buffers->device, buffer->whole, sealed->memory, error);
}

static bool take_checksum(const SwtBuffers *buffers, SwtSealed *sealed, GError **error)
{
    return !sealed->memory ||
           swt_checker_checksum(buffers->checker, sealed->memory, &sealed->checksum, error);
}

bool swt_buffer_seal(const SwtBuffers *buffers, const SwtBuffer *buffer, SwtSealed *sealed, GError **error)
{
    return keep_copy(buffers, buffer, sealed, error) && take_checksum(buffers, sealed, error);
}

SwtSealed swt_sealed_share(SwtSealed sealed)
{
    if (sealed.memory)
        g_rc_box_acquire(sealed.memory);
    return sealed;
}

void swt_sealed_clear(SwtSealed *sealed)
{
    g_clear_pointer(&sealed->memory, swt_device_memory_unref);
}

bool swt_sealed_check(const SwtBuffers *buffers, const SwtSealed *sealed, bool *intact, GError **error)
{
    uint32_t checksum = sealed->checksum;
    bool done = !sealed->memory || swt_checker_checksum(buffers->checker, sealed->memory, &checksum, error);
    *intact &= checksum == sealed->checksum;
    return done;
}

/* Guards read as reals of moderate size, so that adding to them shows, and differ between buffers, so that
 * copying one over another does. */
static bool write_guard(const SwtBuffers *buffers, size_t argument, size_t start, size_t end, GError **error)
{
    g_autofree guint8 *guard = g_malloc(end - start);
    guint32 word = 0x3FA5C3D7 + 0x010305 * (guint32)(argument % 64);
    for (size_t byte = start; byte < end; byte++)
        guard[byte - start] = (guint8)(word >> (8 * (byte % sizeof word)));
    return swt_device_write(buffers->device, buffers->buffers[argument].whole, start, end - start, guard,
                            error);
}

static void *allocate(const SwtArgument *argument, size_t bytes, GError **error)
{
    void *memory = g_try_malloc(bytes);
    if (!memory)
        g_set_error(error, SWT_ERROR, SWT_ERROR_MACHINE, "no memory for the %zu bytes of '%s'", bytes,
                    argument->name);
    return memory;
}

static GBytes *contents_of(const SwtProblem *problem, size_t index, bool is_reference, GError **error)
{
    const SwtArgument *argument = &problem->arguments[index];
    bool takes_form = is_reference && argument->form != SWT_FORM_ELEMENTS;
    GBytes *view = takes_form ? NULL : swt_problem_view(problem, index, is_reference);
    if (view)
        return view;
    g_autofree void *data = allocate(argument, argument->bytes, error);
    if (!data ||
        !(is_reference ? swt_problem_fill_reference : swt_problem_fill)(problem, index, data, error) ||
        (takes_form && !swt_form_take(argument, data, error)))
        return NULL;
    return g_bytes_new_take(g_steal_pointer(&data), argument->bytes);
}

static bool load(const SwtBuffers *buffers, size_t index, bool is_reference, GError **error)
{
    SwtBuffer *buffer = &buffers->buffers[index];
    g_autoptr(GBytes) contents = contents_of(buffers->problem, index, is_reference, error);
    if (!contents)
        return false;
    const guint8 *data = g_bytes_get_data(contents, NULL);
    size_t bytes = buffer->argument->bytes, element = swt_type_bytes(buffer->argument->type);
    if (!is_reference) {
        buffer->is_constant = bytes > element && memcmp(data, data + element, bytes - element) == 0;
        buffer->is_zero = data[0] == 0 && memcmp(data, data + 1, bytes - 1) == 0;
    }
    return write_guard(buffers, index, 0, SWT_GUARD_BYTES, error) &&
           write_guard(buffers, index, SWT_GUARD_BYTES + bytes, whole_bytes(buffer->argument), error) &&
           swt_buffer_write(buffers, buffer, data, error) &&
           keep_copy(buffers, buffer, is_reference ? &buffer->reference : &buffer->initial, error);
}

static bool check_fits(const SwtBuffers *buffers, const SwtArgument *argument, GError **error)
{
    const SwtDeviceInfo *info = &buffers->device->info;
    const SwtScalarType *scalar = argument->type.scalar;
    const char *path = buffers->problem->path;
    size_t limit = MIN(info->max_buffer_bytes - 2 * SWT_GUARD_BYTES, (UINT32_MAX - 1) * scalar->bytes);
    if (argument->bytes > limit)
        return swt_fail(error, SWT_ERROR_INPUT, "%s: '%s' needs %zu bytes, and the limit on %s is %zu", path,
                        argument->name, argument->bytes, info->name, limit);
    if (scalar->kind == SWT_NUMBER_REAL && scalar->bytes == sizeof(double) && !info->has_double)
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
        .count = (uint32_t)(argument->bytes / type->scalar->bytes),
        .kind = type->scalar->kind,
        .bytes = (uint32_t)type->scalar->bytes,
        .has_padding = type->lanes != type->stored_lanes,
    };
    buffer->whole = swt_device_allocate(buffers->device, whole_bytes(argument), error);
    return buffer->whole && (!argument->has_reference || load(buffers, index, true, error)) &&
           load(buffers, index, false, error);
}

static bool create_object(const SwtBuffers *buffers, SwtBuffer *buffer, GError **error)
{
    const SwtArgument *argument = buffer->argument;
    bool is_view = argument->role == SWT_ARGUMENT_VIEW;
    SwtView range = is_view ? argument->view : (SwtView){.bytes = argument->bytes};
    if (!range.bytes && argument->role != SWT_ARGUMENT_SAMPLER)
        return true;
    const SwtDeviceMemory *memory = is_view ? buffers->buffers[range.argument].whole : buffer->whole;
    g_autoptr(GError) cause = NULL;
    buffer->object =
        buffers->device->backend->create_object(buffers->device, argument, memory ? memory->handle : NULL,
                                                SWT_GUARD_BYTES + range.offset, range.bytes, &cause);
    return buffer->object ||
           swt_fail(error, SWT_ERROR_INPUT, "%s: %s cannot make '%s': %s", buffers->problem->path,
                    buffers->device->info.name, argument->name, cause->message);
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
    /* Only now, since the checker is being built meanwhile. */
    for (SwtBuffer *buffer = buffers->buffers; buffer < buffers->buffers + buffers->count; buffer++)
        if (!take_checksum(buffers, &buffer->initial, error) ||
            !take_checksum(buffers, &buffer->reference, error) || !create_object(buffers, buffer, error))
            return false;
    return true;
}

bool swt_buffers_synchronise(const SwtBuffers *buffers, bool is_after_launch, GError **error)
{
    if (!buffers->device->backend->synchronise)
        return true;
    for (const SwtBuffer *buffer = buffers->buffers; buffer < buffers->buffers + buffers->count; buffer++)
        if (buffer->whole && !buffers->device->backend->synchronise(buffers->device, buffer->argument,
                                                                    buffer->object, buffer->whole->handle,
                                                                    SWT_GUARD_BYTES, is_after_launch, error))
            return false;
    return true;
}

void swt_buffers_clear(SwtBuffers *buffers)
{
    if (buffers->count)
        swt_device_finish(buffers->device, NULL);
    for (size_t index = 0; index < buffers->count; index++) {
        SwtBuffer *buffer = &buffers->buffers[index];
        if (buffer->object && buffers->device->backend->release_object)
            buffers->device->backend->release_object(buffer->argument, buffer->object);
        g_clear_pointer(&buffer->whole, swt_device_memory_unref);
        swt_sealed_clear(&buffer->initial);
        swt_sealed_clear(&buffer->reference);
    }
    g_free(buffers->buffers);
    *buffers = (SwtBuffers){0};
}

void *swt_buffer_read(const SwtBuffers *buffers, const SwtBuffer *buffer, GError **error)
{
    size_t bytes = buffer->argument->bytes;
    g_autofree void *data = allocate(buffer->argument, bytes, error);
    return data && swt_device_read(buffers->device, buffer->whole, SWT_GUARD_BYTES, bytes, data, error)
               ? g_steal_pointer(&data)
               : NULL;
}

bool swt_buffer_write(const SwtBuffers *buffers, const SwtBuffer *buffer, const void *data, GError **error)
{
    return swt_device_write(buffers->device, buffer->whole, SWT_GUARD_BYTES, buffer->argument->bytes, data,
                            error);
}

bool swt_buffers_take_form(const SwtBuffers *buffers, GError **error)
{
    for (const SwtBuffer *buffer = buffers->buffers; buffer < buffers->buffers + buffers->count; buffer++) {
        if (buffer->argument->form == SWT_FORM_ELEMENTS)
            continue;
        g_autofree void *data = swt_buffer_read(buffers, buffer, error);
        if (!data || !swt_form_take(buffer->argument, data, error) ||
            !swt_buffer_write(buffers, buffer, data, error))
            return false;
    }
    return true;
}

bool swt_buffers_restore(const SwtBuffers *buffers, GError **error)
{
    for (const SwtBuffer *buffer = buffers->buffers; buffer < buffers->buffers + buffers->count; buffer++)
        if (buffer->whole && !swt_device_copy(buffers->device, buffer->initial.memory, buffer->whole, error))
            return false;
    return true;
}

bool swt_buffer_fill(const SwtBuffers *buffers, const SwtBuffer *buffer, double number, GError **error)
{
    uint64_t scalar = 0;
    swt_scalar_store(buffer->argument->type.scalar, number, &scalar);
    return swt_device_fill(buffers->device, buffer->whole, SWT_GUARD_BYTES, buffer->argument->bytes, &scalar,
                           buffer->span.bytes, error);
}

static uint8_t poison_byte(const SwtBuffer *buffer)
{
    return buffer->span.kind == SWT_NUMBER_REAL ? 0xFF : 0xA5;
}

bool swt_buffer_poison(const SwtBuffers *buffers, const SwtBuffer *buffer, GError **error)
{
    return swt_device_fill(buffers->device, buffer->whole, SWT_GUARD_BYTES, buffer->argument->bytes,
                           &(uint8_t){poison_byte(buffer)}, 1, error);
}

bool swt_buffer_is_poison(const SwtBuffer *buffer, const void *scalar)
{
    uint8_t poison[sizeof(uint64_t)];
    memset(poison, poison_byte(buffer), sizeof poison);
    return memcmp(scalar, poison, buffer->span.bytes) == 0;
}

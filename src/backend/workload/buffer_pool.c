#include "backend/workload/buffer_pool.h"

#include "base/array.h"

enum { LEAST_BYTES = 4096, LEAST_ADVISED_BYTES = 4 << 20, GUARD_BYTES = 4096, GUARD_PATTERN = 0x3F };

typedef struct {
    cl_mem memory;
    cl_mem whole; /* with the guard zones, or NULL */
    size_t bytes;
    bool is_in_use, is_recent;
} Slot;

struct SwtBufferPool {
    const SwtDevice *device;
    bool is_guarded;
    GArray *slots;
    size_t held_bytes, used_bytes, peak_bytes;
};

static void clear_slot(gpointer data)
{
    Slot *slot = data;
    g_clear_pointer(&slot->memory, clReleaseMemObject);
    g_clear_pointer(&slot->whole, clReleaseMemObject);
}

SwtBufferPool *swt_buffer_pool_new(const SwtDevice *device, bool guarded)
{
    SwtBufferPool *pool = g_new(SwtBufferPool, 1);
    *pool = (SwtBufferPool){
        .device = device, .is_guarded = guarded, .slots = g_array_new(false, false, sizeof(Slot))};
    g_array_set_clear_func(pool->slots, clear_slot);
    return pool;
}

void swt_buffer_pool_free(SwtBufferPool *pool)
{
    g_array_unref(pool->slots);
    g_free(pool);
}

static void drop_idle(SwtBufferPool *pool, bool keeps_recent)
{
    for (guint index = pool->slots->len; index-- > 0;) {
        Slot *slot = &g_array_index(pool->slots, Slot, index);
        bool stays = slot->is_in_use || (keeps_recent && slot->is_recent);
        slot->is_recent = false;
        if (stays)
            continue;
        pool->held_bytes -= slot->bytes;
        g_array_remove_index_fast(pool->slots, index);
    }
}

static Slot *find_idle(const SwtBufferPool *pool, size_t bytes)
{
    Slot *best = NULL;
    for (guint index = 0; index < pool->slots->len; index++) {
        Slot *slot = &g_array_index(pool->slots, Slot, index);
        if (!slot->is_in_use && slot->bytes >= bytes &&
            slot->bytes <= bytes + (pool->is_guarded ? 0 : bytes / 8) && (!best || slot->bytes < best->bytes))
            best = slot;
    }
    return best;
}

/* A processor's buffer is memory of this process, in which page faults take as long as a first run's work.
 * Unless it is allocated at once, PoCL aborts where that fails. */
static cl_mem create_buffer(const SwtDevice *device, size_t bytes, GError **error)
{
    if (!device->info.is_processor || bytes < LEAST_ADVISED_BYTES)
        return device->backend->allocate(device, bytes, error);
    cl_mem buffer =
        clCreateBuffer(device->context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes, NULL, NULL);
    if (!buffer) {
        g_set_error(error, SWT_DEVICE_ERROR, SWT_DEVICE_ERROR_MEMORY, "out of memory for a buffer of %zu MiB",
                    bytes >> 20);
        return NULL;
    }
    void *memory = clEnqueueMapBuffer(device->queue, buffer, CL_FALSE, CL_MAP_WRITE_INVALIDATE_REGION, 0,
                                      bytes, 0, NULL, NULL, NULL);
    if (memory) {
        swt_advise_huge_pages(memory, bytes);
        clEnqueueUnmapMemObject(device->queue, buffer, memory, 0, NULL, NULL);
    }
    return buffer;
}

static bool create(const SwtBufferPool *pool, Slot *slot, GError **error)
{
    if (!pool->is_guarded) {
        slot->memory = create_buffer(pool->device, slot->bytes, error);
        return slot->memory;
    }
    slot->whole = create_buffer(pool->device, slot->bytes + 2 * GUARD_BYTES, error);
    slot->memory = slot->whole ? swt_opencl_region(slot->whole, GUARD_BYTES, slot->bytes, error) : NULL;
    return slot->memory &&
           swt_opencl_backend.fill(pool->device, slot->whole, 0, GUARD_BYTES, &(guint8){GUARD_PATTERN}, 1,
                                   error) &&
           swt_opencl_backend.fill(pool->device, slot->whole, GUARD_BYTES + slot->bytes, GUARD_BYTES,
                                   &(guint8){GUARD_PATTERN}, 1, error);
}

cl_mem swt_buffer_pool_acquire(SwtBufferPool *pool, size_t bytes, GError **error)
{
    const SwtDeviceInfo *info = &pool->device->info;
    bytes = MAX(bytes, pool->is_guarded ? sizeof(cl_uint4) : LEAST_BYTES);
    Slot *slot = find_idle(pool, bytes);
    if (!slot) {
        if (bytes > info->max_buffer_bytes || pool->used_bytes + bytes > info->global_memory_bytes) {
            g_set_error(error, SWT_DEVICE_ERROR, SWT_DEVICE_ERROR_MEMORY,
                        "needs a buffer of %zu MiB beside %zu MiB in use; %s allows %zu MiB in one and %zu "
                        "MiB in all",
                        bytes >> 20, pool->used_bytes >> 20, info->name, (size_t)info->max_buffer_bytes >> 20,
                        (size_t)info->global_memory_bytes >> 20);
            return NULL;
        }
        if (pool->held_bytes + bytes > info->global_memory_bytes / 2)
            drop_idle(pool, false);
        Slot fresh = {.bytes = bytes};
        if (!create(pool, &fresh, error)) {
            clear_slot(&fresh);
            return NULL;
        }
        g_array_append_val(pool->slots, fresh);
        pool->held_bytes += bytes;
        slot = &g_array_index(pool->slots, Slot, pool->slots->len - 1);
    }
    slot->is_in_use = slot->is_recent = true;
    pool->used_bytes += slot->bytes;
    pool->peak_bytes = MAX(pool->peak_bytes, pool->used_bytes);
    return slot->memory;
}

bool swt_buffer_pool_release(SwtBufferPool *pool, cl_mem buffer)
{
    for (guint index = 0; index < pool->slots->len; index++) {
        Slot *slot = &g_array_index(pool->slots, Slot, index);
        if (slot->memory == buffer && slot->is_in_use) {
            slot->is_in_use = false;
            pool->used_bytes -= slot->bytes;
            return true;
        }
    }
    return false;
}

void swt_buffer_pool_trim(SwtBufferPool *pool)
{
    drop_idle(pool, true);
}

void swt_buffer_pool_restart_peak(SwtBufferPool *pool)
{
    pool->peak_bytes = pool->used_bytes;
}

size_t swt_buffer_pool_peak(const SwtBufferPool *pool)
{
    return pool->peak_bytes;
}

bool swt_buffer_pool_check(const SwtBufferPool *pool, size_t *overrun_bytes, GError **error)
{
    guint8 pattern[GUARD_BYTES], guards[2][GUARD_BYTES];
    memset(pattern, GUARD_PATTERN, sizeof pattern);
    *overrun_bytes = 0;
    for (guint index = 0; pool->is_guarded && index < pool->slots->len; index++) {
        const Slot *slot = &g_array_index(pool->slots, Slot, index);
        if (!slot->is_in_use && !slot->is_recent)
            continue;
        if (!swt_opencl_backend.read(pool->device, slot->whole, 0, GUARD_BYTES, guards[0], error) ||
            !swt_opencl_backend.read(pool->device, slot->whole, GUARD_BYTES + slot->bytes, GUARD_BYTES,
                                     guards[1], error))
            return false;
        if (memcmp(guards[0], pattern, GUARD_BYTES) != 0 || memcmp(guards[1], pattern, GUARD_BYTES) != 0)
            *overrun_bytes = slot->bytes;
    }
    return true;
}

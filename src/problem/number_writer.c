#include "problem/number_writer.h"

#include "base/parallel.h"

/* Of numbers. A block holds whole elements of the padded types, which have three. */
enum { BLOCK = 3 * 256, SLICE = 64 * BLOCK };

typedef struct {
    const SwtLaneSource *source;
    SwtType type;
    char *memory;
    GError **errors; /* by slice */
} Writing;

static void pad(SwtType type, const char *lanes, size_t count, char *elements)
{
    size_t used = type.lanes * type.scalar->bytes, bytes = swt_type_bytes(type);
    memset(elements, 0, count / type.lanes * bytes);
    for (size_t element = 0; element < count / type.lanes; element++)
        memcpy(elements + element * bytes, lanes + element * used, used);
}

static void write_slice(SwtSlice slice, void *data)
{
    const Writing *writing = data;
    const SwtLaneSource *source = writing->source;
    SwtType type = writing->type;
    bool is_direct = writing->memory && type.lanes == type.stored_lanes;
    double numbers[BLOCK], staged[BLOCK];
    for (size_t first = slice.begin; first < slice.end; first += BLOCK) {
        size_t count = MIN(BLOCK, slice.end - first);
        char *lanes = is_direct ? writing->memory + first * type.scalar->bytes : (char *)staged;
        bool is_stored = source->load(source->data, first, count, numbers) &&
                         swt_scalars_store(type.scalar, numbers, count, source->drops_fractions, lanes);
        if (!is_stored && !source->store_exactly(source->data, first, count, type.scalar, lanes,
                                                 &writing->errors[slice.index]))
            return;
        if (writing->memory && !is_direct)
            pad(type, lanes, count, writing->memory + first / type.lanes * swt_type_bytes(type));
    }
}

bool swt_lanes_write(const SwtLaneSource *source, SwtType type, size_t count, void *memory, GError **error)
{
    size_t slices = swt_slice_count(count, SLICE);
    g_autofree GError **errors = g_new0(GError *, slices);
    swt_parallel(count, SLICE, write_slice, &(Writing){source, type, memory, errors});
    bool is_written = true;
    for (size_t slice = 0; slice < slices; slice++) {
        if (errors[slice])
            g_propagate_error(is_written ? error : NULL, errors[slice]);
        is_written &= !errors[slice];
    }
    return is_written;
}

#include "measure/worker/form.h"

#include "base/error.h"

static void sum_lane(const SwtScalarType *scalar, guint8 *lane, size_t count, size_t stride)
{
    long double real = 0;
    guint64 integer = 0;
    for (size_t index = 0; index < count; index++) {
        guint8 *number = lane + index * stride;
        guint64 bits = 0;
        memcpy(&bits, number, scalar->bytes);
        integer += bits;
        real += bits && scalar->kind == SWT_NUMBER_REAL ? swt_scalar_load(scalar, number) : 0;
        memset(number, 0, scalar->bytes);
    }
    if (scalar->kind == SWT_NUMBER_REAL)
        swt_scalar_store(scalar, real, lane);
    else
        memcpy(lane, &integer, scalar->bytes);
}

/* A byte of a little-endian number, changed so that numbers order as their bytes do from the last. */
static inline guint8 sorting_digit(const SwtScalarType *scalar, const guint8 *number, size_t byte)
{
    size_t last = scalar->bytes - 1;
    if (scalar->kind == SWT_NUMBER_REAL && number[last] >= 0x80)
        return (guint8)~number[byte];
    return byte == last && scalar->kind != SWT_NUMBER_UNSIGNED ? number[byte] ^ 0x80 : number[byte];
}

/* One stable pass of a radix sort. False, with nothing moved, where all elements have the same digit. */
static bool sort_by_byte(const SwtArgument *argument, size_t lane, size_t byte, const guint8 *from,
                         guint8 *to)
{
    const SwtScalarType *scalar = argument->type.scalar;
    size_t element = swt_type_bytes(argument->type), offset = lane * scalar->bytes, places[257] = {0};
    const guint8 *end = from + argument->bytes;
    for (const guint8 *item = from; item < end; item += element)
        places[sorting_digit(scalar, item + offset, byte) + 1] += element;
    if (places[sorting_digit(scalar, from + offset, byte) + 1] == argument->bytes)
        return false;
    for (size_t digit = 1; digit < G_N_ELEMENTS(places); digit++)
        places[digit] += places[digit - 1];
    for (const guint8 *item = from; item < end; item += element) {
        size_t *place = &places[sorting_digit(scalar, item + offset, byte)];
        memcpy(to + *place, item, element);
        *place += element;
    }
    return true;
}

static bool sort(const SwtArgument *argument, guint8 *data, GError **error)
{
    g_autofree guint8 *spare = g_try_malloc(argument->bytes);
    if (!spare)
        return swt_fail(error, SWT_ERROR_MACHINE, "no memory to sort '%s'", argument->name);
    guint8 *sides[] = {data, spare};
    bool in_spare = false;
    for (size_t lane = argument->type.lanes; lane-- > 0;)
        for (size_t byte = 0; byte < argument->type.scalar->bytes; byte++)
            in_spare ^= sort_by_byte(argument, lane, byte, sides[in_spare], sides[!in_spare]);
    if (in_spare)
        memcpy(data, spare, argument->bytes);
    return true;
}

bool swt_form_take(const SwtArgument *argument, void *data, GError **error)
{
    const SwtType *type = &argument->type;
    size_t element = swt_type_bytes(*type);
    for (size_t lane = 0; argument->form == SWT_FORM_SUM && lane < type->lanes; lane++)
        sum_lane(type->scalar, (guint8 *)data + lane * type->scalar->bytes, argument->bytes / element,
                 element);
    return argument->form != SWT_FORM_SORTED || sort(argument, data, error);
}

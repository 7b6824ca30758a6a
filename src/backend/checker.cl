/* Verification on the device. One program serves every type, because building costs more than branching.
 * checker.c defines CONTIGUOUS on processors, WIDE where there are doubles and the parts that it wants, and mirrors
 * the records. It is built as CUDA too, so it keeps to what cuda/checker_prelude.cuh has. */
#ifdef WIDE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double real;
#define PACK(scale) ((ushort)(as_ulong(scale) >> 48))
#define UNPACK(bits) as_double((ulong)(bits) << 48)
#else
typedef float real;
#define PACK(scale) ((ushort)(as_uint(scale) >> 16))
#define UNPACK(bits) as_float((uint)(bits) << 16)
#endif

#define SIGNED 0
#define REAL 2

/* Scalars in a buffer, from `offset` bytes on. */
typedef struct {
    ulong offset;
    uint count, kind, bytes;
    uint has_padding; /* every fourth scalar holds no data */
} Span;

typedef struct {
    uint first_mismatch;         /* UINT_MAX for none */
    uint first_written_mismatch; /* among the elements that are expected to change */
    uint first_missed;
    uint moved, missed; /* elements expected to change by more than rounding; those that miss half of that */
    uint error;         /* a float's bits, which order like the float */
    uint checksum;
    uint seen; /* rounds of FOR_EACH that ran to their end, since some drivers cut loops short */
} Finding;

typedef struct {
    uint is_scaled, allows_nan, judges_change;
} Rules;

#ifdef CONTIGUOUS
#define FOR_EACH(index, count)                                                                          \
    for (ulong share = ((count) + get_global_size(0) - 1) / get_global_size(0),                         \
               index = get_global_id(0) * share, end = min((ulong)(count), index + share);              \
         index < end; index++, seen++)
#else
#define FOR_EACH(index, count) \
    for (ulong index = get_global_id(0); index < (count); index += get_global_size(0), seen++)
#endif

inline ulong load_bits(__global const uchar *buffer, Span span, ulong index)
{
    __global const uchar *start = buffer + span.offset;
    if (span.bytes == 4)
        return ((__global const uint *)start)[index];
    if (span.bytes == 8)
        return ((__global const ulong *)start)[index];
    return span.bytes == 2 ? ((__global const ushort *)start)[index] : start[index];
}

inline real load_real(__global const uchar *buffer, Span span, ulong index)
{
    __global const uchar *start = buffer + span.offset;
    if (span.bytes == 4)
        return ((__global const float *)start)[index];
    if (span.bytes == 8)
        return ((__global const real *)start)[index];
    return vload_half(index, (__global const half *)start);
}

inline void store_real(__global uchar *buffer, Span span, ulong index, real value)
{
    __global uchar *start = buffer + span.offset;
    if (span.bytes == 4)
        ((__global float *)start)[index] = (float)value;
    else if (span.bytes == 8)
        ((__global real *)start)[index] = value;
    else
        vstore_half((float)value, index, (__global half *)start);
}

inline uint random_bits(ulong index, uint seed)
{
    uint hash = ((uint)index ^ (seed * 0x9E3779B9U)) * 0x85EBCA6BU;
    hash = (hash ^ (hash >> 15) ^ seed) * 0xC2B2AE35U;
    return (hash ^ (hash >> 13)) * 0x27D4EB2FU;
}

inline bool is_padding(Span span, ulong index)
{
    return span.has_padding && index % 4 == 3;
}

inline void add_count(__global uint *total, uint count)
{
    if (count)
        atomic_add(total, count);
}

inline void lower(__global uint *least, uint index)
{
    if (index < *least)
        atomic_min(least, index);
}

#ifdef COMPARING

/* Whether two buffers differ in any bit, and a checksum of the second. */
__kernel void differ(__global Finding *finding, __global const uint4 *left, __global const uint4 *right, ulong count)
{
    uint4 difference = {0, 0, 0, 0}, sum = {0, 0, 0, 0};
    uint seen = 0;
    FOR_EACH(index, count)
    {
        difference |= left[index] ^ right[index];
        sum += right[index] * (2 * (uint)index + 1);
    }
    if (difference.x | difference.y | difference.z | difference.w)
        finding->first_mismatch = 0;
    if (left == right)
        atomic_add(&finding->checksum, sum.x + 3 * sum.y + 5 * sum.z + 7 * sum.w);
    add_count(&finding->seen, seen);
}

inline real integer_distance(ulong left, ulong right, Span span)
{
    ulong sign = span.kind == SIGNED ? 1UL << (8 * span.bytes - 1) : 0;
    left ^= sign;
    right ^= sign;
    return (real)(left > right ? left - right : right - left);
}

/* A value's own size, unless the terms that it came from are over five times as large and so have cancelled. */
inline real size_of(real value, real scale)
{
    return fmax(fabs(value), (scale - 3 * fabs(value)) / 2);
}

/* In units of epsilon: how far rounding may take a small step, and the least step that counts as one. */
#define STEP_ROUNDING 16
#define LEAST_STEP 4

/* An element passes if |difference| <= max(absolute, relative * size). `start`, which is what the buffer held before
 * the launch, the scales and `sums` may be NULL. Scales keep a real's first 16 bits, so they fit where the data do. */
__kernel void compare(__global Finding *finding, __global const uchar *actual, __global const uchar *expected,
                      __global const uchar *start, Span span, __global const ushort *value_scales,
                      __global const ushort *change_scales, __global real *sums, real absolute, real relative,
                      Rules rules)
{
    const real smallest_normal = span.bytes == 2 ? 0x1p-14f : span.bytes == 4 ? FLT_MIN : (real)0x1p-1022;
    const real epsilon = span.bytes == 2 ? 0x1p-10f : span.bytes == 4 ? 0x1p-23f : 0x1p-52f;
    uint first_mismatch = UINT_MAX, first_written_mismatch = UINT_MAX, first_missed = UINT_MAX;
    uint moved = 0, missed = 0, seen = 0;
    real error = 0, sum = 0;
    FOR_EACH(index, span.count)
    {
        ulong actual_bits = load_bits(actual, span, index), expected_bits = load_bits(expected, span, index);
        real distance = 0, allowance = absolute;
        bool passes = true;
        if (is_padding(span, index))
            continue;
        if (span.kind == REAL) {
            real value = load_real(actual, span, index), target = load_real(expected, span, index);
            if (isfinite(value) && isfinite(target)) {
                real plain = fabs(target) + smallest_normal;
                real size = size_of(plain, value_scales ? UNPACK(value_scales[index]) : 0);
                distance = fabs(value - target);
                if (rules.judges_change) {
                    real change = fabs(target - load_real(start, span, index));
                    real scale = change_scales ? UNPACK(change_scales[index]) : 0;
                    if (4 * change < plain && 4 * scale < plain)
                        size = fmin(size, size_of(change, scale) + STEP_ROUNDING * epsilon * plain / relative);
                    bool moves = change > LEAST_STEP * epsilon * plain;
                    moved += moves;
                    if (moves && distance > fmax(relative, (real)0.5f) * change) {
                        missed++;
                        first_missed = min(first_missed, (uint)index);
                    }
                }
                allowance = fmax(allowance, relative * (rules.is_scaled ? size : plain));
                if (distance > error * size)
                    error = distance / size;
            } else {
                passes = value == target || (rules.allows_nan && isnan(value) && isnan(target));
            }
        } else {
            distance = integer_distance(actual_bits, expected_bits, span);
        }
        sum += distance;
        if (passes && distance <= allowance)
            continue;
        first_mismatch = min(first_mismatch, (uint)index);
        if (!start || expected_bits != load_bits(start, span, index))
            first_written_mismatch = min(first_written_mismatch, (uint)index);
    }
    uint error_bits = as_uint((float)fmin(error, (real)FLT_MAX));
    lower(&finding->first_mismatch, first_mismatch);
    lower(&finding->first_written_mismatch, first_written_mismatch);
    lower(&finding->first_missed, first_missed);
    if (error_bits > finding->error)
        atomic_max(&finding->error, error_bits);
    if (sums)
        sums[get_global_id(0)] = sum;
    add_count(&finding->moved, moved);
    add_count(&finding->missed, missed);
    add_count(&finding->seen, seen);
}

#endif
#ifdef PROBING

#define PERTURBATION 0x1p-7f

/* A real shrunk by a random share below PERTURBATION; for the seed 0, by the mean share. Whole numbers may be indices
 * or counts, so they stay. */
inline real perturbed(real value, ulong index, uint seed)
{
    if (value == trunc(value) && fabs(value) < 0x1p24f)
        return value;
    return value * (1 - PERTURBATION * 0x1p-32f * (real)(seed ? random_bits(index, seed) : 1U << 31));
}

__kernel void perturb(__global Finding *finding, __global uchar *buffer, Span span, uint seed)
{
    uint seen = 0;
    FOR_EACH(index, span.count)
        store_real(buffer, span, index, perturbed(load_real(buffer, span, index), index, seed));
    add_count(&finding->seen, seen);
}

typedef struct {
    uint seed, is_constant, is_signed, stretches;
    float factor;
} RealChange;

#define SIGNED_SPREAD 3

/* Unless it stretches, a constant beyond 1 gives numbers no larger than itself, and scaling up spares whole numbers,
 * since any of them may be an index. A number that would overflow stays. */
__kernel void vary(__global Finding *finding, __global uchar *buffer, Span span, RealChange change)
{
    uint seen = 0;
    FOR_EACH(index, span.count)
    {
        real value = load_real(buffer, span, index), draw = 0x1p-31f * (real)random_bits(index, change.seed) - 1;
        bool is_signed = change.is_signed && (change.stretches || (change.is_constant && fabs(value) <= 1));
        if (change.is_constant && change.stretches)
            value = fmax(fabs(value), (real)1);
        else if (change.is_constant)
            value = (value == 0 ? 1 : value) * (is_signed ? SIGNED_SPREAD : 1);
        if (change.is_constant)
            value *= 0.125f + 0.875f * fabs(draw);
        if (change.stretches || value != trunc(value) || (change.factor > 0 && change.factor < 1))
            value *= change.factor;
        if (span.bytes == 8 ? isfinite(value) : fabs(value) <= (span.bytes == 2 ? 65504 : FLT_MAX))
            store_real(buffer, span, index, is_signed && draw < 0 ? -value : value);
    }
    add_count(&finding->seen, seen);
}

/* Raises each scale to the size of the terms that the element's response to perturbed inputs betrays. `centre` is the
 * output for the seed 0. With `start`, which the launches had perturbed by `seed`, it is the change that responds. */
__kernel void respond(__global Finding *finding, __global ushort *scales, __global const uchar *actual,
                      __global const uchar *centre, __global const uchar *start, Span span, uint seed)
{
    uint seen = 0;
    FOR_EACH(index, span.count)
    {
        real response = load_real(actual, span, index) - load_real(centre, span, index);
        real before = start ? load_real(start, span, index) : 0;
        real scale = fabs(response - (perturbed(before, index, seed) - perturbed(before, index, 0))) * (4 / PERTURBATION);
        if (isfinite(scale))
            scales[index] = max(scales[index], PACK(scale));
    }
    add_count(&finding->seen, seen);
}

#define BLOCK 64

/* Makes the lower quartile of its non-zero magnitudes, if it has enough, the least size in each block in which nothing
 * responded. With `start`, the magnitudes are those of the changes. */
__kernel void fill_scales(__global Finding *finding, __global ushort *scales, __global const uchar *expected,
                          __global const uchar *start, Span span)
{
    uint seen = 0;
    FOR_EACH(block, ((ulong)span.count + BLOCK - 1) / BLOCK)
    {
        ulong first = block * BLOCK, stop = min(first + BLOCK, (ulong)span.count);
        bool responded = false;
        for (ulong index = first; index < stop; index++)
            responded |= scales[index] > 0;
        if (responded)
            continue;
        real sorted[BLOCK];
        uint count = 0;
        for (ulong index = first; index < stop; index++) {
            real size = 4 * fabs(load_real(expected, span, index) - (start ? load_real(start, span, index) : 0));
            if (size == 0 || !isfinite(size) || is_padding(span, index))
                continue;
            uint place = count++;
            for (; place > 0 && sorted[place - 1] > size; place--)
                sorted[place] = sorted[place - 1];
            sorted[place] = size;
        }
        if (count < 2 || 4 * count < stop - first)
            continue;
        for (ulong index = first; index < stop; index++)
            scales[index] = PACK(sorted[(count - 1) / 4]);
    }
    add_count(&finding->seen, seen);
}

#endif

/* Verification on the device. One program serves every type, because building costs more than branching.
 * checker.c defines CONTIGUOUS on processors and WIDE where there are doubles, and mirrors the two records. */
#ifdef WIDE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double real;
#else
typedef float real;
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
    uint first_mismatch; /* UINT_MAX for none */
    uint error;          /* a float's bits, which order like the float */
    uint checksum;
} Finding;

#ifdef CONTIGUOUS
#define FOR_EACH(index, count)                                                                          \
    for (ulong share = ((count) + get_global_size(0) - 1) / get_global_size(0),                         \
               index = get_global_id(0) * share, end = min((ulong)(count), index + share);              \
         index < end; index++)
#else
#define FOR_EACH(index, count) for (ulong index = get_global_id(0); index < (count); index += get_global_size(0))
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

inline bool is_padding(Span span, ulong index)
{
    return span.has_padding && index % 4 == 3;
}

/* Whether two buffers differ in any bit, and a checksum of the second. */
__kernel void differ(__global Finding *finding, __global const uint4 *left, __global const uint4 *right, ulong count)
{
    uint4 difference = 0, sum = 0;
    FOR_EACH(index, count)
    {
        difference |= left[index] ^ right[index];
        sum += right[index] * (2 * (uint)index + 1);
    }
    if (difference.x | difference.y | difference.z | difference.w)
        finding->first_mismatch = 0;
    if (left == right)
        atomic_add(&finding->checksum, sum.x + 3 * sum.y + 5 * sum.z + 7 * sum.w);
}

inline real integer_distance(ulong left, ulong right, Span span)
{
    ulong sign = span.kind == SIGNED ? 1UL << (8 * span.bytes - 1) : 0;
    left ^= sign;
    right ^= sign;
    return (real)(left > right ? left - right : right - left);
}

/* An element passes if |difference| <= max(absolute, relative * (|expected| + scale)).
 * `scales` and `sums` may be NULL. */
__kernel void compare(__global Finding *finding, __global const uchar *actual, __global const uchar *expected,
                      Span span, __global const real *scales, __global real *sums, real absolute, real relative,
                      uint scales_loosen, uint allow_nan)
{
    const real smallest_normal = span.bytes == 2 ? 0x1p-14f : span.bytes == 4 ? FLT_MIN : (real)0x1p-1022;
    uint first_mismatch = UINT_MAX;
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
                real size = fabs(target) + smallest_normal, scale = scales ? scales[index] : 0;
                distance = fabs(value - target);
                allowance = fmax(allowance, relative * (scales_loosen ? size + scale : size));
                if (distance > error * (size + scale))
                    error = distance / (size + scale);
            } else {
                passes = value == target || (allow_nan && isnan(value) && isnan(target));
            }
        } else {
            distance = integer_distance(actual_bits, expected_bits, span);
        }
        sum += distance;
        if (!passes || distance > allowance)
            first_mismatch = min(first_mismatch, (uint)index);
    }
    uint error_bits = as_uint((float)fmin(error, (real)FLT_MAX));
    if (first_mismatch < finding->first_mismatch)
        atomic_min(&finding->first_mismatch, first_mismatch);
    if (error_bits > finding->error)
        atomic_max(&finding->error, error_bits);
    if (sums)
        sums[get_global_id(0)] = sum;
}

#define PERTURBATION 0x1p-7f

/* Shrinks each real by a random share below PERTURBATION. Whole numbers may be indices or counts, so they stay. */
__kernel void perturb(__global uchar *buffer, Span span, uint seed)
{
    __global uchar *start = buffer + span.offset;
    FOR_EACH(index, span.count)
    {
        real value = load_real(buffer, span, index);
        if (value == trunc(value) && fabs(value) < 0x1p24f)
            continue;
        uint hash = ((uint)index ^ (seed * 0x9E3779B9U)) * 0x85EBCA6BU;
        hash = (hash ^ (hash >> 15) ^ seed) * 0xC2B2AE35U;
        hash = (hash ^ (hash >> 13)) * 0x27D4EB2FU;
        value *= 1 - PERTURBATION * 0x1p-32f * (real)hash;
        if (span.bytes == 4)
            ((__global float *)start)[index] = (float)value;
        else if (span.bytes == 8)
            ((__global real *)start)[index] = value;
        else
            vstore_half((float)value, index, (__global half *)start);
    }
}

/* Raises each scale to the size of the terms that the element's response to perturbed inputs betrays. */
__kernel void respond(__global real *scales, __global const uchar *actual, __global const uchar *expected, Span span)
{
    FOR_EACH(index, span.count)
    {
        real scale = fabs(load_real(actual, span, index) - load_real(expected, span, index)) * (4 / PERTURBATION);
        if (isfinite(scale))
            scales[index] = fmax(scales[index], scale);
    }
}

#define BLOCK 64

/* Gives each block in which nothing responded the lower quartile of its non-zero magnitudes, if it has enough. */
__kernel void fill_scales(__global real *scales, __global const uchar *expected, Span span)
{
    FOR_EACH(block, ((ulong)span.count + BLOCK - 1) / BLOCK)
    {
        ulong start = block * BLOCK, stop = min(start + BLOCK, (ulong)span.count);
        bool responded = false;
        for (ulong index = start; index < stop; index++)
            responded |= scales[index] > 0;
        if (responded)
            continue;
        real sorted[BLOCK];
        uint count = 0;
        for (ulong index = start; index < stop; index++) {
            real size = fabs(load_real(expected, span, index));
            if (size == 0 || !isfinite(size) || is_padding(span, index))
                continue;
            uint place = count++;
            for (; place > 0 && sorted[place - 1] > size; place--)
                sorted[place] = sorted[place - 1];
            sorted[place] = size;
        }
        if (count < 2 || 4 * count < stop - start)
            continue;
        for (ulong index = start; index < stop; index++)
            scales[index] = sorted[(count - 1) / 4];
    }
}

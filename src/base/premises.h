/* The launches of a kernel for which it is proven free of races, as a list of integers. The analyser writes
 * it and the layer checks it, so this needs libc alone.
 *
 * The head is followed by the bounds: a variable, its least value and its most. Then come the inequalities:
 * 1 if it opens a hazard, a constant, and a coefficient for each bound's variable; the sum is not negative. A
 * launch is covered if it keeps all bounds, and fails an inequality of each hazard. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum { SWT_PREMISES_DIMENSIONS, SWT_PREMISES_BOUNDS, SWT_PREMISES_INEQUALITIES, SWT_PREMISES_HEAD };
/* What goes before the premises in a plan: swt_build_environment, and the swt_group_number of the work-group
 * whose ids and sizes the kernel must see, or 0 if it reads none; and the trims that it allows. */
enum { SWT_PROOF_ENVIRONMENT, SWT_PROOF_GROUP, SWT_PROOF_TRIMS, SWT_PROOF_HEAD };

/* A trim leaves out the items whose id along an axis is not below an integer argument, in a launch without
 * offsets. Sets of them are bits, few enough for a double. */
enum { SWT_TRIM_ARGUMENTS = 17, SWT_MOST_TRIMMED_SIZE = 1 << 30 };

static inline int64_t swt_trim(unsigned axis, unsigned argument)
{
    return (int64_t)1 << (3 * argument + axis);
}

/* Whether a global size is such an argument's value, rounded up to the work-group by a quarter or more. */
static inline bool swt_is_padded(int64_t global, int64_t local, int64_t value)
{
    return value > 0 && value > global - local && value <= global / 4 * 3;
}

enum { SWT_MOST_BOUNDS = 64, SWT_MOST_INEQUALITIES = 512 };

/* The global size along each axis, the offsets, and then the kernel's arguments as signed numbers. */
enum { SWT_VARIABLE_SIZE = 0, SWT_VARIABLE_OFFSET = 3, SWT_VARIABLE_ARGUMENT = 6 };

/* False for a variable that the launch lacks. */
typedef bool (*SwtVariableReader)(const void *launch, size_t variable, int64_t *value);

/* False for a size that no integer has. */
static inline bool swt_argument_value(const void *data, size_t bytes, int64_t *value)
{
    union {
        int8_t one;
        int16_t two;
        int32_t four;
        int64_t eight;
    } number;
    if (!data || (bytes != 1 && bytes != 2 && bytes != 4 && bytes != 8))
        return false;
    memcpy(&number, data, bytes);
    *value = bytes == 1   ? (int64_t)number.one
             : bytes == 2 ? number.two
             : bytes == 4 ? number.four
                          : number.eight;
    return true;
}

static inline size_t swt_premises_length(const int64_t *premises)
{
    int64_t bounds = premises[SWT_PREMISES_BOUNDS];
    return SWT_PREMISES_HEAD + 3 * bounds + (2 + bounds) * premises[SWT_PREMISES_INEQUALITIES];
}

static inline bool swt_premises_are_whole(const int64_t *premises, size_t length)
{
    return length >= SWT_PREMISES_HEAD && (uint64_t)premises[SWT_PREMISES_BOUNDS] <= SWT_MOST_BOUNDS &&
           (uint64_t)premises[SWT_PREMISES_INEQUALITIES] <= SWT_MOST_INEQUALITIES &&
           swt_premises_length(premises) == length;
}

/* Coefficients have at most 32 bits. */
static inline bool swt_premises_hold(const int64_t *premises, unsigned dimensions, SwtVariableReader read,
                                     const void *launch)
{
    int64_t values[SWT_MOST_BOUNDS], count = premises[SWT_PREMISES_BOUNDS];
    const int64_t *row = premises + SWT_PREMISES_HEAD, *end = premises + swt_premises_length(premises);
    for (int64_t index = 0; index < count; index++, row += 3)
        if (!read(launch, (size_t)row[0], &values[index]) || values[index] < row[1] || values[index] > row[2])
            return false;
    bool is_in_hazard = false;
    for (; row < end && !(row[0] && is_in_hazard); row += 2 + count) {
        if (!row[0] && !is_in_hazard)
            continue;
        __int128 sum = row[1];
        for (int64_t index = 0; index < count; index++)
            sum += (__int128)(int32_t)row[2 + index] * values[index];
        is_in_hazard = sum >= 0;
    }
    return !is_in_hazard && premises[SWT_PREMISES_DIMENSIONS] == dimensions;
}

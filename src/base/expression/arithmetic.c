#include "base/expression/arithmetic.h"

#include "base/expression/token.h"

#include <inttypes.h>
#include <string.h>

static SwtOperand raise_mismatch(SwtNodeKind kind, SwtOperand left, SwtOperand right, SwtFrame *frame,
                                 const SwtNode *node)
{
    return swt_raise(frame, node, "'%s' cannot take %s and %s", swt_operator_text(kind), swt_kind_name(left),
                     swt_kind_name(right));
}

static SwtOperand integer_power(int64_t base, int64_t exponent, SwtFrame *frame, const SwtNode *node)
{
    int64_t result = 1;
    for (; exponent && base != 1; exponent >>= 1)
        if (((exponent & 1) && __builtin_mul_overflow(result, base, &result)) ||
            (exponent > 1 && __builtin_mul_overflow(base, base, &base)))
            return swt_raise_overflow(frame, node);
    return swt_integer(result);
}

static SwtOperand power(SwtOperand left, SwtOperand right, SwtFrame *frame, const SwtNode *node)
{
    if (swt_is_integer(left) && swt_is_integer(right) && right.integer >= 0)
        return integer_power(left.integer, right.integer, frame, node);
    double base = swt_as_real(left), exponent = swt_as_real(right), result = pow(base, exponent);
    if (isfinite(result) || !isfinite(base) || !isfinite(exponent))
        return swt_real(result);
    if (base == 0)
        return swt_raise_division_by_zero(frame, node);
    return isnan(result) ? swt_raise(frame, node, "a negative number has no real fractional power")
                         : swt_raise_overflow(frame, node);
}

static SwtOperand shift(SwtNodeKind kind, int64_t number, int64_t places, SwtFrame *frame,
                        const SwtNode *node)
{
    if (places < 0)
        return swt_raise(frame, node, "the shift count is negative");
    if (kind == SWT_NODE_SHIFT_RIGHT || number == 0)
        return swt_integer(number >> (places < 63 ? places : 63));
    int64_t result = 0;
    if (places > 63 || __builtin_mul_overflow(number, UINT64_C(1) << places, &result))
        return swt_raise_overflow(frame, node);
    return swt_integer(result);
}

/* The remainder takes the divisor's sign, and the quotient is the whole number that goes with it. */
static double divide_reals(SwtNodeKind kind, double left, double right)
{
    double remainder = fmod(left, right), quotient = (left - remainder) / right;
    if (remainder != 0 && (remainder < 0) != (right < 0)) {
        remainder += right;
        quotient -= 1;
    }
    if (kind == SWT_NODE_MODULO)
        return remainder == 0 ? copysign(0, right) : remainder;
    if (quotient == 0)
        return copysign(0, left / right);
    double whole = floor(quotient);
    return quotient - whole > 0.5 ? whole + 1 : whole;
}

/* Rounds once: a long quotient that was rounded to halfway between two doubles moves back toward the truth.
 */
static double divide_exactly(long double left, long double right)
{
    long double quotient = left / right, shortfall = fmal(-quotient, right, left) / right;
    long double mirrored = quotient + (quotient - (double)quotient);
    if (shortfall != 0 && mirrored == (double)mirrored)
        quotient = nextafterl(quotient, shortfall * INFINITY);
    return (double)quotient;
}

static SwtOperand apply_to_numbers(SwtNodeKind kind, SwtOperand left, SwtOperand right, SwtFrame *frame,
                                   const SwtNode *node)
{
    if (swt_is_comparison(kind))
        return swt_boolean(SWT_COMPARE(kind, swt_as_exact(left), swt_as_exact(right)));
    if (kind == SWT_NODE_POWER)
        return power(left, right, frame, node);
    if ((kind == SWT_NODE_SHIFT_LEFT || kind == SWT_NODE_SHIFT_RIGHT) && swt_is_integer(left) &&
        swt_is_integer(right))
        return shift(kind, left.integer, right.integer, frame, node);
    if (kind > SWT_NODE_MODULO)
        return raise_mismatch(kind, left, right, frame, node);
    if (swt_as_real(right) == 0)
        return swt_raise_division_by_zero(frame, node);
    if (kind == SWT_NODE_DIVIDE)
        return swt_real(divide_exactly(swt_as_exact(left), swt_as_exact(right)));
    return swt_real(divide_reals(kind, swt_as_real(left), swt_as_real(right)));
}

static SwtOperand compare(SwtNodeKind kind, SwtOperand left, SwtOperand right, SwtFrame *frame,
                          const SwtNode *node);

/* Lists compare as their first unequal items do, or else as their lengths. */
static SwtOperand compare_lists(SwtNodeKind kind, SwtOperand left, SwtOperand right, SwtFrame *frame,
                                const SwtNode *node)
{
    for (size_t item = 0; item < left.count && item < right.count; item++) {
        SwtOperand first = swt_operand(&left.items[item]), second = swt_operand(&right.items[item]);
        SwtOperand equal = compare(SWT_NODE_EQUAL, first, second, frame, node);
        if (swt_failed(equal))
            return equal;
        if (!equal.integer)
            return kind <= SWT_NODE_NOT_EQUAL ? swt_boolean(kind == SWT_NODE_NOT_EQUAL)
                                              : compare(kind, first, second, frame, node);
    }
    return swt_boolean(SWT_COMPARE(kind, left.count, right.count));
}

static SwtOperand compare(SwtNodeKind kind, SwtOperand left, SwtOperand right, SwtFrame *frame,
                          const SwtNode *node)
{
    if (!swt_spend(frame, node, left.kind == SWT_VALUE_TEXT ? 1 + strlen(left.text) / 16 : 1))
        return SWT_FAILURE;
    if (swt_is_number(left) && swt_is_number(right))
        return apply_to_numbers(kind, left, right, frame, node);
    if (left.kind != right.kind)
        return kind <= SWT_NODE_NOT_EQUAL ? swt_boolean(kind == SWT_NODE_NOT_EQUAL)
                                          : raise_mismatch(kind, left, right, frame, node);
    if (left.kind == SWT_VALUE_LIST)
        return compare_lists(kind, left, right, frame, node);
    int order = strcmp(left.text, right.text);
    return swt_boolean(SWT_COMPARE(kind, order, 0));
}

static SwtOperand contains(SwtNodeKind kind, SwtOperand left, SwtOperand right, SwtFrame *frame,
                           const SwtNode *node)
{
    if (left.kind == SWT_VALUE_TEXT && right.kind == SWT_VALUE_TEXT)
        return swt_spend(frame, node, strlen(right.text) / 16)
                   ? swt_boolean((strstr(right.text, left.text) != NULL) == (kind == SWT_NODE_IN))
                   : SWT_FAILURE;
    if (right.kind != SWT_VALUE_LIST)
        return raise_mismatch(kind, left, right, frame, node);
    for (size_t item = 0; item < right.count; item++) {
        SwtOperand equal = swt_apply(SWT_NODE_EQUAL, left, swt_operand(&right.items[item]), frame, node);
        if (swt_failed(equal) || !swt_spend(frame, node, 1))
            return SWT_FAILURE;
        if (equal.integer)
            return swt_boolean(kind == SWT_NODE_IN);
    }
    return swt_boolean(kind == SWT_NODE_NOT_IN);
}

static SwtOperand subscript(SwtOperand sequence, SwtOperand index, SwtFrame *frame, const SwtNode *node)
{
    SwtOperand list = swt_iterate(frame, node, sequence);
    if (swt_failed(list))
        return list;
    if (!swt_is_integer(index))
        return swt_raise(frame, node, "an index must be an integer, not %s", swt_kind_name(index));
    int64_t position = index.integer < 0 ? index.integer + list.count : index.integer;
    if (position < 0 || position >= list.count)
        return swt_raise(frame, node, "index %" PRId64 " is outside %s of length %" PRIu32, index.integer,
                         swt_kind_name(sequence), list.count);
    return swt_operand(&list.items[position]);
}

static size_t length_of(SwtOperand sequence)
{
    return sequence.kind == SWT_VALUE_TEXT ? strlen(sequence.text) : sequence.count;
}

/* `times` copies of `head`, then `tail`, which is of the same kind. */
static SwtOperand join(SwtOperand head, int64_t times, SwtOperand tail, SwtFrame *frame, const SwtNode *node)
{
    bool is_text = head.kind == SWT_VALUE_TEXT;
    size_t size = is_text ? 1 : sizeof(SwtValue), head_length = length_of(head),
           tail_length = length_of(tail);
    uint64_t copies = times < 0 || !head_length ? 0 : times > SWT_MOST_ITEMS ? SWT_MOST_ITEMS + 1 : times;
    uint64_t length = copies * head_length + tail_length;
    char *bytes = is_text ? swt_new_text(frame, node, length) : (char *)swt_new_items(frame, node, length);
    if (!bytes)
        return SWT_FAILURE;
    for (size_t copy = 0; copy < copies; copy++)
        memcpy(bytes + copy * head_length * size, head.text, head_length * size);
    if (tail_length)
        memcpy(bytes + copies * head_length * size, tail.text, tail_length * size);
    return is_text ? swt_text(bytes) : swt_list((const SwtValue *)bytes, length);
}

static SwtOperand repeat(SwtOperand sequence, int64_t times, SwtFrame *frame, const SwtNode *node)
{
    return join(sequence, times, swt_text(""), frame, node);
}

SwtOperand swt_apply_rare(SwtNodeKind kind, SwtOperand left, SwtOperand right, SwtFrame *frame,
                          const SwtNode *node)
{
    if (kind == SWT_NODE_SUBSCRIPT)
        return subscript(left, right, frame, node);
    if (kind == SWT_NODE_IN || kind == SWT_NODE_NOT_IN)
        return contains(kind, left, right, frame, node);
    if (swt_is_number(left) && swt_is_number(right))
        return apply_to_numbers(kind, left, right, frame, node);
    if (swt_is_comparison(kind))
        return compare(kind, left, right, frame, node);
    if (kind == SWT_NODE_ADD && left.kind == right.kind)
        return join(left, 1, right, frame, node);
    if (kind == SWT_NODE_MULTIPLY && swt_is_integer(right))
        return repeat(left, right.integer, frame, node);
    if (kind == SWT_NODE_MULTIPLY && swt_is_integer(left))
        return repeat(right, left.integer, frame, node);
    return raise_mismatch(kind, left, right, frame, node);
}

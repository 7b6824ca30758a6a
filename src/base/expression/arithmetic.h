/* Python's binary operators. The numeric cases are inline, so that a constant `kind` selects its code. */
#pragma once

#include "base/expression/frame.h"

#include <math.h>

#define SWT_INLINE static inline __attribute__((always_inline))

/* The rest: powers, shifts and floored division of floats, and whatever involves a text or a list. */
SwtOperand swt_apply_rare(SwtNodeKind kind, SwtOperand left, SwtOperand right, SwtFrame *frame,
                          const SwtNode *node);

SWT_INLINE bool swt_is_comparison(SwtNodeKind kind)
{
    return kind >= SWT_NODE_EQUAL && kind <= SWT_NODE_GREATER_EQUAL;
}

#define SWT_COMPARE(kind, left, right)                   \
    ((kind) == SWT_NODE_EQUAL        ? (left) == (right) \
     : (kind) == SWT_NODE_NOT_EQUAL  ? (left) != (right) \
     : (kind) == SWT_NODE_LESS       ? (left) < (right)  \
     : (kind) == SWT_NODE_LESS_EQUAL ? (left) <= (right) \
     : (kind) == SWT_NODE_GREATER    ? (left) > (right)  \
                                     : (left) >= (right))

/* Whether a double holds the number exactly. */
SWT_INLINE bool swt_fits_real(SwtOperand number)
{
    const int64_t limit = INT64_C(1) << 53;
    return !swt_is_integer(number) || (number.integer >= -limit && number.integer <= limit);
}

SWT_INLINE SwtOperand swt_divide_integers(SwtNodeKind kind, int64_t left, int64_t right, SwtFrame *frame,
                                          const SwtNode *node)
{
    if (right == 0)
        return swt_raise_division_by_zero(frame, node);
    if (((uint64_t)(left | right) >> 32) == 0) /* several times faster on many processors */
        return swt_integer(kind == SWT_NODE_MODULO ? (uint32_t)left % (uint32_t)right
                                                   : (uint32_t)left / (uint32_t)right);
    if (left == INT64_MIN && right == -1)
        return kind == SWT_NODE_MODULO ? swt_integer(0) : swt_raise_overflow(frame, node);
    int64_t remainder = left % right;
    bool rounded_up = remainder != 0 && (remainder < 0) != (right < 0);
    return swt_integer(kind == SWT_NODE_MODULO ? remainder + (rounded_up ? right : 0)
                                               : left / right - rounded_up);
}

SWT_INLINE SwtOperand swt_apply_to_integers(SwtNodeKind kind, SwtOperand left, SwtOperand right,
                                            SwtFrame *frame, const SwtNode *node)
{
    /* A bit operator gives a boolean when both operands are. */
    SwtOperand result = {.kind = left.kind & right.kind};
    int64_t integer = 0;
    bool overflow = false;
    switch (kind) {
    case SWT_NODE_ADD:
        overflow = __builtin_add_overflow(left.integer, right.integer, &integer);
        break;
    case SWT_NODE_SUBTRACT:
        overflow = __builtin_sub_overflow(left.integer, right.integer, &integer);
        break;
    case SWT_NODE_MULTIPLY:
        overflow = __builtin_mul_overflow(left.integer, right.integer, &integer);
        break;
    case SWT_NODE_FLOOR_DIVIDE:
    case SWT_NODE_MODULO:
        return swt_divide_integers(kind, left.integer, right.integer, frame, node);
    case SWT_NODE_BIT_AND:
        result.integer = left.integer & right.integer;
        return result;
    case SWT_NODE_BIT_OR:
        result.integer = left.integer | right.integer;
        return result;
    case SWT_NODE_BIT_XOR:
        result.integer = left.integer ^ right.integer;
        return result;
    default:
        return swt_is_comparison(kind) ? swt_boolean(SWT_COMPARE(kind, left.integer, right.integer))
                                       : swt_apply_rare(kind, left, right, frame, node);
    }
    return overflow ? swt_raise_overflow(frame, node) : swt_integer(integer);
}

/* Applies an operator from SWT_NODE_ADD to SWT_NODE_SUBSCRIPT. Errors are placed at `node`. */
SWT_INLINE SwtOperand swt_apply(SwtNodeKind kind, SwtOperand left, SwtOperand right, SwtFrame *frame,
                                const SwtNode *node)
{
    if (kind != SWT_NODE_DIVIDE && __builtin_expect(swt_is_integer(left) && swt_is_integer(right), true))
        return swt_apply_to_integers(kind, left, right, frame, node);
    if (!swt_is_number(left) || !swt_is_number(right))
        return swt_apply_rare(kind, left, right, frame, node);
    double first = swt_as_real(left), second = swt_as_real(right);
    if (kind == SWT_NODE_ADD)
        return swt_real(first + second);
    if (kind == SWT_NODE_SUBTRACT)
        return swt_real(first - second);
    if (kind == SWT_NODE_MULTIPLY)
        return swt_real(first * second);
    bool exact = swt_fits_real(left) && swt_fits_real(right);
    if (kind == SWT_NODE_DIVIDE && second != 0 && (exact || !swt_is_integer(left) || !swt_is_integer(right)))
        return swt_real(first / second);
    if (swt_is_comparison(kind) && exact)
        return swt_boolean(SWT_COMPARE(kind, first, second));
    return swt_apply_rare(kind, left, right, frame, node);
}

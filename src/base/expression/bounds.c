/* Interval arithmetic. Rounding keeps order, so limits worked out in doubles hold for results in doubles. */
#include "base/expression/bounds.h"

#include "base/expression/arithmetic.h"
#include "base/expression/function.h"

static const double exact_limit = 0x1p53;
static const SwtBounds unknown = {SWT_BOUNDS_UNKNOWN, -INFINITY, INFINITY, 1};

static SwtBounds bounds(const SwtNode *node, const SwtBounds *variables);

static double least(double left, double right)
{
    return left < right ? left : right;
}

static double greatest(double left, double right)
{
    return left > right ? left : right;
}

static SwtBounds integers(double low, double high, uint64_t multiple)
{
    if (isnan(low) || isnan(high))
        return unknown;
    low = low <= -exact_limit ? -INFINITY : least(low, exact_limit - 1);
    high = high >= exact_limit ? INFINITY : greatest(high, 1 - exact_limit);
    return (SwtBounds){SWT_BOUNDS_INTEGER, low, high, low == high ? (uint64_t)fabs(low) : multiple};
}

/* An infinite float could lead to NaN, which no limits hold. */
static SwtBounds numbers(double low, double high)
{
    return isfinite(low) && isfinite(high) ? (SwtBounds){SWT_BOUNDS_NUMBER, low, high, 1} : unknown;
}

static SwtBounds truths(bool can_be_false, bool can_be_true)
{
    return integers(!can_be_false, can_be_true || !can_be_false, 1);
}

static bool can_be_false(SwtBounds value)
{
    return value.low <= 0 && value.high >= 0;
}

static bool can_be_true(SwtBounds value)
{
    return value.low != 0 || value.high != 0;
}

static bool are_integers(SwtBounds left, SwtBounds right)
{
    return left.kind == SWT_BOUNDS_INTEGER && right.kind == SWT_BOUNDS_INTEGER;
}

static SwtBounds between(SwtBounds left, SwtBounds right, double low, double high)
{
    if (!are_integers(left, right))
        return numbers(low, high);
    bool plain = low == high || left.multiple == 1 || right.multiple == 1;
    return integers(low, high, plain ? 1 : swt_common_divisor(left.multiple, right.multiple));
}

SwtBounds swt_bounds_of(SwtOperand value)
{
    if (swt_is_integer(value))
        return integers((double)value.integer, (double)value.integer, 1);
    return swt_is_number(value) ? numbers(value.real, value.real) : unknown;
}

SwtBounds swt_bounds_union(SwtBounds left, SwtBounds right)
{
    return between(left, right, least(left.low, right.low), greatest(left.high, right.high));
}

static SwtBounds subtract(SwtBounds left, SwtBounds right)
{
    return between(left, right, left.low - right.high, left.high - right.low);
}

static double times(double left, double right)
{
    return left == 0 || right == 0 ? 0 : left * right;
}

static SwtBounds multiply(SwtBounds left, SwtBounds right)
{
    double a = times(left.low, right.low), b = times(left.low, right.high);
    double c = times(left.high, right.low), d = times(left.high, right.high);
    double low = least(least(a, b), least(c, d)), high = greatest(greatest(a, b), greatest(c, d));
    if (!are_integers(left, right))
        return numbers(low, high);
    uint64_t multiple = 0;
    return integers(low, high,
                    __builtin_mul_overflow(left.multiple, right.multiple, &multiple) ? 1 : multiple);
}

static SwtBounds divide(SwtBounds left, SwtBounds right)
{
    if (right.low <= 0 || isinf(right.high))
        return unknown;
    return numbers(least(left.low / right.low, left.low / right.high),
                   greatest(left.high / right.low, left.high / right.high));
}

static SwtBounds floor_divide(SwtBounds left, SwtBounds right)
{
    SwtBounds quotient = divide(left, right);
    if (!are_integers(left, right) || quotient.kind == SWT_BOUNDS_UNKNOWN)
        return unknown;
    return integers(floor(quotient.low), floor(quotient.high), 1);
}

static bool excludes(SwtBounds multiples, SwtBounds point)
{
    return are_integers(multiples, point) && point.low == point.high && multiples.multiple > 1 &&
           point.multiple % multiples.multiple != 0;
}

static SwtBounds modulo(SwtBounds left, SwtBounds right)
{
    if (!are_integers(left, right) || right.low <= 0)
        return unknown;
    double low = excludes(right, left), high = right.high - 1;
    SwtBounds quotient = floor_divide(left, right);
    if (quotient.low == quotient.high) {
        SwtBounds remainder = subtract(left, multiply(quotient, right));
        low = greatest(low, remainder.low);
        high = least(high, remainder.high);
    }
    return between(left, right, low, high);
}

static SwtBounds power(SwtBounds base, SwtBounds exponent)
{
    if (!are_integers(base, exponent) || base.low < 0 || exponent.low < (base.low == 0))
        return unknown;
    return integers(pow(base.low, exponent.low), pow(base.high, exponent.high), 1);
}

static SwtBounds compare(SwtNodeKind kind, SwtBounds left, SwtBounds right)
{
    if (left.kind == SWT_BOUNDS_UNKNOWN || right.kind == SWT_BOUNDS_UNKNOWN || !swt_is_comparison(kind))
        return truths(true, true);
    const bool possible[] = {
        left.low < right.high,
        left.low <= right.high && right.low <= left.high && !excludes(left, right) && !excludes(right, left),
        left.high > right.low,
    };
    bool outcomes[2] = {false, false};
    for (int order = -1; order <= 1; order++)
        outcomes[SWT_COMPARE(kind, order, 0)] |= possible[order + 1];
    return truths(outcomes[0], outcomes[1]);
}

static SwtBounds binary(SwtNodeKind kind, SwtBounds left, SwtBounds right)
{
    if (kind >= SWT_NODE_EQUAL && kind <= SWT_NODE_NOT_IN)
        return compare(kind, left, right);
    if (kind == SWT_NODE_AND)
        return !can_be_true(left) ? left : can_be_false(left) ? swt_bounds_union(left, right) : right;
    if (kind == SWT_NODE_OR)
        return !can_be_false(left) ? left : can_be_true(left) ? swt_bounds_union(left, right) : right;
    if (left.kind == SWT_BOUNDS_UNKNOWN || right.kind == SWT_BOUNDS_UNKNOWN)
        return unknown;
    switch (kind) {
    case SWT_NODE_ADD:
        return between(left, right, left.low + right.low, left.high + right.high);
    case SWT_NODE_SUBTRACT:
        return subtract(left, right);
    case SWT_NODE_MULTIPLY:
        return multiply(left, right);
    case SWT_NODE_DIVIDE:
        return divide(left, right);
    case SWT_NODE_FLOOR_DIVIDE:
        return floor_divide(left, right);
    case SWT_NODE_MODULO:
        return modulo(left, right);
    case SWT_NODE_POWER:
        return power(left, right);
    default:
        return unknown;
    }
}

static SwtBounds chain(const SwtNode *node, SwtBounds left, const SwtBounds *variables)
{
    bool may_fail = false, may_hold = true;
    for (size_t child = 1; child < node->child_count; child++) {
        SwtBounds right = bounds(node->children[child], variables);
        SwtBounds link = compare(node->links->children[child - 1]->kind, left, right);
        may_fail |= can_be_false(link);
        may_hold &= can_be_true(link);
        left = right;
    }
    return truths(may_fail, may_hold);
}

static SwtBounds conditional(const SwtNode *node, SwtBounds test, const SwtBounds *variables)
{
    if (!can_be_true(test) || !can_be_false(test))
        return bounds(node->children[can_be_true(test) ? 1 : 2], variables);
    return swt_bounds_union(bounds(node->children[1], variables), bounds(node->children[2], variables));
}

static SwtBounds bounds(const SwtNode *node, const SwtBounds *variables)
{
    if (node->kind == SWT_NODE_CONSTANT)
        return swt_bounds_of(node->constant);
    if (node->kind == SWT_NODE_VARIABLE)
        return variables[node->slot];
    if (node->kind > SWT_NODE_CONDITIONAL)
        return unknown;
    SwtBounds first = bounds(node->children[0], variables);
    switch (node->kind) {
    case SWT_NODE_NOT:
        return truths(can_be_true(first), can_be_false(first));
    case SWT_NODE_NEGATE:
        return subtract(integers(0, 0, 0), first);
    case SWT_NODE_PLUS:
        return first;
    case SWT_NODE_INVERT:
        return unknown;
    case SWT_NODE_CHAIN:
        return chain(node, first, variables);
    case SWT_NODE_CONDITIONAL:
        return conditional(node, first, variables);
    default:
        return binary(node->kind, first, bounds(node->children[1], variables));
    }
}

bool swt_bounds_refute(const SwtNode *node, const SwtBounds *variables)
{
    return !can_be_true(bounds(node, variables));
}

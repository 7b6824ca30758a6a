#include "base/expression/function.h"

#include "base/expression/arithmetic.h"
#include "base/expression/suggest.h"
#include "base/expression/token.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static SwtOperand argument(const SwtCall *call, size_t position)
{
    return swt_operand(&call->arguments[position]);
}

static SwtOperand apply(const SwtCall *call, SwtNodeKind kind, SwtOperand left, SwtOperand right)
{
    if (swt_failed(left) || swt_failed(right))
        return SWT_FAILURE;
    return swt_apply(kind, left, right, call->frame, call->node);
}

/* Raises unless the arguments from `first` on are of kind `widest`, or of a narrower numeric kind. */
static bool takes(const SwtCall *call, size_t first, SwtValueKind widest)
{
    for (size_t position = first; position < call->count; position++)
        if (call->arguments[position].kind > widest) {
            swt_describe(call->frame->error, call->node->column, "%s() needs %s, not %s",
                         call->node->function->name, widest == SWT_VALUE_REAL ? "a number" : "an integer",
                         swt_kind_name(argument(call, position)));
            return false;
        }
    return true;
}

static SwtOperand call_list(const SwtCall *call)
{
    return swt_iterate(call->frame, call->node, argument(call, 0));
}

/* The first argument as a list, each of whose items will be visited. */
static SwtOperand visited_items(const SwtCall *call)
{
    SwtOperand list = call_list(call);
    return swt_failed(list) || swt_spend(call->frame, call->node, list.count) ? list : SWT_FAILURE;
}

static SwtOperand call_len(const SwtCall *call)
{
    SwtOperand list = call_list(call);
    return swt_failed(list) ? list : swt_integer(list.count);
}

static SwtOperand extreme(const SwtCall *call, SwtNodeKind better)
{
    SwtOperand list = call->count == 1 ? visited_items(call) : swt_list(call->arguments, call->count);
    if (swt_failed(list))
        return list;
    if (!list.count)
        return swt_raise(call->frame, call->node, "%s() of an empty list", call->node->function->name);
    SwtOperand best = swt_operand(&list.items[0]);
    for (size_t item = 1; item < list.count; item++) {
        SwtOperand wins = apply(call, better, swt_operand(&list.items[item]), best);
        if (swt_failed(wins))
            return wins;
        if (wins.integer)
            best = swt_operand(&list.items[item]);
    }
    return best;
}

static SwtOperand call_min(const SwtCall *call)
{
    return extreme(call, SWT_NODE_LESS);
}

static SwtOperand call_max(const SwtCall *call)
{
    return extreme(call, SWT_NODE_GREATER);
}

static SwtOperand reduce(const SwtCall *call, SwtNodeKind kind, SwtOperand result)
{
    SwtOperand list = visited_items(call);
    for (size_t item = 0; item < list.count; item++)
        result = apply(call, kind, result, swt_operand(&list.items[item]));
    return swt_failed(list) ? list : result;
}

static SwtOperand call_sum(const SwtCall *call)
{
    return reduce(call, SWT_NODE_ADD, call->count > 1 ? argument(call, 1) : swt_integer(0));
}

static SwtOperand call_prod(const SwtCall *call)
{
    return reduce(call, SWT_NODE_MULTIPLY, swt_integer(1));
}

static SwtOperand find_truth(const SwtCall *call, bool wanted)
{
    SwtOperand list = visited_items(call);
    for (size_t item = 0; item < list.count; item++)
        if (swt_value_truth(list.items[item]) == wanted)
            return swt_boolean(wanted);
    return swt_failed(list) ? list : swt_boolean(!wanted);
}

static SwtOperand call_all(const SwtCall *call)
{
    return find_truth(call, false);
}

static SwtOperand call_any(const SwtCall *call)
{
    return find_truth(call, true);
}

static SwtOperand call_range(const SwtCall *call)
{
    if (!takes(call, 0, SWT_VALUE_BOOLEAN))
        return SWT_FAILURE;
    int64_t start = call->count > 1 ? call->arguments[0].integer : 0;
    int64_t end = call->arguments[call->count > 1].integer;
    int64_t step = call->count > 2 ? call->arguments[2].integer : 1;
    if (step == 0)
        return swt_raise(call->frame, call->node, "the step of range() is zero");
    uint64_t count = 0;
    if (step > 0 && start < end)
        count = ((uint64_t)end - start - 1) / step + 1;
    else if (step < 0 && start > end)
        count = ((uint64_t)start - end - 1) / -(uint64_t)step + 1;
    SwtValue *items = swt_new_items(call->frame, call->node, count);
    for (uint64_t item = 0; items && item < count; item++)
        items[item] = swt_operand_value(swt_integer((int64_t)(start + item * step)));
    return items ? swt_list(items, count) : SWT_FAILURE;
}

typedef struct {
    const SwtCall *call;
    bool failed;
} Sorting;

/* Keeps equal items in their order, which each item's address gives. */
static int compare_items(const void *left, const void *right, void *data)
{
    Sorting *sorting = data;
    const SwtValue *first = *(const SwtValue *const *)left, *second = *(const SwtValue *const *)right;
    if (sorting->failed)
        return 0;
    SwtOperand less = apply(sorting->call, SWT_NODE_LESS, swt_operand(first), swt_operand(second));
    SwtOperand greater = apply(sorting->call, SWT_NODE_LESS, swt_operand(second), swt_operand(first));
    sorting->failed = swt_failed(less) || swt_failed(greater);
    return less.integer ? -1 : greater.integer ? 1 : (first > second) - (first < second);
}

static SwtOperand call_sorted(const SwtCall *call)
{
    SwtOperand list = call_list(call);
    SwtValue *items = swt_failed(list) ? NULL : swt_new_items(call->frame, call->node, list.count);
    const SwtValue **order =
        items ? (const SwtValue **)swt_new_items(call->frame, call->node, list.count) : NULL;
    if (!order)
        return SWT_FAILURE;
    for (size_t item = 0; item < list.count; item++)
        order[item] = &list.items[item];
    Sorting sorting = {.call = call};
    qsort_r(order, list.count, sizeof *order, compare_items, &sorting);
    for (size_t item = 0; item < list.count; item++)
        items[item] = *order[item];
    return sorting.failed ? SWT_FAILURE : swt_list(items, list.count);
}

static SwtOperand call_bool(const SwtCall *call)
{
    return swt_boolean(swt_value_truth(call->arguments[0]));
}

static SwtOperand call_str(const SwtCall *call)
{
    SwtValue value = call->arguments[0];
    if (value.kind == SWT_VALUE_TEXT)
        return argument(call, 0);
    if (value.kind == SWT_VALUE_BOOLEAN)
        return swt_text(value.integer ? "True" : "False");
    char *text =
        takes(call, 0, SWT_VALUE_REAL) ? swt_new_text(call->frame, call->node, SWT_NUMBER_TEXT_SIZE) : NULL;
    return text ? swt_text(swt_value_text(value, text)) : SWT_FAILURE;
}

/* The number, of kind `widest` or narrower, that the argument's text spells. */
static SwtOperand read_number(const SwtCall *call, SwtValueKind widest)
{
    const char *text = call->arguments[0].text, *sign = text + strspn(text, " ");
    SwtToken token = {.start = sign + (*sign == '-' || *sign == '+')};
    token = swt_token_next(&token, call->frame->arena, call->frame->error);
    if (token.kind != SWT_TOKEN_LITERAL || token.literal.kind > widest ||
        swt_token_next(&token, call->frame->arena, call->frame->error).kind != SWT_TOKEN_END)
        return swt_raise(call->frame, call->node, "%s() cannot read '%.40s'", call->node->function->name,
                         text);
    return apply(call, SWT_NODE_MULTIPLY, token.literal, swt_integer(*sign == '-' ? -1 : 1));
}

static SwtOperand call_float(const SwtCall *call)
{
    if (call->arguments[0].kind == SWT_VALUE_TEXT)
        return apply(call, SWT_NODE_MULTIPLY, read_number(call, SWT_VALUE_REAL), swt_real(1));
    return takes(call, 0, SWT_VALUE_REAL) ? swt_real(swt_as_real(argument(call, 0))) : SWT_FAILURE;
}

static SwtOperand call_abs(const SwtCall *call)
{
    if (!takes(call, 0, SWT_VALUE_REAL))
        return SWT_FAILURE;
    SwtOperand number = argument(call, 0);
    return apply(call, SWT_NODE_MULTIPLY, number, swt_integer(signbit(swt_as_real(number)) ? -1 : 1));
}

static SwtOperand call_pow(const SwtCall *call)
{
    return apply(call, SWT_NODE_POWER, argument(call, 0), argument(call, 1));
}

/* Rounds to an integer, the way that the function's `real` does. */
static SwtOperand call_whole(const SwtCall *call)
{
    if (!takes(call, 0, SWT_VALUE_REAL))
        return SWT_FAILURE;
    SwtOperand number = argument(call, 0);
    if (swt_is_integer(number))
        return swt_integer(number.integer);
    double whole = call->node->function->real(number.real);
    return whole >= -0x1p63 && whole < 0x1p63 ? swt_integer((int64_t)whole)
                                              : swt_raise_overflow(call->frame, call->node);
}

static SwtOperand call_int(const SwtCall *call)
{
    return call->arguments[0].kind == SWT_VALUE_TEXT ? read_number(call, SWT_VALUE_INTEGER)
                                                     : call_whole(call);
}

static SwtOperand call_round(const SwtCall *call)
{
    enum { MOST_DECIMALS = 330 }; /* beyond these, rounding changes no double */
    if (call->count == 1)
        return call_whole(call);
    if (!takes(call, 0, SWT_VALUE_REAL) || !takes(call, 1, SWT_VALUE_BOOLEAN))
        return SWT_FAILURE;
    SwtOperand number = argument(call, 0);
    int64_t decimals = call->arguments[1].integer;
    if (decimals < 0) {
        long double exact = swt_as_exact(number);
        long double rounded = exact - remainderl(exact, powl(10, -fmax((double)decimals, -MOST_DECIMALS)));
        if (!swt_is_integer(number))
            return isfinite(number.real) ? swt_real(copysign((double)rounded, number.real)) : number;
        return fabsl(rounded) < 0x1p63L ? swt_integer((int64_t)rounded)
                                        : swt_raise_overflow(call->frame, call->node);
    }
    if (swt_is_integer(number))
        return swt_integer(number.integer);
    char text[2 * MOST_DECIMALS];
    snprintf(text, sizeof text, "%.*f", decimals < MOST_DECIMALS ? (int)decimals : MOST_DECIMALS,
             number.real);
    return swt_real(strtod(text, NULL));
}

/* As in Python's math module, finite arguments must give a finite result. */
static SwtOperand checked_real(const SwtCall *call, double result)
{
    bool finite = true;
    for (size_t position = 0; position < call->count; position++) {
        double number = swt_as_real(argument(call, position));
        if (isnan(number))
            return swt_real(result);
        finite &= isfinite(number) != 0;
    }
    if (isnan(result) || (finite && isinf(result)))
        return swt_raise(call->frame, call->node, "%s() has no finite result for this argument",
                         call->node->function->name);
    return swt_real(result);
}

static SwtOperand call_real(const SwtCall *call)
{
    if (!takes(call, 0, SWT_VALUE_REAL))
        return SWT_FAILURE;
    return checked_real(call, call->node->function->real(swt_as_real(argument(call, 0))));
}

static SwtOperand with_two_reals(const SwtCall *call, double (*real)(double, double))
{
    if (!takes(call, 0, SWT_VALUE_REAL))
        return SWT_FAILURE;
    return checked_real(call, real(swt_as_real(argument(call, 0)), swt_as_real(argument(call, 1))));
}

static double log_to_base(double number, double base)
{
    return base > 0 ? log(number) / log(base) : NAN;
}

static SwtOperand call_log(const SwtCall *call)
{
    return call->count == 1 ? call_real(call) : with_two_reals(call, log_to_base);
}

static SwtOperand call_real_pow(const SwtCall *call)
{
    return with_two_reals(call, pow);
}

static SwtOperand call_fmod(const SwtCall *call)
{
    return with_two_reals(call, fmod);
}

static SwtOperand call_atan2(const SwtCall *call)
{
    return with_two_reals(call, atan2);
}

uint64_t swt_common_divisor(uint64_t left, uint64_t right)
{
    while (right) {
        uint64_t remainder = left % right;
        left = right;
        right = remainder;
    }
    return left;
}

static SwtOperand common_number(const SwtCall *call, bool multiple)
{
    if (!takes(call, 0, SWT_VALUE_BOOLEAN))
        return SWT_FAILURE;
    uint64_t result = multiple;
    for (size_t position = 0; position < call->count; position++) {
        int64_t integer = call->arguments[position].integer;
        uint64_t size = integer < 0 ? -(uint64_t)integer : (uint64_t)integer;
        uint64_t divisor = swt_common_divisor(result, size);
        if (!multiple || !divisor)
            result = divisor;
        else if (__builtin_mul_overflow(result / divisor, size, &result))
            return swt_raise_overflow(call->frame, call->node);
    }
    return result <= INT64_MAX ? swt_integer((int64_t)result) : swt_raise_overflow(call->frame, call->node);
}

static SwtOperand call_gcd(const SwtCall *call)
{
    return common_number(call, false);
}

static SwtOperand call_lcm(const SwtCall *call)
{
    return common_number(call, true);
}

static const SwtFunction functions[] = {
    {"abs", 1, 1, call_abs, NULL},
    {"all", 1, 1, call_all, NULL},
    {"any", 1, 1, call_any, NULL},
    {"bool", 1, 1, call_bool, NULL},
    {"float", 1, 1, call_float, NULL},
    {"int", 1, 1, call_int, trunc},
    {"len", 1, 1, call_len, NULL},
    {"list", 1, 1, call_list, NULL},
    {"max", 1, UINT_MAX, call_max, NULL},
    {"min", 1, UINT_MAX, call_min, NULL},
    {"pow", 2, 2, call_pow, NULL},
    {"range", 1, 3, call_range, NULL},
    {"round", 1, 2, call_round, nearbyint},
    {"sorted", 1, 1, call_sorted, NULL},
    {"str", 1, 1, call_str, NULL},
    {"sum", 1, 2, call_sum, NULL},
    {"tuple", 1, 1, call_list, NULL},
    {"math.acos", 1, 1, call_real, acos},
    {"math.asin", 1, 1, call_real, asin},
    {"math.atan", 1, 1, call_real, atan},
    {"math.atan2", 2, 2, call_atan2, NULL},
    {"math.ceil", 1, 1, call_whole, ceil},
    {"math.cos", 1, 1, call_real, cos},
    {"math.exp", 1, 1, call_real, exp},
    {"math.fabs", 1, 1, call_real, fabs},
    {"math.floor", 1, 1, call_whole, floor},
    {"math.fmod", 2, 2, call_fmod, NULL},
    {"math.gcd", 1, UINT_MAX, call_gcd, NULL},
    {"math.lcm", 1, UINT_MAX, call_lcm, NULL},
    {"math.log", 1, 2, call_log, log},
    {"math.log10", 1, 1, call_real, log10},
    {"math.log2", 1, 1, call_real, log2},
    {"math.pow", 2, 2, call_real_pow, NULL},
    {"math.prod", 1, 1, call_prod, NULL},
    {"math.sin", 1, 1, call_real, sin},
    {"math.sqrt", 1, 1, call_real, sqrt},
    {"math.tan", 1, 1, call_real, tan},
    {"math.tanh", 1, 1, call_real, tanh},
    {"math.trunc", 1, 1, call_whole, trunc},
};

enum { FUNCTION_COUNT = sizeof functions / sizeof *functions };

const SwtFunction *swt_function_find(const char *name)
{
    for (size_t function = 0; function < FUNCTION_COUNT; function++)
        if (strcmp(functions[function].name, name) == 0)
            return &functions[function];
    return NULL;
}

static const char *without_module(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot ? dot + 1 : name;
}

const char *swt_function_nearest(const char *name)
{
    const char *names[FUNCTION_COUNT];
    for (size_t function = 0; function < FUNCTION_COUNT; function++)
        names[function] = without_module(functions[function].name);
    const char *nearest = swt_nearest_name(without_module(name), names, FUNCTION_COUNT);
    for (size_t function = 0; function < FUNCTION_COUNT; function++)
        if (names[function] == nearest)
            return functions[function].name;
    return NULL;
}

/* Inside the evaluator: a value that fits two registers and can also stand for a failure. */
#pragma once

#include "base/expression/value.h"

enum { SWT_OPERAND_FAILED = SWT_VALUE_LIST + 1 };

typedef struct {
    uint32_t kind;  /* a SwtValueKind, or SWT_OPERAND_FAILED */
    uint32_t count; /* of a list's items */
    union {
        int64_t integer;
        double real;
        const char *text;
        const SwtValue *items;
    };
} SwtOperand;

#define SWT_FAILURE ((SwtOperand){.kind = SWT_OPERAND_FAILED})

static inline SwtOperand swt_integer(int64_t integer)
{
    return (SwtOperand){.kind = SWT_VALUE_INTEGER, .integer = integer};
}

static inline SwtOperand swt_boolean(bool truth)
{
    return (SwtOperand){.kind = SWT_VALUE_BOOLEAN, .integer = truth};
}

static inline SwtOperand swt_real(double real)
{
    return (SwtOperand){.kind = SWT_VALUE_REAL, .real = real};
}

static inline SwtOperand swt_text(const char *text)
{
    return (SwtOperand){.kind = SWT_VALUE_TEXT, .text = text};
}

static inline SwtOperand swt_list(const SwtValue *items, size_t count)
{
    return (SwtOperand){.kind = SWT_VALUE_LIST, .count = count, .items = items};
}

/* Both unions start with the same eight bytes, so copying `integer` copies any kind. */
static inline SwtOperand swt_operand(const SwtValue *value)
{
    return (SwtOperand){.kind = value->kind,
                        .count = value->kind == SWT_VALUE_LIST ? value->list.count : 0,
                        .integer = value->integer};
}

static inline SwtValue swt_operand_value(SwtOperand operand)
{
    SwtValue value = {.kind = operand.kind, .integer = operand.integer};
    value.list.count = operand.count;
    return value;
}

static inline bool swt_failed(SwtOperand operand)
{
    return operand.kind == SWT_OPERAND_FAILED;
}

static inline bool swt_is_integer(SwtOperand operand)
{
    return operand.kind <= SWT_VALUE_BOOLEAN;
}

static inline bool swt_is_number(SwtOperand operand)
{
    return operand.kind <= SWT_VALUE_REAL;
}

static inline double swt_as_real(SwtOperand number)
{
    return swt_is_integer(number) ? (double)number.integer : number.real;
}

/* A long double holds every integer exactly, which a double does not. */
static inline long double swt_as_exact(SwtOperand number)
{
    return swt_is_integer(number) ? (long double)number.integer : (long double)number.real;
}

static inline bool swt_is_true(SwtOperand operand)
{
    return swt_is_integer(operand) ? operand.integer != 0 : swt_value_truth(swt_operand_value(operand));
}

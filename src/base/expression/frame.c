#include "base/expression/frame.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void swt_describe(SwtExpressionError *error, size_t column, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->column = column;
    error->division_by_zero = false;
}

SwtOperand swt_raise_overflow(SwtFrame *frame, const SwtNode *node)
{
    return swt_raise(frame, node, "overflow: the result does not fit in 64 bits");
}

SwtOperand swt_raise_division_by_zero(SwtFrame *frame, const SwtNode *node)
{
    swt_describe(frame->error, node->column, "division by zero");
    frame->error->division_by_zero = true;
    return SWT_FAILURE;
}

const char *swt_kind_name(SwtOperand operand)
{
    static const char *const names[] = {"an integer", "a boolean", "a float", "a text", "a list"};
    return names[operand.kind];
}

bool swt_spend(SwtFrame *frame, const SwtNode *node, size_t steps)
{
    frame->steps += steps;
    if (frame->steps > SWT_MOST_STEPS)
        swt_describe(frame->error, node->column, "the expression takes more than %d steps", SWT_MOST_STEPS);
    return frame->steps <= SWT_MOST_STEPS;
}

static void *allocate(SwtFrame *frame, const SwtNode *node, uint64_t count, size_t size)
{
    if (count > SWT_MOST_ITEMS) {
        swt_describe(frame->error, node->column, "the result has more than %d items", SWT_MOST_ITEMS);
        return NULL;
    }
    if (!swt_spend(frame, node, count))
        return NULL;
    void *memory = swt_arena_allocate(frame->arena, count * size + 1);
    if (!memory)
        swt_describe(frame->error, node->column, "out of memory");
    return memory;
}

SwtValue *swt_new_items(SwtFrame *frame, const SwtNode *node, uint64_t count)
{
    return allocate(frame, node, count, sizeof(SwtValue));
}

char *swt_new_text(SwtFrame *frame, const SwtNode *node, uint64_t length)
{
    char *text = allocate(frame, node, length, 1);
    if (text)
        text[length] = '\0';
    return text;
}

static SwtOperand characters(SwtFrame *frame, const SwtNode *node, const char *text)
{
    SwtValue *items = swt_new_items(frame, node, strlen(text));
    size_t count = 0;
    while (items && *text) {
        size_t length = 1;
        while ((text[length] & 0xC0) == 0x80)
            length++;
        char *character = swt_new_text(frame, node, length);
        if (!character)
            return SWT_FAILURE;
        items[count++] = swt_operand_value(swt_text(memcpy(character, text, length)));
        text += length;
    }
    return items ? swt_list(items, count) : SWT_FAILURE;
}

SwtOperand swt_iterate(SwtFrame *frame, const SwtNode *node, SwtOperand operand)
{
    if (swt_is_number(operand))
        return swt_raise(frame, node, "expected a list, not %s", swt_kind_name(operand));
    return operand.kind == SWT_VALUE_TEXT ? characters(frame, node, operand.text) : operand;
}

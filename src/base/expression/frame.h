/* The state of one evaluation: its variables, its memory, its limits and its error. */
#pragma once

#include "base/expression/tree.h"

typedef struct {
    const SwtValue *variables;
    SwtArena *arena;
    SwtExpressionError *error;
    size_t steps;
    SwtOperand locals[SWT_MOST_LOOPS];
} SwtFrame;

/* Leaves the locals alone: clearing them would cost as much as most evaluations do. */
static inline void swt_frame_start(SwtFrame *frame, const SwtValue *variables, SwtArena *arena,
                                   SwtExpressionError *error)
{
    frame->variables = variables;
    frame->arena = arena;
    frame->error = error;
    frame->steps = 0;
}

/* Evaluates any part of an expression that lies outside its comprehensions. */
SwtOperand swt_run(const SwtNode *node, SwtFrame *frame);

void swt_describe(SwtExpressionError *error, size_t column, const char *format, ...)
    __attribute__((cold, format(printf, 3, 4)));

/* Fill the frame's error, at the node's column, and yield the failed operand. */
#define swt_raise(frame, node, ...) (swt_describe((frame)->error, (node)->column, __VA_ARGS__), SWT_FAILURE)
SwtOperand swt_raise_overflow(SwtFrame *frame, const SwtNode *node) __attribute__((cold));
SwtOperand swt_raise_division_by_zero(SwtFrame *frame, const SwtNode *node) __attribute__((cold));

/* "an integer", "a list", and so on. */
const char *swt_kind_name(SwtOperand operand);

/* Counts steps against the limit. Returns false, having raised, past it. */
bool swt_spend(SwtFrame *frame, const SwtNode *node, size_t steps);

/* Room for a list's items or a text's bytes, with a terminator. NULL, having raised, past the limits. */
SwtValue *swt_new_items(SwtFrame *frame, const SwtNode *node, uint64_t count);
char *swt_new_text(SwtFrame *frame, const SwtNode *node, uint64_t length);

/* A list as it is, or a text as the list of its characters, for a loop over them. Raises for a number. */
SwtOperand swt_iterate(SwtFrame *frame, const SwtNode *node, SwtOperand operand);

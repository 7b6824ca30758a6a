/* Walks the tree. Each kind of node has its own function, so that the processor predicts each call apart. */
#include "base/expression/arithmetic.h"
#include "base/expression/function.h"

#include <stdlib.h>
#include <string.h>

typedef SwtOperand Runner(const SwtNode *node, SwtFrame *frame);
static Runner *const runners[SWT_NODE_KIND_COUNT];

SWT_INLINE SwtOperand run(const SwtNode *node, SwtFrame *frame)
{
    if (node->kind == SWT_NODE_CONSTANT)
        return node->constant;
    if (node->kind == SWT_NODE_VARIABLE)
        return swt_operand(&frame->variables[node->slot]);
    return runners[node->kind](node, frame);
}

SWT_INLINE SwtOperand run_binary(SwtNodeKind kind, const SwtNode *node, SwtFrame *frame)
{
    SwtOperand left = run(node->children[0], frame);
    if (swt_failed(left))
        return left;
    SwtOperand right = run(node->children[1], frame);
    return swt_failed(right) ? right : swt_apply(kind, left, right, frame, node);
}

#define DEFINE_BINARY(name, kind)                                \
    static SwtOperand name(const SwtNode *node, SwtFrame *frame) \
    {                                                            \
        return run_binary(kind, node, frame);                    \
    }

DEFINE_BINARY(run_add, SWT_NODE_ADD)
DEFINE_BINARY(run_subtract, SWT_NODE_SUBTRACT)
DEFINE_BINARY(run_multiply, SWT_NODE_MULTIPLY)
DEFINE_BINARY(run_divide, SWT_NODE_DIVIDE)
DEFINE_BINARY(run_floor_divide, SWT_NODE_FLOOR_DIVIDE)
DEFINE_BINARY(run_modulo, SWT_NODE_MODULO)
DEFINE_BINARY(run_equal, SWT_NODE_EQUAL)
DEFINE_BINARY(run_not_equal, SWT_NODE_NOT_EQUAL)
DEFINE_BINARY(run_less, SWT_NODE_LESS)
DEFINE_BINARY(run_less_equal, SWT_NODE_LESS_EQUAL)
DEFINE_BINARY(run_greater, SWT_NODE_GREATER)
DEFINE_BINARY(run_greater_equal, SWT_NODE_GREATER_EQUAL)
DEFINE_BINARY(run_any_binary, node->kind)

static SwtOperand run_local(const SwtNode *node, SwtFrame *frame)
{
    return frame->locals[node->slot];
}

static SwtOperand run_logical(const SwtNode *node, SwtFrame *frame)
{
    SwtOperand left = run(node->children[0], frame);
    if (swt_failed(left) || swt_is_true(left) == (node->kind == SWT_NODE_OR))
        return left;
    return run(node->children[1], frame);
}

static SwtOperand run_unary(const SwtNode *node, SwtFrame *frame)
{
    SwtOperand operand = run(node->children[0], frame);
    if (swt_failed(operand))
        return operand;
    if (node->kind == SWT_NODE_NOT)
        return swt_boolean(!swt_is_true(operand));
    if (node->kind == SWT_NODE_INVERT && swt_is_integer(operand))
        return swt_integer(~operand.integer);
    if (node->kind == SWT_NODE_INVERT || !swt_is_number(operand))
        return swt_raise(frame, node, "this operator cannot take %s", swt_kind_name(operand));
    return swt_apply(SWT_NODE_MULTIPLY, operand, swt_integer(node->kind == SWT_NODE_NEGATE ? -1 : 1), frame,
                     node);
}

static SwtOperand run_chain(const SwtNode *node, SwtFrame *frame)
{
    SwtOperand left = run(node->children[0], frame);
    for (size_t child = 1; child < node->child_count && !swt_failed(left); child++) {
        const SwtNode *comparison = node->links->children[child - 1];
        SwtOperand right = run(node->children[child], frame);
        SwtOperand holds =
            swt_failed(right) ? right : swt_apply(comparison->kind, left, right, frame, comparison);
        if (swt_failed(holds) || !holds.integer)
            return holds;
        left = right;
    }
    return swt_failed(left) ? left : swt_boolean(true);
}

static SwtOperand run_conditional(const SwtNode *node, SwtFrame *frame)
{
    SwtOperand test = run(node->children[0], frame);
    return swt_failed(test) ? test : run(node->children[swt_is_true(test) ? 1 : 2], frame);
}

static bool run_children(const SwtNode *node, SwtFrame *frame, SwtValue *values)
{
    for (size_t child = 0; child < node->child_count; child++) {
        SwtOperand operand = run(node->children[child], frame);
        if (swt_failed(operand))
            return false;
        values[child] = swt_operand_value(operand);
    }
    return true;
}

static SwtOperand run_list(const SwtNode *node, SwtFrame *frame)
{
    SwtValue *items = swt_new_items(frame, node, node->child_count);
    return items && run_children(node, frame, items) ? swt_list(items, node->child_count) : SWT_FAILURE;
}

static SwtOperand run_call(const SwtNode *node, SwtFrame *frame)
{
    enum { FEW = 4 };
    SwtValue few[FEW];
    SwtValue *arguments = node->child_count <= FEW ? few : swt_new_items(frame, node, node->child_count);
    if (!arguments || !run_children(node, frame, arguments))
        return SWT_FAILURE;
    return node->function->call(&(SwtCall){frame, node, arguments, node->child_count});
}

typedef struct {
    SwtValue *items;
    size_t count, capacity;
    bool stopped;
} Collected;

static bool collect(const SwtNode *node, SwtFrame *frame, Collected *collected)
{
    SwtOperand element = run(node->children[0], frame);
    if (swt_failed(element))
        return false;
    if (collected->count == collected->capacity) {
        collected->capacity = 2 * collected->capacity + 16;
        SwtValue *items = realloc(collected->items, collected->capacity * sizeof *items);
        if (!items) {
            swt_describe(frame->error, node->column, "out of memory");
            return false;
        }
        collected->items = items;
    }
    collected->items[collected->count++] = swt_operand_value(element);
    collected->stopped = collected->count > SWT_MOST_ITEMS ||
                         node->stop == (swt_is_true(element) ? SWT_STOP_AT_TRUE : SWT_STOP_AT_FALSE);
    return true;
}

static bool run_clauses(const SwtNode *node, size_t position, SwtFrame *frame, Collected *collected)
{
    for (; position < node->child_count && node->children[position]->kind != SWT_NODE_FOR; position++) {
        SwtOperand filter = run(node->children[position], frame);
        if (swt_failed(filter) || !swt_is_true(filter))
            return !swt_failed(filter);
    }
    if (position == node->child_count)
        return collect(node, frame, collected);
    const SwtNode *loop = node->children[position];
    SwtOperand list = swt_iterate(frame, loop, run(loop->children[0], frame));
    for (size_t item = 0; item < list.count && !collected->stopped; item++) {
        frame->locals[loop->slot] = swt_operand(&list.items[item]);
        if (!swt_spend(frame, node, 1) || !run_clauses(node, position + 1, frame, collected))
            return false;
    }
    return !swt_failed(list);
}

static SwtOperand run_comprehension(const SwtNode *node, SwtFrame *frame)
{
    Collected collected = {0};
    SwtValue *items =
        run_clauses(node, 1, frame, &collected) ? swt_new_items(frame, node, collected.count) : NULL;
    if (items && collected.count)
        memcpy(items, collected.items, collected.count * sizeof *items);
    free(collected.items);
    return items ? swt_list(items, collected.count) : SWT_FAILURE;
}

static Runner *const runners[SWT_NODE_KIND_COUNT] = {
    [SWT_NODE_LOCAL] = run_local,
    [SWT_NODE_ADD] = run_add,
    [SWT_NODE_SUBTRACT] = run_subtract,
    [SWT_NODE_MULTIPLY] = run_multiply,
    [SWT_NODE_DIVIDE] = run_divide,
    [SWT_NODE_FLOOR_DIVIDE] = run_floor_divide,
    [SWT_NODE_MODULO] = run_modulo,
    [SWT_NODE_POWER... SWT_NODE_BIT_XOR] = run_any_binary,
    [SWT_NODE_EQUAL] = run_equal,
    [SWT_NODE_NOT_EQUAL] = run_not_equal,
    [SWT_NODE_LESS] = run_less,
    [SWT_NODE_LESS_EQUAL] = run_less_equal,
    [SWT_NODE_GREATER] = run_greater,
    [SWT_NODE_GREATER_EQUAL] = run_greater_equal,
    [SWT_NODE_IN... SWT_NODE_SUBSCRIPT] = run_any_binary,
    [SWT_NODE_AND... SWT_NODE_OR] = run_logical,
    [SWT_NODE_NOT... SWT_NODE_INVERT] = run_unary,
    [SWT_NODE_CHAIN] = run_chain,
    [SWT_NODE_CONDITIONAL] = run_conditional,
    [SWT_NODE_LIST] = run_list,
    [SWT_NODE_CALL] = run_call,
    [SWT_NODE_COMPREHENSION] = run_comprehension,
};

SwtOperand swt_run(const SwtNode *node, SwtFrame *frame)
{
    return run(node, frame);
}

bool swt_expression_evaluate(const SwtExpression *expression, const SwtValue *variables, SwtArena *arena,
                             SwtValue *result, SwtExpressionError *error)
{
    SwtFrame frame;
    swt_frame_start(&frame, variables, arena, error);
    SwtOperand operand = run(expression->root, &frame);
    if (swt_failed(operand))
        return false;
    *result = swt_operand_value(operand);
    return true;
}

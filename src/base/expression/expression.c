/* Turns a parsed tree into an expression: resolves its names and works out its constant parts. */
#include "base/expression/function.h"
#include "base/expression/suggest.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    SwtExpression *expression;
    const char *const *names;
    const char *locals[SWT_MOST_LOOPS];
    size_t local_count;
    SwtFrame folding; /* one for the whole expression, so that its limit on steps bounds all folding */
    SwtExpressionError *error;
} Binder;

static const struct {
    const char *name;
    SwtOperand value;
} constants[] = {
    {"True", {.kind = SWT_VALUE_BOOLEAN, .integer = 1}},
    {"False", {.kind = SWT_VALUE_BOOLEAN, .integer = 0}},
    {"math.pi", {.kind = SWT_VALUE_REAL, .real = M_PI}},
    {"math.e", {.kind = SWT_VALUE_REAL, .real = M_E}},
    {"math.inf", {.kind = SWT_VALUE_REAL, .real = INFINITY}},
};

enum { CONSTANT_COUNT = sizeof constants / sizeof *constants };

static bool bind(Binder *binder, SwtNode *node);

static bool unknown(Binder *binder, const SwtNode *node, const char *what, const char *nearest)
{
    if (nearest)
        swt_describe(binder->error, node->column, "unknown %s '%.60s'; did you mean '%.60s'?", what,
                     node->name, nearest);
    else
        swt_describe(binder->error, node->column, "unknown %s '%.60s'", what, node->name);
    return false;
}

static bool bind_name(Binder *binder, SwtNode *node)
{
    for (size_t slot = binder->local_count; slot-- > 0;)
        if (strcmp(binder->locals[slot], node->name) == 0) {
            node->kind = SWT_NODE_LOCAL;
            node->slot = slot;
            return true;
        }
    for (size_t slot = 0; slot < binder->expression->name_count; slot++)
        if (strcmp(binder->names[slot], node->name) == 0) {
            node->slot = slot;
            binder->expression->uses[slot] = true;
            return true;
        }
    for (size_t constant = 0; constant < CONSTANT_COUNT; constant++)
        if (strcmp(constants[constant].name, node->name) == 0) {
            node->kind = SWT_NODE_CONSTANT;
            node->constant = constants[constant].value;
            return true;
        }
    const char *nearest = swt_nearest_name(node->name, binder->names, binder->expression->name_count);
    for (size_t constant = 0; constant < CONSTANT_COUNT && !nearest && !strchr(node->name, '.'); constant++)
        nearest = swt_nearest_name(node->name, &constants[constant].name, 1);
    return unknown(binder, node, "name", nearest);
}

static bool bind_function(Binder *binder, SwtNode *node)
{
    const SwtFunction *function = node->function = swt_function_find(node->name);
    if (!function)
        return unknown(binder, node, "function", swt_function_nearest(node->name));
    bool too_few = node->child_count < function->fewest_arguments;
    if (!too_few && node->child_count <= function->most_arguments)
        return true;
    unsigned limit = too_few ? function->fewest_arguments : function->most_arguments;
    swt_describe(binder->error, node->column, "%s() takes at %s %u argument%s", node->name,
                 too_few ? "least" : "most", limit, limit == 1 ? "" : "s");
    return false;
}

static bool bind_loop(Binder *binder, SwtNode *loop)
{
    if (!bind(binder, loop->children[0]))
        return false;
    if (binder->local_count == SWT_MOST_LOOPS) {
        swt_describe(binder->error, loop->column, "more than %d 'for' clauses are nested", SWT_MOST_LOOPS);
        return false;
    }
    loop->slot = binder->local_count;
    binder->locals[binder->local_count++] = loop->name;
    return true;
}

static bool bind_comprehension(Binder *binder, SwtNode *node)
{
    size_t outer_count = binder->local_count;
    for (size_t clause = 1; clause < node->child_count; clause++)
        if (!bind(binder, node->children[clause]))
            return false;
    bool bound = bind(binder, node->children[0]);
    binder->local_count = outer_count;
    return bound;
}

/* Writes sum([a, b]) as 0 + a + b, and math.prod likewise: that is faster, and shows the partial results. */
static void unroll(Binder *binder, SwtNode *call)
{
    enum { MOST_TERMS = 64 };
    typedef struct {
        SwtNode left;
        SwtNode *children[2];
    } Link;
    bool is_sum = strcmp(call->name, "sum") == 0;
    const SwtNode *list = call->children[0];
    if ((!is_sum && strcmp(call->name, "math.prod") != 0) || call->child_count > 1 ||
        list->kind != SWT_NODE_LIST || list->child_count > MOST_TERMS)
        return;
    Link *links = swt_arena_allocate(&binder->expression->arena, list->child_count * sizeof *links);
    if (!links)
        return;
    SwtNode total = {.kind = SWT_NODE_CONSTANT, .constant = swt_integer(!is_sum)};
    for (size_t term = 0; term < list->child_count; term++) {
        links[term] = (Link){total, {&links[term].left, list->children[term]}};
        total = (SwtNode){.kind = is_sum ? SWT_NODE_ADD : SWT_NODE_MULTIPLY,
                          .children = links[term].children,
                          .child_count = 2,
                          .column = call->column,
                          .depth = list->depth + term};
    }
    *call = total;
}

/* A part that fails is left as it is, since evaluation may never reach it. */
static void fold(Binder *binder, SwtNode *node)
{
    for (size_t child = 0; child < node->child_count; child++)
        if (node->children[child]->kind != SWT_NODE_CONSTANT)
            return;
    SwtOperand constant = swt_run(node, &binder->folding);
    if (!swt_failed(constant))
        *node = (SwtNode){.kind = SWT_NODE_CONSTANT, .column = node->column, .constant = constant};
}

static bool bind(Binder *binder, SwtNode *node)
{
    if (node->kind == SWT_NODE_VARIABLE)
        return bind_name(binder, node);
    if (node->kind == SWT_NODE_FOR)
        return bind_loop(binder, node);
    if (node->kind == SWT_NODE_COMPREHENSION)
        return bind_comprehension(binder, node);
    if (node->kind == SWT_NODE_CALL && !bind_function(binder, node))
        return false;
    for (size_t child = 0; child < node->child_count; child++)
        if (!bind(binder, node->children[child]))
            return false;
    if (node->kind == SWT_NODE_CALL)
        unroll(binder, node);
    fold(binder, node);
    return true;
}

SwtExpression *swt_expression_parse(const char *text, const char *const *names, size_t name_count,
                                    SwtExpressionError *error)
{
    SwtExpression *expression = calloc(1, sizeof *expression);
    bool *uses = expression ? swt_arena_allocate(&expression->arena, name_count) : NULL;
    if (!uses) {
        swt_describe(error, 1, "out of memory");
        free(expression);
        return NULL;
    }
    expression->uses = memset(uses, 0, name_count);
    expression->name_count = name_count;
    expression->root = swt_parse_tree(text, &expression->arena, error);
    SwtExpressionError ignored;
    Binder binder = {.expression = expression,
                     .names = names,
                     .folding = {.arena = &expression->arena, .error = &ignored},
                     .error = error};
    if (expression->root && bind(&binder, expression->root))
        return expression;
    swt_expression_free(expression);
    return NULL;
}

void swt_expression_free(SwtExpression *expression)
{
    if (expression)
        swt_arena_clear(&expression->arena);
    free(expression);
}

bool swt_expression_uses(const SwtExpression *expression, size_t name)
{
    return name < expression->name_count && expression->uses[name];
}

size_t swt_expression_bytes(const SwtExpression *expression)
{
    return expression->arena.bytes;
}

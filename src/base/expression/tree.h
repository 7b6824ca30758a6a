/* A parsed expression, for the evaluator and for code that reasons about expressions. */
#pragma once

#include "base/expression/expression.h"
#include "base/expression/operand.h"

typedef enum {
    SWT_NODE_CONSTANT,
    SWT_NODE_VARIABLE, /* `slot` is its position among the names */
    SWT_NODE_LOCAL,    /* a comprehension's variable, in `slot` */

    /* Two children. */
    SWT_NODE_ADD,
    SWT_NODE_SUBTRACT,
    SWT_NODE_MULTIPLY,
    SWT_NODE_DIVIDE,
    SWT_NODE_FLOOR_DIVIDE,
    SWT_NODE_MODULO,
    SWT_NODE_POWER,
    SWT_NODE_SHIFT_LEFT,
    SWT_NODE_SHIFT_RIGHT,
    SWT_NODE_BIT_AND,
    SWT_NODE_BIT_OR,
    SWT_NODE_BIT_XOR,
    SWT_NODE_EQUAL,
    SWT_NODE_NOT_EQUAL,
    SWT_NODE_LESS,
    SWT_NODE_LESS_EQUAL,
    SWT_NODE_GREATER,
    SWT_NODE_GREATER_EQUAL,
    SWT_NODE_IN,
    SWT_NODE_NOT_IN,
    SWT_NODE_SUBSCRIPT,
    SWT_NODE_AND,
    SWT_NODE_OR,

    /* One child. */
    SWT_NODE_NOT,
    SWT_NODE_NEGATE,
    SWT_NODE_PLUS,
    SWT_NODE_INVERT,

    SWT_NODE_CHAIN,         /* the operands of `a < b < c`; the children of `links` are its comparisons */
    SWT_NODE_CONDITIONAL,   /* the test, the value if it holds, the value if not */
    SWT_NODE_LIST,          /* the items */
    SWT_NODE_CALL,          /* the arguments of `function` */
    SWT_NODE_COMPREHENSION, /* the element, then clauses: SWT_NODE_FOR, or any other node as a filter */
    SWT_NODE_FOR,           /* binds `slot` to each item of its child */
    SWT_NODE_KIND_COUNT,
} SwtNodeKind;

/* When a comprehension ends early, as the generator in all(...) or any(...) does. */
typedef enum { SWT_STOP_NEVER, SWT_STOP_AT_FALSE, SWT_STOP_AT_TRUE } SwtStop;

typedef struct SwtFunction SwtFunction;

typedef struct SwtNode {
    SwtNodeKind kind;
    uint32_t slot;
    struct SwtNode **children;
    SwtOperand constant;
    uint32_t child_count;
    uint32_t column, depth;
    SwtStop stop;
    const char *name; /* of a variable, as it was written */
    const SwtFunction *function;
    struct SwtNode *links;
} SwtNode;

struct SwtExpression {
    SwtNode *root;
    bool *uses; /* by name */
    size_t name_count;
    SwtArena arena; /* holds everything above */
};

/* Parses `text` into `arena`, leaving names unresolved. Returns NULL and fills `error` on bad syntax. */
SwtNode *swt_parse_tree(const char *text, SwtArena *arena, SwtExpressionError *error);

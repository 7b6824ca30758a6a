/* The subset of Python's expressions that T1 files use, with Python's semantics. Uses libc only. */
#pragma once

#include "base/expression/value.h"

enum {
    SWT_MOST_NESTING = 100,     /* brackets and unary operators inside one another */
    SWT_MOST_DEPTH = 1000,      /* operators applied one to the result of another */
    SWT_MOST_LOOPS = 16,        /* `for` clauses in force at once */
    SWT_MOST_ITEMS = 2000000,   /* items of a list, or bytes of a text */
    SWT_MOST_STEPS = 10000000,  /* items made or visited in one evaluation */
    SWT_MOST_BYTES = 512 << 20, /* that a reader of many expressions lets them hold */
};

typedef struct SwtExpression SwtExpression;

typedef struct {
    size_t column; /* 1-based, in the expression's text */
    bool division_by_zero;
    char message[160]; /* the cause, without the column */
} SwtExpressionError;

/* Parses `text`, whose free names must be among `names`. Returns NULL and fills `error` otherwise. */
SwtExpression *swt_expression_parse(const char *text, const char *const *names, size_t name_count,
                                    SwtExpressionError *error);
void swt_expression_free(SwtExpression *expression);

/* Whether the expression reads the name at this position of the list that it was parsed with. */
bool swt_expression_uses(const SwtExpression *expression, size_t name);

/* The memory that it holds, with its constant lists. */
size_t swt_expression_bytes(const SwtExpression *expression);

/* Evaluates with `variables[i]` bound to name i. The result may borrow from the expression, the variables and
 * `arena`. Several threads may evaluate one expression, each with its own arena. */
bool swt_expression_evaluate(const SwtExpression *expression, const SwtValue *variables, SwtArena *arena,
                             SwtValue *result, SwtExpressionError *error);

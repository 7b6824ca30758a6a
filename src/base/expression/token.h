/* Splits an expression's text into tokens. */
#pragma once

#include "base/expression/tree.h"

/* From the loosest binding to the tightest. */
typedef enum {
    SWT_LEVEL_OR = 1,
    SWT_LEVEL_AND,
    SWT_LEVEL_NOT,
    SWT_LEVEL_COMPARISON,
    SWT_LEVEL_BIT_OR,
    SWT_LEVEL_BIT_XOR,
    SWT_LEVEL_BIT_AND,
    SWT_LEVEL_SHIFT,
    SWT_LEVEL_SUM,
    SWT_LEVEL_PRODUCT,
    SWT_LEVEL_SIGN,
    SWT_LEVEL_POWER,
} SwtLevel;

typedef struct {
    const char *text;
    SwtNodeKind kind;
    SwtLevel level;
} SwtOperator;

typedef enum {
    SWT_TOKEN_END,
    SWT_TOKEN_LITERAL,
    SWT_TOKEN_NAME,   /* with any dots, as in math.pi */
    SWT_TOKEN_SYMBOL, /* a keyword, an operator or a bracket */
    SWT_TOKEN_BAD,    /* the error is filled */
} SwtTokenKind;

typedef struct {
    SwtTokenKind kind;
    const char *start;
    size_t length, column;
    SwtOperand literal;
    const SwtOperator *binary; /* NULL unless it is a binary operator */
} SwtToken;

/* The token after `previous`. Start from one that has only the text's `start`, and `column` 1. */
SwtToken swt_token_next(const SwtToken *previous, SwtArena *arena, SwtExpressionError *error);

bool swt_token_is(const SwtToken *token, const char *text);

const char *swt_operator_text(SwtNodeKind kind);

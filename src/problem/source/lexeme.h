/* C as preprocessing tokens. The layer uses this too, so it needs only libc. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

typedef enum {
    SWT_LEXEME_NAME,
    SWT_LEXEME_NUMBER,
    SWT_LEXEME_LITERAL,      /* a string or a character, with its quotes */
    SWT_LEXEME_MARK,         /* "##", "%:", "??=" or one other character */
    SWT_LEXEME_OPEN_COMMENT, /* a comment that never ends */
    SWT_LEXEME_END,          /* of a logical line, with its line end; empty at the end of the text */
} SwtLexemeKind;

/* A splice, which is a backslash that joins two lines, may lie inside a token. */
typedef struct {
    const char *text;
    unsigned length;
    SwtLexemeKind kind;
} SwtLexeme;

/* Directives, for swt_lexeme_is_directive. */
#define SWT_IFS "if ifdef ifndef"
#define SWT_ELSES "else elif elifdef elifndef"
#define SWT_INCLUDES "include include_next import"

/* The length of what starts at `c`, or 0 where something else does. */
size_t swt_line_end_length(const char *c);
size_t swt_splice_length(const char *c);

const char *swt_after_bom(const char *text);

SwtLexeme swt_lexeme_first(const char *text);

/* All tokens of the text, which they borrow, to free(). The array ends with an empty SWT_LEXEME_END. NULL
 * without memory. */
SwtLexeme *swt_lexemes_new(const char *text);

/* Writes a new form of a source to `stream`. The source is a copy, which the tokens borrow and it may change.
 */
typedef void SwtRewriter(FILE *stream, const char *source, const SwtLexeme *tokens, const void *data);

/* What that writes, to free(). NULL without memory. */
char *swt_source_rewrite(const char *source, SwtRewriter *rewrite, const void *data);

/* Overwrites with blanks each #define of `name` that comes before anything reads it, up to one that says just
 * `kept_value`, which may be NULL. Returns whether there was any. */
bool swt_lexemes_blank_definitions(const SwtLexeme *tokens, const char *name, const char *kept_value);

bool swt_lexeme_is(const SwtLexeme *token, const char *text);

/* Whether the token is one of these space-separated words. */
bool swt_lexeme_in(const SwtLexeme *token, const char *words);

/* The SWT_LEXEME_END of the token's line. */
const SwtLexeme *swt_lexeme_line_end(const SwtLexeme *token);

/* Whether the token is "#" in any spelling. */
bool swt_lexeme_is_hash(const SwtLexeme *token);

/* Whether the line that starts at `line` is one of these space-separated directives. */
bool swt_lexeme_is_directive(const SwtLexeme *line, const char *names);

/* 1 for a line that opens a conditional, -1 for #endif, else 0. */
int swt_line_nesting(const SwtLexeme *line);

#define SWT_EACH_LINE(line, tokens) \
    for (const SwtLexeme *(line) = (tokens); (line)->length > 0; (line) = swt_lexeme_line_end(line) + 1)

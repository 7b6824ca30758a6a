/* OpenCL C as preprocessing tokens. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    SWT_LEXEME_NAME,
    SWT_LEXEME_NUMBER,
    SWT_LEXEME_LITERAL,      /* a string or a character, with its quotes */
    SWT_LEXEME_MARK,         /* "##", or one other character */
    SWT_LEXEME_OPEN_COMMENT, /* a comment that never ends */
    SWT_LEXEME_END,          /* of a logical line, with its line feed; empty at the end of the text */
} SwtLexemeKind;

typedef struct {
    const char *text;
    unsigned length;
    SwtLexemeKind kind;
} SwtLexeme;

/* A copy of the text without a BOM, with line feeds for line ends, and with no token split over two lines.
 * Logical lines keep their numbers, and the last one is complete. */
char *swt_lexemes_clean(const char *text);

/* The tokens of clean text, which they borrow. The array ends with an empty SWT_LEXEME_END. */
SwtLexeme *swt_lexemes_new(const char *text);

bool swt_lexeme_is(const SwtLexeme *token, const char *text);

/* Whether the token is one of these space-separated words. */
bool swt_lexeme_in(const SwtLexeme *token, const char *words);

/* The SWT_LEXEME_END of the token's line. */
const SwtLexeme *swt_lexeme_line_end(const SwtLexeme *token);

/* Whether the line that starts at `line` is one of these space-separated directives. */
bool swt_lexeme_is_directive(const SwtLexeme *line, const char *names);

#define SWT_EACH_LINE(line, tokens) \
    for (const SwtLexeme *(line) = (tokens); (line)->length > 0; (line) = swt_lexeme_line_end(line) + 1)

/* Sets of words, which own their texts. */
GHashTable *swt_words_new(void);
void swt_words_add(GHashTable *words, const SwtLexeme *token);
bool swt_words_have(GHashTable *words, const SwtLexeme *token);

/* Adds the names, numbers and "##" of `text`; those in its strings too, once _Pragma has been seen. */
void swt_words_add_text(GHashTable *words, const char *text);

/* Whether "##" can make `name` from the words and from numbers. */
bool swt_words_spell(GHashTable *words, const char *name, size_t length);

bool swt_is_identifier(const char *text);

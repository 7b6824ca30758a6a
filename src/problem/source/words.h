/* Tokens and sets of words, for code that has GLib. */
#pragma once

#include "problem/source/lexeme.h"

#include <glib.h>

/* A source as the compiler reads it: clean, and after a directive for each -D and -U of its options. */
typedef struct {
    char *text;
    SwtLexeme *tokens;
} SwtLexedSource;

SwtLexedSource swt_source_lex(const char *source, const char *options);
void swt_lexed_source_clear(SwtLexedSource *source);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SwtLexedSource, swt_lexed_source_clear)

/* Whether it reads neither files nor the clock, so that its text and options decide what is built. */
bool swt_source_stands_alone(const char *source, const char *options);

/* A copy of the text without a BOM, with line feeds for line ends, and with no token split over two lines.
 * Logical lines keep their numbers, and the last one is complete. The functions below need such text. */
char *swt_source_clean(const char *text);

char *swt_lexeme_copy(const SwtLexeme *token);

/* Sets of words, which own their texts. */
GHashTable *swt_words_new(void);
void swt_words_add(GHashTable *words, const SwtLexeme *token);
bool swt_words_have(GHashTable *words, const SwtLexeme *token);

/* Adds the names, numbers and "##" of `text`; those in its strings too, once _Pragma has been seen. */
void swt_words_add_text(GHashTable *words, const char *text);

/* Whether "##" can make `name` from the words and from numbers. */
bool swt_words_spell(GHashTable *words, const char *name, size_t length);

/* Links lead from a word to a set of words, as from a macro to those of its definitions. */
GHashTable *swt_links_new(void);

/* That set, to add to. */
GHashTable *swt_links_from(GHashTable *links, const char *word);

/* Adds every word that links lead to from `words`, in any number of steps. */
void swt_words_follow_links(GHashTable *words, GHashTable *links);

bool swt_is_identifier(const char *text);

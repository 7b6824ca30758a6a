#include "problem/source/unroll.h"

#include "problem/source/lexeme.h"

#include <strings.h>

#define PRAGMA "_Pragma(\"unroll 16\") "

/* Copies of a longer loop mostly add to the time of the build. */
enum { MOST_TOKENS = 400 };

static bool is_short_and_innermost(const SwtLexeme *loop)
{
    int depth = 0;
    for (const SwtLexeme *token = loop + 1; token->length > 0 && token < loop + MOST_TOKENS; token++) {
        depth += swt_lexeme_in(token, "( {") - swt_lexeme_in(token, ") }");
        if (swt_lexeme_in(token, "for while"))
            return false;
        if (depth == 0 && swt_lexeme_in(token, "; }"))
            return true;
    }
    return false;
}

/* As a pragma, an attribute or a macro for either would. */
static bool mentions_unrolling(const SwtLexeme *token)
{
    static const char word[] = "unroll";
    for (size_t start = 0; start + sizeof word - 1 <= token->length; start++)
        if (strncasecmp(token->text + start, word, sizeof word - 1) == 0)
            return true;
    return false;
}

static void write_unrolled(FILE *stream, const char *copied, const SwtLexeme *tokens, const void *unused)
{
    (void)unused;
    bool has_hint = false; /* in this statement; a second one is an error */
    for (const SwtLexeme *token = tokens; token->length > 0; token++) {
        has_hint = mentions_unrolling(token) || (has_hint && !swt_lexeme_in(token, "; { }"));
        if (has_hint || !swt_lexeme_is(token, "for") || !is_short_and_innermost(token))
            continue;
        fprintf(stream, "%.*s" PRAGMA, (int)(token->text - copied), copied);
        copied = token->text;
    }
    fputs(copied, stream);
}

char *swt_source_unroll(const char *source)
{
    return swt_source_rewrite(source, write_unrolled, NULL);
}

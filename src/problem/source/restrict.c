#include "problem/source/restrict.h"

#include "problem/source/lexeme.h"

/* What lies between the word `kernel` and its body. */
typedef struct {
    bool is_open;
    int depth; /* of brackets */
} Heading;

/* Returns whether the token is the star of a parameter. */
static bool follow(Heading *heading, const SwtLexeme *token)
{
    if (swt_lexeme_in(token, "kernel __kernel"))
        *heading = (Heading){.is_open = true};
    heading->is_open &= !swt_lexeme_in(token, "{ ;");
    heading->depth += swt_lexeme_in(token, "( [") - swt_lexeme_in(token, ") ]");
    return heading->is_open && heading->depth == 1 && swt_lexeme_is(token, "*");
}

static void write_restricted(FILE *stream, const char *copied, const SwtLexeme *tokens, const void *unused)
{
    (void)unused;
    Heading in_code = {0};
    SWT_EACH_LINE(line, tokens) {
        Heading in_directive = {0}, *heading = swt_lexeme_is_hash(line) ? &in_directive : &in_code;
        for (const SwtLexeme *token = line; token->kind != SWT_LEXEME_END; token++) {
            if (!follow(heading, token))
                continue;
            fprintf(stream, "%.*s restrict ", (int)(token->text + 1 - copied), copied);
            copied = token->text + 1;
        }
    }
    fputs(copied, stream);
}

char *swt_source_restrict(const char *source)
{
    return swt_source_rewrite(source, write_restricted, NULL);
}

#include "problem/source/rewrites.h"

#include "problem/source/lexeme.h"

#include <stdlib.h>
#include <string.h>

static bool has_word(const char *options, const char *word)
{
    return swt_lexeme_in(&(SwtLexeme){word, strlen(word), SWT_LEXEME_NAME}, options);
}

bool swt_options_rearrange(const char *options)
{
    return has_word(options, SWT_RESTRICT_OPTION) || has_word(options, SWT_UNROLL_OPTION);
}

static char *replace(char *text, char *rewritten)
{
    free(text);
    return rewritten;
}

char *swt_source_with_flags(const char *source, const char *options)
{
    size_t group[3];
    char *text = strdup(source);
    if (text && has_word(options, SWT_RESTRICT_OPTION))
        text = replace(text, swt_source_restrict(text));
    if (text && has_word(options, SWT_UNROLL_OPTION))
        text = replace(text, swt_source_unroll(text));
    if (text && swt_options_own_group(options, group))
        text = replace(text, swt_source_in_group(text, group));
    return text;
}

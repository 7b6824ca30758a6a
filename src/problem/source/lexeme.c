#include "problem/source/lexeme.h"

#include <stdlib.h>
#include <string.h>

size_t swt_line_end_length(const char *c)
{
    return c[0] == '\r' ? 1 + (c[1] == '\n') : c[0] == '\n';
}

/* Compilers allow blanks between the backslash and the line's end. */
size_t swt_splice_length(const char *c)
{
    if (*c != '\\')
        return 0;
    size_t before = 1 + strspn(c + 1, " \t");
    size_t end = swt_line_end_length(c + before);
    return end ? before + end : 0;
}

const char *swt_after_bom(const char *text)
{
    return strncmp(text, "\xef\xbb\xbf", 3) == 0 ? text + 3 : text;
}

static const char *skip_splices(const char *c)
{
    while (swt_splice_length(c))
        c += swt_splice_length(c);
    return c;
}

/* The next character that the compiler sees. It never passes the NUL. */
static const char *step(const char *c)
{
    return *c ? skip_splices(c + 1) : c;
}

static bool ends_line(char c)
{
    return !c || c == '\n' || c == '\r';
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_name_character(char c)
{
    return is_digit(c) || ((c | ' ') >= 'a' && (c | ' ') <= 'z') || c == '_' || c == '$' || (c & 0x80);
}

/* The place after the comment that opens at `c`, or NULL. */
static const char *comment_end(const char *c)
{
    for (c = step(step(c)); *c; c = step(c))
        if (*c == '*' && *step(c) == '/')
            return step(step(c));
    return NULL;
}

/* Stops at a comment only when it never ends. */
static const char *skip_blanks_and_comments(const char *c)
{
    for (c = skip_splices(c);;) {
        const char *end = *c == '/' && *step(c) == '*' ? comment_end(c) : NULL;
        if (end) {
            c = end;
        } else if (*c == '/' && *step(c) == '/') {
            while (!ends_line(*c))
                c = step(c);
        } else if (*c && strchr(" \t\f\v", *c)) {
            c = step(c);
        } else {
            return c;
        }
    }
}

static const char *name_last(const char *c)
{
    while (is_name_character(*step(c)))
        c = step(c);
    return c;
}

/* C++ may put an apostrophe between digits. */
static const char *number_last(const char *c)
{
    for (const char *next = step(c);; c = next, next = step(c)) {
        bool is_sign = (*next == '+' || *next == '-') && strchr("eEpP", *c);
        bool is_separator = *next == '\'' && is_name_character(*step(next));
        if (!is_name_character(*next) && *next != '.' && !is_sign && !is_separator)
            return c;
    }
}

/* A quote without a partner, as in text under `#if 0`, takes the rest of its line. */
static const char *literal_last(const char *c)
{
    char quote = *c;
    for (bool is_escaped = false; !ends_line(*step(c)); is_escaped = !is_escaped && *c == '\\') {
        c = step(c);
        if (*c == quote && !is_escaped)
            break;
    }
    return c;
}

static const char *mark_last(const char *c)
{
    if ((*c == '#' && *step(c) == '#') || (*c == '%' && *step(c) == ':'))
        return step(c);
    return strncmp(c, "?\?=", 3) == 0 ? c + 2 : c;
}

static SwtLexeme span(const char *first, const char *last, SwtLexemeKind kind)
{
    return (SwtLexeme){first, last + 1 - first, kind};
}

SwtLexeme swt_lexeme_first(const char *text)
{
    const char *c = skip_blanks_and_comments(text);
    if (ends_line(*c))
        return (SwtLexeme){c, swt_line_end_length(c), SWT_LEXEME_END};
    if (is_digit(*c) || (*c == '.' && is_digit(*step(c))))
        return span(c, number_last(c), SWT_LEXEME_NUMBER);
    if (is_name_character(*c))
        return span(c, name_last(c), SWT_LEXEME_NAME);
    if (*c == '"' || *c == '\'')
        return span(c, literal_last(c), SWT_LEXEME_LITERAL);
    if (*c != '/' || *step(c) != '*')
        return span(c, mark_last(c), SWT_LEXEME_MARK);
    size_t rest = strlen(c);
    return (SwtLexeme){c, rest - (c[rest - 1] == '\n'), SWT_LEXEME_OPEN_COMMENT};
}

SwtLexeme *swt_lexemes_new(const char *text)
{
    size_t count = 2; /* the end comes twice, for a last line without a line end */
    for (SwtLexeme token = swt_lexeme_first(text); token.length > 0; count++)
        token = swt_lexeme_first(token.text + token.length);
    SwtLexeme *tokens = calloc(count, sizeof *tokens);
    for (size_t index = 0; tokens && index < count; index++) {
        tokens[index] = swt_lexeme_first(text);
        text = tokens[index].text + tokens[index].length;
    }
    return tokens;
}

char *swt_source_rewrite(const char *source, SwtRewriter *rewrite, const void *data)
{
    char *text = NULL, *copy = strdup(source);
    size_t size = 0;
    SwtLexeme *tokens = copy ? swt_lexemes_new(copy) : NULL;
    FILE *stream = tokens ? open_memstream(&text, &size) : NULL;
    if (stream) {
        rewrite(stream, copy, tokens, data);
        bool has_failed = ferror(stream);
        if (fclose(stream) != 0 || has_failed) {
            free(text);
            text = NULL;
        }
    }
    free(tokens);
    free(copy);
    return text;
}

bool swt_lexemes_blank_definitions(const SwtLexeme *tokens, const char *name, const char *kept_value)
{
    bool has_blanked = false;
    SWT_EACH_LINE(line, tokens) {
        const SwtLexeme *end = swt_lexeme_line_end(line);
        bool is_definition = swt_lexeme_is_directive(line, "define");
        if (is_definition && !swt_lexeme_is(line + 2, name))
            continue;
        if (is_definition && kept_value && end == line + 4 && swt_lexeme_is(line + 3, kept_value))
            break;
        for (const SwtLexeme *token = line; token < end; token++)
            if (is_definition)
                memset((char *)token->text, ' ', token->length);
            else if (swt_lexeme_is(token, name))
                return has_blanked;
        has_blanked |= is_definition;
    }
    return has_blanked;
}

static bool spells(const SwtLexeme *token, const char *word, size_t length)
{
    const char *c = token->text, *end = c + token->length;
    for (; length > 0 && c < end && *c == *word; length--, word++)
        c = c + 1 < end ? step(c) : end;
    return length == 0 && c >= end;
}

bool swt_lexeme_is(const SwtLexeme *token, const char *text)
{
    return spells(token, text, strlen(text));
}

bool swt_lexeme_in(const SwtLexeme *token, const char *words)
{
    while (*words) {
        size_t length = strcspn(words, " ");
        if (spells(token, words, length))
            return true;
        words += length + (words[length] == ' ');
    }
    return false;
}

const SwtLexeme *swt_lexeme_line_end(const SwtLexeme *token)
{
    while (token->kind != SWT_LEXEME_END)
        token++;
    return token;
}

bool swt_lexeme_is_hash(const SwtLexeme *token)
{
    return token->kind == SWT_LEXEME_MARK && swt_lexeme_in(token, "# %: ?\?=");
}

bool swt_lexeme_is_directive(const SwtLexeme *line, const char *names)
{
    return swt_lexeme_is_hash(line) && swt_lexeme_in(line + 1, names);
}

int swt_line_nesting(const SwtLexeme *line)
{
    return swt_lexeme_is_directive(line, SWT_IFS) - swt_lexeme_is_directive(line, "endif");
}

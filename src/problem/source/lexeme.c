#include "problem/source/lexeme.h"

#include <string.h>

enum { LONGEST_SPELLED_NAME = 256 };

static size_t line_end_length(const char *c)
{
    return c[0] == '\r' ? 1 + (c[1] == '\n') : c[0] == '\n';
}

/* The length of the backslash and line end at `c`, or 0. Compilers allow blanks between the two. */
static size_t splice_length(const char *c)
{
    if (*c != '\\')
        return 0;
    size_t before = 1 + strspn(c + 1, " \t");
    size_t end = line_end_length(c + before);
    return end ? before + end : 0;
}

char *swt_lexemes_clean(const char *text)
{
    GString *clean = g_string_sized_new(strlen(text) + 2);
    size_t owed_lines = 0;
    for (const char *c = g_str_has_prefix(text, "\xef\xbb\xbf") ? text + 3 : text; *c;) {
        size_t splice = splice_length(c), end = line_end_length(c);
        c += splice + end;
        if (end) {
            for (owed_lines++; owed_lines > 0; owed_lines--)
                g_string_append_c(clean, '\n');
        } else if (!splice) {
            g_string_append_c(clean, *c++);
        } else if (*c == ' ' || *c == '\t' || (clean->len && strchr(" \t", clean->str[clean->len - 1]))) {
            g_string_append(clean, "\\\n");
        } else {
            owed_lines++;
        }
    }
    while (!g_str_has_suffix(clean->str, "\n") || g_str_has_suffix(clean->str, "\\\n"))
        g_string_append_c(clean, '\n');
    return g_string_free(clean, false);
}

static bool is_name_character(char c)
{
    return g_ascii_isalnum(c) || c == '_' || c == '$' || (c & 0x80);
}

/* Stops at a comment only when it never ends. */
static const char *skip_blanks_and_comments(const char *c)
{
    for (const char *close = NULL;;) {
        if (c[0] && strchr(" \t\f\v", c[0])) {
            c++;
        } else if (c[0] == '\\' && c[1] == '\n') {
            c += 2;
        } else if (c[0] == '/' && c[1] == '/') {
            while (*c && (*c != '\n' || c[-1] == '\\'))
                c++;
        } else if (c[0] == '/' && c[1] == '*' && (close = strstr(c + 2, "*/")) != NULL) {
            c = close + 2;
        } else {
            return c;
        }
    }
}

static const char *number_end(const char *c)
{
    while (is_name_character(*c) || *c == '.' || ((*c == '+' || *c == '-') && strchr("eEpP", c[-1])))
        c++;
    return c;
}

/* A quote without a partner, as in text under `#if 0`, takes the rest of its line. */
static const char *literal_end(const char *c)
{
    char quote = *c++;
    while (*c && *c != quote && *c != '\n')
        c += c[0] == '\\' && c[1] ? 2 : 1;
    return c + (*c == quote);
}

static SwtLexeme next_token(const char *c)
{
    c = skip_blanks_and_comments(c);
    if (*c == '\0' || *c == '\n')
        return (SwtLexeme){c, *c == '\n', SWT_LEXEME_END};
    if (g_ascii_isdigit(c[0]) || (c[0] == '.' && g_ascii_isdigit(c[1])))
        return (SwtLexeme){c, number_end(c) - c, SWT_LEXEME_NUMBER};
    if (*c == '"' || *c == '\'')
        return (SwtLexeme){c, literal_end(c) - c, SWT_LEXEME_LITERAL};
    if (c[0] == '/' && c[1] == '*')
        return (SwtLexeme){c, strlen(c) - g_str_has_suffix(c, "\n"), SWT_LEXEME_OPEN_COMMENT};
    unsigned length = 0;
    while (is_name_character(c[length]))
        length++;
    return length ? (SwtLexeme){c, length, SWT_LEXEME_NAME}
                  : (SwtLexeme){c, 1 + (c[0] == '#' && c[1] == '#'), SWT_LEXEME_MARK};
}

SwtLexeme *swt_lexemes_new(const char *text)
{
    GArray *tokens = g_array_new(false, false, sizeof(SwtLexeme));
    SwtLexeme token = {.text = text};
    do {
        token = next_token(token.text + token.length);
        g_array_append_val(tokens, token);
    } while (token.length > 0);
    g_array_append_val(tokens, token); /* for a last line without a line feed */
    return (SwtLexeme *)g_array_free(tokens, false);
}

bool swt_lexeme_is(const SwtLexeme *token, const char *text)
{
    return strncmp(token->text, text, token->length) == 0 && text[token->length] == '\0';
}

bool swt_lexeme_in(const SwtLexeme *token, const char *words)
{
    while (*words) {
        size_t length = strcspn(words, " ");
        if (length == token->length && memcmp(words, token->text, length) == 0)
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

bool swt_lexeme_is_directive(const SwtLexeme *line, const char *names)
{
    return swt_lexeme_is(line, "#") && swt_lexeme_in(line + 1, names);
}

GHashTable *swt_words_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

void swt_words_add(GHashTable *words, const SwtLexeme *token)
{
    g_hash_table_add(words, g_strndup(token->text, token->length));
}

bool swt_words_have(GHashTable *words, const SwtLexeme *token)
{
    g_autofree char *word = g_strndup(token->text, token->length);
    return g_hash_table_contains(words, word);
}

void swt_words_add_text(GHashTable *words, const char *text)
{
    bool reads_strings = strstr(text, "_Pragma") || g_hash_table_contains(words, "_Pragma");
    for (SwtLexeme token = next_token(text); token.length > 0;
         token = next_token(token.text + token.length)) {
        if (token.kind == SWT_LEXEME_NAME || token.kind == SWT_LEXEME_NUMBER || swt_lexeme_is(&token, "##")) {
            swt_words_add(words, &token);
        } else if (token.kind == SWT_LEXEME_LITERAL && reads_strings) {
            g_autofree char *inside = g_strndup(token.text + 1, token.length - 1);
            swt_words_add_text(words, g_strdelimit(inside, "\"'", ' '));
        }
    }
}

bool swt_words_spell(GHashTable *words, const char *name, size_t length)
{
    if (length > LONGEST_SPELLED_NAME)
        return true;
    bool spelled[LONGEST_SPELLED_NAME + 1] = {true}; /* the prefix of each length */
    for (size_t end = 1; end <= length; end++) {
        spelled[end] = spelled[end - 1] && g_ascii_isdigit(name[end - 1]);
        for (size_t start = 0; start < end && !spelled[end]; start++)
            spelled[end] = spelled[start] &&
                           swt_words_have(words, &(SwtLexeme){name + start, end - start, SWT_LEXEME_NAME});
    }
    return spelled[length];
}

bool swt_is_identifier(const char *text)
{
    SwtLexeme token = next_token(text);
    return token.kind == SWT_LEXEME_NAME && token.length == strlen(text);
}

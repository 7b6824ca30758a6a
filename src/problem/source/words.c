#include "problem/source/words.h"

#include "problem/source/options.h"

enum { LONGEST_SPELLED_NAME = 256 };

char *swt_source_clean(const char *text)
{
    GString *clean = g_string_sized_new(strlen(text) + 2);
    size_t owed_lines = 0;
    for (const char *c = swt_after_bom(text); *c;) {
        size_t splice = swt_splice_length(c), end = swt_line_end_length(c);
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

SwtLexedSource swt_source_lex(const char *source, const char *options)
{
    g_autoptr(GString) whole = g_string_new(NULL);
    swt_options_append_directives(whole, options);
    char *text = swt_source_clean(g_string_append(whole, swt_after_bom(source))->str);
    return (SwtLexedSource){text, swt_lexemes_new(text)};
}

void swt_lexed_source_clear(SwtLexedSource *source)
{
    g_free(source->text);
    g_free(source->tokens);
}

bool swt_source_stands_alone(const char *source, const char *options)
{
    g_auto(SwtLexedSource) lexed = swt_source_lex(source, options);
    const SwtLexeme *token = lexed.tokens;
    while (token->length > 0 && !swt_lexeme_in(token, SWT_INCLUDES " embed __has_include __has_include_next "
                                                                   "__DATE__ __TIME__ __TIMESTAMP__"))
        token++;
    return token->length == 0;
}

char *swt_lexeme_copy(const SwtLexeme *token)
{
    return g_strndup(token->text, token->length);
}

GHashTable *swt_words_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

void swt_words_add(GHashTable *words, const SwtLexeme *token)
{
    g_hash_table_add(words, swt_lexeme_copy(token));
}

bool swt_words_have(GHashTable *words, const SwtLexeme *token)
{
    g_autofree char *word = swt_lexeme_copy(token);
    return g_hash_table_contains(words, word);
}

void swt_words_add_text(GHashTable *words, const char *text)
{
    bool reads_strings = strstr(text, "_Pragma") || g_hash_table_contains(words, "_Pragma");
    for (SwtLexeme token = swt_lexeme_first(text); token.length > 0;
         token = swt_lexeme_first(token.text + token.length)) {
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

GHashTable *swt_links_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_hash_table_unref);
}

GHashTable *swt_links_from(GHashTable *links, const char *word)
{
    if (!g_hash_table_contains(links, word))
        g_hash_table_insert(links, g_strdup(word), swt_words_new());
    return g_hash_table_lookup(links, word);
}

void swt_words_follow_links(GHashTable *words, GHashTable *links)
{
    GList *pending = g_hash_table_get_keys(words);
    while (pending) {
        GHashTable *linked = g_hash_table_lookup(links, pending->data);
        pending = g_list_delete_link(pending, pending);
        g_autoptr(GList) found = linked ? g_hash_table_get_keys(linked) : NULL;
        for (GList *word = found; word; word = word->next) {
            if (!g_hash_table_contains(words, word->data)) {
                g_hash_table_add(words, g_strdup(word->data));
                pending = g_list_prepend(pending, word->data);
            }
        }
    }
}

bool swt_is_identifier(const char *text)
{
    SwtLexeme token = swt_lexeme_first(text);
    return token.kind == SWT_LEXEME_NAME && token.length == strlen(text);
}

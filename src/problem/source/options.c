#include "problem/source/options.h"

#include <stdlib.h>
#include <string.h>

/* What each option implies, as "Math Intrinsics Options" and "Optimization Options" in the OpenCL API say. */
static const struct {
    const char *option, *implied;
} IMPLICATIONS[] = {
    {"-cl-fast-relaxed-math", "-cl-finite-math-only -cl-unsafe-math-optimizations"},
    {"-cl-unsafe-math-optimizations", "-cl-no-signed-zeros -cl-mad-enable"},
};

static const char *append_word(GString *word, const char *c)
{
    while (g_ascii_isspace(*c))
        c++;
    for (char quote = 0; *c && (quote || !g_ascii_isspace(*c)); c++) {
        if (*c == '\\' && (c[1] == '"' || c[1] == ' '))
            g_string_append_c(word, *c++);
        else if (*c == quote || (!quote && (*c == '"' || *c == '\'')))
            quote = quote ? 0 : *c;
        g_string_append_c(word, *c);
    }
    return c;
}

GStrv swt_options_split(const char *options)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    while (*options) {
        g_autoptr(GString) word = g_string_new("");
        options = append_word(word, options);
        if (word->len == 2 && word->str[0] == '-' && strchr("DIU", word->str[1]))
            options = append_word(word, options);
        if (word->len > 0)
            g_strv_builder_add(words, word->str);
    }
    return g_strv_builder_end(words);
}

void swt_options_append(GString *options, const char *words)
{
    if (options->len > 0 && *words)
        g_string_append_c(options, ' ');
    g_string_append(options, words);
}

static char *unquoted(const char *text)
{
    char *plain = g_shell_unquote(text, NULL);
    return plain ? plain : g_strdup(text);
}

char *swt_option_folder(const char *word)
{
    return g_str_has_prefix(word, "-I") ? unquoted(word + 2) : NULL;
}

static void append_folder(GString *options, const char *folder)
{
    const char *quote = strpbrk(folder, " \t") ? "\"" : "";
    g_autofree char *word = g_strconcat("-I", quote, folder, quote, NULL);
    g_auto(GStrv) given = swt_options_split(options->str);
    if (!g_strv_contains((const char *const *)given, word))
        swt_options_append(options, word);
}

/* PoCL 3.1 finds no folder with a blank, however it is quoted, so the way from the working folder is added.
 */
void swt_options_add_folder(GString *options, const char *base, const char *folder)
{
    g_autofree char *absolute = g_canonicalize_filename(folder, base), *here = realpath(".", NULL);
    append_folder(options, absolute);
    if (here && strpbrk(here, " \t") && g_str_has_prefix(absolute, here) && absolute[strlen(here)] == '/')
        append_folder(options, absolute + strlen(here) + 1);
}

bool swt_option_reads_file(const char *word)
{
    return g_regex_match_simple("^(@|-include|-imacros|-isystem|-iquote|-idirafter|--include|--pre-include)",
                                word, 0, 0);
}

bool swt_options_cover(const char *options, const char *word)
{
    g_auto(GStrv) given = swt_options_split(options);
    size_t length = strcspn(word, "=");
    for (char **option = given; *option; option++) {
        if (strcspn(*option, "=") == length && strncmp(*option, word, length) == 0)
            return true;
        for (size_t i = 0; i < G_N_ELEMENTS(IMPLICATIONS); i++)
            if (g_str_equal(*option, IMPLICATIONS[i].option) &&
                swt_options_cover(IMPLICATIONS[i].implied, word))
                return true;
    }
    return false;
}

void swt_options_append_directives(GString *directives, const char *options)
{
    g_auto(GStrv) words = swt_options_split(options);
    for (char **word = words; *word; word++) {
        bool defines = g_str_has_prefix(*word, "-D");
        if (!defines && !g_str_has_prefix(*word, "-U"))
            continue;
        g_autofree char *definition = unquoted(*word + 2);
        definition[strcspn(definition, "=")] = strchr(definition, '=') ? ' ' : '\0';
        g_string_append_printf(directives, "#%s %s\n", defines ? "define" : "undef", definition);
    }
}

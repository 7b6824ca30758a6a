#include "features/conditions.h"

#include "problem/source/options.h"
#include "problem/source/words.h"

/* Names that drivers may predefine, and those of them that could be read outside a conditional. */
static const char *const reserved[] = {"_",    "cl_",   "CL_",    "CLK_", "FP_FAST_",
                                       "POCL", "LLVM_", "CLANG_", NULL};
static const char *const descriptive[] = {"__OPENCL_",
                                          "__opencl_c",
                                          "cl_khr_",
                                          "__ENDIAN_",
                                          "__IMAGE_SUPPORT",
                                          "__EMBEDDED_PROFILE",
                                          "__FAST_RELAXED",
                                          "__FINITE_MATH",
                                          "__OPTIMIZE",
                                          "__SPIR",
                                          "__clang",
                                          "__has_",
                                          "__NV",
                                          "__CUDA",
                                          "__AMD",
                                          "__x86",
                                          "__aarch",
                                          "__INTEL",
                                          "__APPLE",
                                          NULL};

static bool starts_with_one(const SwtLexeme *token, const char *const *prefixes)
{
    while (*prefixes && strncmp(token->text, *prefixes, strlen(*prefixes)) != 0)
        prefixes++;
    return *prefixes && token->kind == SWT_LEXEME_NAME;
}

/* The words that may differ between compilers, and the macros that are defined by way of one. */
static GHashTable *find_device_words(const SwtLexeme *tokens)
{
    g_autoptr(GHashTable) users = swt_links_new();
    GHashTable *words = swt_words_new();
    SWT_EACH_LINE(line, tokens) {
        for (const SwtLexeme *token = line; token->kind != SWT_LEXEME_END; token++) {
            if (swt_lexeme_is(token, "##") ||
                (starts_with_one(token, reserved) && !swt_lexeme_is(token, "__cplusplus")))
                swt_words_add(words, token);
            if (token > line + 2 && swt_lexeme_is_directive(line, "define")) {
                g_autofree char *used = swt_lexeme_copy(token);
                swt_words_add(swt_links_from(users, used), line + 2);
            }
        }
    }
    swt_words_follow_links(words, users);
    return words;
}

/* The names with a leading underscore that stand more than twice. */
static GHashTable *find_repeated_names(const SwtLexeme *tokens)
{
    g_autoptr(GHashTable) once = swt_words_new(), twice = swt_words_new();
    GHashTable *repeated = swt_words_new();
    for (const SwtLexeme *token = tokens; token->length > 0; token++)
        if (*token->text == '_')
            swt_words_add(swt_words_have(twice, token)  ? repeated
                          : swt_words_have(once, token) ? twice
                                                        : once,
                          token);
    return repeated;
}

static bool has_alternative(const SwtLexeme *conditional)
{
    int depth = 0;
    SWT_EACH_LINE(line, conditional) {
        depth += swt_line_nesting(line);
        if (depth == 0 || (depth == 1 && swt_lexeme_is_directive(line, SWT_ELSES)))
            break;
    }
    return depth > 0;
}

/* #ifndef X, #define X, no #else, and no other mention of X. */
static bool is_header_guard(const SwtLexeme *line, GHashTable *repeated)
{
    const SwtLexeme *next = swt_lexeme_line_end(line);
    if (!swt_lexeme_is_directive(line, "ifndef") || line[2].kind != SWT_LEXEME_NAME || line[2].text[0] != '_')
        return false;
    while (next->length > 0 && next->kind == SWT_LEXEME_END)
        next++;
    g_autofree char *name = swt_lexeme_copy(line + 2);
    return next->length > 0 && swt_lexeme_is_directive(next, "define") && swt_lexeme_is(next + 2, name) &&
           !swt_words_have(repeated, line + 2) && !has_alternative(line);
}

static bool mentions_one(const SwtLexeme *token, GHashTable *words)
{
    while (token->kind != SWT_LEXEME_END && !swt_words_have(words, token))
        token++;
    return token->kind != SWT_LEXEME_END;
}

static bool is_inert(const SwtLexeme *line)
{
    return line->kind == SWT_LEXEME_END || swt_lexeme_is_directive(line, "error warning line else endif") ||
           (swt_lexeme_is_directive(line, "pragma") && swt_lexeme_in(line + 2, "OPENCL unroll nounroll"));
}

static bool line_describes_device(const SwtLexeme *line)
{
    if (swt_lexeme_is_directive(line, "undef"))
        return false;
    for (const SwtLexeme *token = line; token->kind != SWT_LEXEME_END; token++)
        if (starts_with_one(token, descriptive) &&
            !(token == line + 2 && swt_lexeme_is_directive(line, "define")))
            return true;
    return swt_lexeme_is_directive(line, SWT_INCLUDES);
}

/* Any other option may define a macro or read a file in a way that clang is not told of. */
static bool are_plain(const char *options)
{
    g_auto(GStrv) words = swt_options_split(options);
    char **word = words;
    while (*word && g_regex_match_simple("^-([DUI].|cl-|nv-|W[^,]*$|[wg]$|O.?$)", *word, G_REGEX_RAW, 0))
        word++;
    return !*word;
}

/* Digraphs and trigraphs can spell #, ## and a line's continuation. */
static bool has_other_spellings(const SwtLexeme *tokens)
{
    const SwtLexeme *token = tokens;
    while (token->length > 0 && strncmp(token->text, "%:", 2) != 0 && strncmp(token->text, "??", 2) != 0)
        token++;
    return token->length > 0;
}

bool swt_source_follows_device(const char *source, const char *options)
{
    g_auto(SwtLexedSource) lexed = swt_source_lex(source, options);
    const SwtLexeme *tokens = lexed.tokens;
    if (!are_plain(options) || has_other_spellings(tokens))
        return true;
    g_autoptr(GHashTable) device_words = find_device_words(tokens), repeated = find_repeated_names(tokens);
    int depth = 0, device_depth = 0; /* of the outermost open conditional that follows the device, or 0 */
    SWT_EACH_LINE(line, tokens) {
        depth += swt_lexeme_is_directive(line, SWT_IFS);
        if (swt_lexeme_is_directive(line, "if ifdef ifndef elif elifdef elifndef")) {
            if (!device_depth && !is_header_guard(line, repeated) && mentions_one(line + 2, device_words))
                device_depth = depth;
        } else if (!is_inert(line) && (device_depth || line_describes_device(line))) {
            return true;
        } else if (swt_lexeme_is_directive(line, "endif") && depth-- == device_depth) {
            device_depth = 0;
        }
    }
    return false;
}

bool swt_source_relaxes_reals(const char *source, const char *options)
{
    return g_regex_match_simple("-cl-(fast-relaxed|unsafe-math|finite-math|no-signed-zeros|mad-enable)",
                                options, G_REGEX_RAW, 0) ||
           g_regex_match_simple("\\b(clang\\s+fp|float_control)\\b", source, G_REGEX_RAW, 0);
}

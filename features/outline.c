#include "features/outline.h"

#include "features/macros.h"

#include <math.h>

enum { MAX_ALIASES = 8 };

static bool are_equal(const SwtLexeme *left, const SwtLexeme *right)
{
    return left->length == right->length && memcmp(left->text, right->text, left->length) == 0;
}

static const SwtLexeme *resolve(const SwtLexeme *tokens, const SwtLexeme *name, int depth)
{
    SWT_EACH_LINE(line, tokens) {
        gssize length = depth < MAX_ALIASES ? swt_lexeme_line_end(line) - line : 0;
        if (length == 4 && swt_lexeme_is_directive(line, "define") && are_equal(line + 2, name))
            return resolve(tokens, line + 3, depth + 1);
        if (length == 4 && swt_lexeme_is(line, "typedef") && are_equal(line + 2, name))
            return resolve(tokens, line + 1, depth + 1);
    }
    return name;
}

/* The token after the bracket that closes the one at `token`. */
static const SwtLexeme *skip_brackets(const SwtLexeme *token)
{
    int depth = 0;
    do
        depth += swt_lexeme_in(token, "( {") - swt_lexeme_in(token, ") }");
    while (token->length > 0 && (++token)->length > 0 && depth > 0);
    return token;
}

static void add_parameter(cJSON *parameters, const SwtLexeme *tokens, const SwtLexeme *start,
                          const SwtLexeme *end, double elements)
{
    const SwtLexeme *type = NULL, *name = NULL;
    const char *space = "private";
    bool is_constant = false, is_unsigned = false, is_past_star = false;
    for (const SwtLexeme *token = start; token < end && !swt_lexeme_is(token, "["); token++) {
        const SwtLexeme *word = resolve(tokens, token, 0);
        is_past_star |= swt_lexeme_is(word, "*");
        if (is_past_star && g_str_equal(space, "private")) /* CUDA's pointers name no space */
            space = "global";
        is_constant |= !is_past_star && swt_lexeme_in(word, "const constant __constant");
        is_unsigned |= swt_lexeme_is(word, "unsigned");
        if (swt_lexeme_in(word, "global __global constant __constant local __local")) {
            space = swt_lexeme_in(word, "global __global") ? "global"
                    : swt_lexeme_in(word, "local __local") ? "local"
                                                           : "constant";
        } else if (word->kind == SWT_LEXEME_NAME &&
                   !swt_lexeme_in(word, "const volatile restrict __restrict __restrict__ unsigned signed")) {
            type = name ? resolve(tokens, name, 0) : NULL;
            name = token;
        }
    }
    if (!name || swt_lexeme_is(name, "void"))
        return;
    g_autofree char *own = swt_lexeme_copy(name);
    g_autofree char *written = g_strdup_printf("%s%.*s", is_unsigned ? "u" : "", type ? (int)type->length : 3,
                                               type ? type->text : "int");
    cJSON *parameter = swt_json_append_object(parameters);
    swt_json_add_text(parameter, "name", own);
    swt_json_add_text(parameter, "type", g_str_equal(written, "size_t") ? "ulong" : written);
    swt_json_add_text(parameter, "space", space);
    cJSON_AddNumberToObject(parameter, "reach_elements", elements);
    cJSON_AddBoolToObject(parameter, "is_read_only", is_constant);
}

/* A loop may run along one more axis than the ids do. */
static double survey_body(const SwtLexeme *body, cJSON *features)
{
    double dimensions = 1;
    bool has_loop = false, has_local_memory = false;
    for (const SwtLexeme *token = body, *end = skip_brackets(body); token < end; token++) {
        has_loop |= swt_lexeme_in(token, "for while");
        has_local_memory |= swt_lexeme_in(token, "local __local barrier __shared__");
        if (swt_lexeme_in(token, "get_global_id get_local_id get_group_id") && swt_lexeme_is(token + 1, "("))
            dimensions =
                fmax(dimensions, 1 + swt_lexeme_is(token + 2, "1") + 2 * swt_lexeme_is(token + 2, "2"));
        if (swt_lexeme_in(token, "threadIdx blockIdx") && swt_lexeme_is(token + 1, "."))
            dimensions =
                fmax(dimensions, 1 + swt_lexeme_is(token + 2, "y") + 2 * swt_lexeme_is(token + 2, "z"));
    }
    cJSON_AddNumberToObject(features, "dimensions", dimensions);
    cJSON_AddNumberToObject(features, "uses_local_memory", has_local_memory);
    return fmax(dimensions, 1 + has_loop);
}

/* `name` is followed by the parameters. */
static void add_kernel(const SwtAnalysis *analysis, const SwtLexeme *tokens, const SwtLexeme *name,
                       cJSON *kernels)
{
    const SwtLexeme *end = skip_brackets(name + 1), *body = end;
    while (body->length > 0 && !swt_lexeme_in(body, "{ ;"))
        body++;
    g_autofree char *own = swt_lexeme_copy(name);
    if (!swt_lexeme_is(body, "{") || (analysis->kernel && !g_str_equal(own, analysis->kernel)))
        return;
    cJSON *kernel = swt_json_append_object(kernels),
          *parameters = cJSON_AddArrayToObject(kernel, "parameters");
    swt_json_add_text(kernel, "name", own);
    double elements =
        pow((double)analysis->size, survey_body(body, cJSON_AddObjectToObject(kernel, "static")));
    for (const SwtLexeme *start = name + 2, *token = start; token < end; token++) {
        if (token < end - 1 && !swt_lexeme_is(token, ","))
            continue;
        add_parameter(parameters, tokens, start, token, elements);
        start = token + 1;
    }
}

cJSON *swt_outline(const SwtAnalysis *analysis, GError **error)
{
    g_auto(SwtLexedSource) text = swt_source_lex(analysis->source, analysis->options);
    g_autoptr(cJSON) kernels = cJSON_CreateArray();
    bool is_kernel = false;
    for (const SwtLexeme *token = text.tokens; token->length > 0; token++) {
        if (is_kernel && token->kind == SWT_LEXEME_NAME && swt_lexeme_is(token + 1, "(") &&
            !swt_lexeme_in(
                token,
                "__attribute__ reqd_work_group_size vec_type_hint work_group_size_hint __launch_bounds__")) {
            add_kernel(analysis, text.tokens, token, kernels);
            is_kernel = false;
        }
        is_kernel |=
            swt_lexeme_in(token, swt_is_cuda_file(analysis->name) ? "__global__" : "kernel __kernel");
    }
    if (kernels->child)
        return g_steal_pointer(&kernels);
    g_set_error(error, SWT_ERROR, SWT_ERROR_INPUT,
                "%s: no kernel %s%swas found; one that macros declare needs the analyser", analysis->name,
                analysis->kernel ?: "", analysis->kernel ? " " : "");
    return NULL;
}

/* What clang would say of a name's first mention, or NULL where that declares it. */
static const char *complaint_about(const SwtLexeme *name)
{
    if (swt_lexeme_in(name - 1, "} struct enum union") || swt_lexeme_in(name + 1, "( ="))
        return NULL;
    if (name[1].kind == SWT_LEXEME_NAME ||
        swt_lexeme_in(name - 1, "global __global local __local constant __constant const"))
        return "unknown type name";
    const SwtLexeme *type = name - 1 - swt_lexeme_is(name - 1, "*");
    bool follows_type =
        type->kind == SWT_LEXEME_NAME &&
        (type == name - 1 ? !swt_lexeme_in(type, "return case") : type[-1].kind == SWT_LEXEME_NAME);
    return follows_type ? NULL : "undeclared identifier";
}

char *swt_outline_complaints(const SwtAnalysis *analysis)
{
    g_autofree char *source = g_strconcat(";;;\n", analysis->source, NULL); /* tokens to look back at */
    g_auto(SwtLexedSource) text = swt_source_lex(source, analysis->options);
    g_autoptr(GHashTable) mentioned = swt_words_new();
    g_autoptr(GRegex) macro_like =
        g_regex_new("^(?!CLK?_|M_|FLT_|DBL_|U?(INT|LONG|CHAR|SHRT)_|NAN$|INFINITY$|MAXFLOAT$|HUGE_|NULL$)"
                    "([A-Z][A-Z0-9_]*|(block|tile)_size\\w*)$",
                    G_REGEX_RAW, 0, NULL);
    GString *complaints = g_string_new(NULL);
    SWT_EACH_LINE(line, text.tokens) {
        if (swt_lexeme_is_directive(line, "define"))
            swt_words_add(mentioned, line + 2);
        for (const SwtLexeme *token = line; !swt_lexeme_is(line, "#") && token->kind != SWT_LEXEME_END;
             token++) {
            if (token->kind != SWT_LEXEME_NAME || swt_words_have(mentioned, token))
                continue;
            swt_words_add(mentioned, token);
            g_autofree char *name = swt_lexeme_copy(token);
            const char *complaint = g_regex_match(macro_like, name, 0, NULL) ? complaint_about(token) : NULL;
            if (complaint)
                g_string_append_printf(complaints, "%s '%s'\n", complaint, name);
        }
    }
    return g_string_free(complaints, false);
}

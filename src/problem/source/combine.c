/* The source is read without preprocessing it, all branches of #if at once. A name that is renamed needlessly
 * can only cause a compile error; wherever a declaration could hide from this reading, the source is refused.
 */
#include "problem/source/combine.h"

#include "problem/source/words.h"

/* Words whose meaning depends on a function's name or on what the program held before. */
#define UNSAFE_WORDS                                                                         \
    "__COUNTER__ __func__ __FUNCTION__ __PRETTY_FUNCTION__ __builtin_FUNCTION overloadable " \
    "__overloadable__ "                                                                      \
    "weak __weak__ alias __alias__"
#define LASTING_PRAGMA_WORDS \
    "OPENCL STDC GCC pack float_control push_macro pop_macro fp optimize attribute diagnostic section"
/* Compilers ignore an attribute or a pragma that they do not know, so these must keep their spelling. */
#define HINT_WORDS                                                                                          \
    "aligned packed endian always_inline noinline ext_vector_type vector_size vec_type_hint "               \
    "opencl_unroll_hint "                                                                                   \
    "reqd_work_group_size work_group_size_hint address_space convergent noduplicate may_alias mode unroll " \
    "nounroll"

typedef struct {
    int braces, brackets;
    int enum_braces; /* the value of `braces` inside the open enum's list, or 0 */
    bool in_initializer;
} Nesting;

typedef struct {
    Nesting before, after_last_branch;
    bool has_else, has_branches;
    char *node; /* stands for the condition in `uses` */
} Conditional;

typedef struct {
    GHashTable *words, *macros, *names;
    GHashTable *tested;           /* in conditions */
    GHashTable *uses;             /* a macro or a condition to the set of words that it depends on */
    GHashTable *file_scope_words; /* outside functions and initializers */
    GHashTable *extension_conditions;
    GArray *conditionals;
    Nesting nesting;
    const SwtLexeme *previous[2]; /* the two tokens of code before the current one, nearest first */
} Survey;

static const SwtLexeme *next_code(const SwtLexeme *token)
{
    for (token++; token->length > 0 && (token->kind == SWT_LEXEME_END || swt_lexeme_is_hash(token));)
        token = swt_lexeme_line_end(token) + 1;
    return token;
}

/* The token after the brackets that open at `token`. */
static const SwtLexeme *after_brackets(const SwtLexeme *token)
{
    int depth = 0;
    do {
        depth += swt_lexeme_is(token, "(") - swt_lexeme_is(token, ")");
        token = token->length > 0 ? next_code(token) : token;
    } while (depth > 0 && token->length > 0);
    return token;
}

static Conditional *innermost(const Survey *survey)
{
    GArray *open = survey->conditionals;
    return open->len ? &g_array_index(open, Conditional, open->len - 1) : NULL;
}

/* Records that `name` depends on the rest of the line from `token`, and on the condition `outer`. */
static void add_uses(Survey *survey, const char *name, const SwtLexeme *token, const Conditional *outer)
{
    GHashTable *used = swt_links_from(survey->uses, name);
    for (; token->kind != SWT_LEXEME_END; token++)
        swt_words_add(used, token);
    if (outer)
        g_hash_table_add(used, g_strdup(outer->node));
}

static bool survey_definition(Survey *survey, const SwtLexeme *name)
{
    if (name->kind != SWT_LEXEME_NAME)
        return false;
    swt_words_add(survey->macros, name);
    g_autofree char *macro = swt_lexeme_copy(name);
    add_uses(survey, macro, name + 1, innermost(survey));
    int braces = 0;
    for (const SwtLexeme *token = name + 1; token->kind != SWT_LEXEME_END && braces >= 0; token++) {
        braces += swt_lexeme_is(token, "{") - swt_lexeme_is(token, "}");
        if (swt_lexeme_is(token, "#") && !swt_lexeme_is(token - 2, "_Pragma"))
            return false; /* could turn a changed name into a string */
    }
    return braces == 0;
}

static bool survey_pragma(Survey *survey, const SwtLexeme *word)
{
    if (!swt_lexeme_is(word, "OPENCL") || !swt_lexeme_is(word + 1, "EXTENSION"))
        return swt_lexeme_in(word, "unroll nounroll ivdep message") ||
               (swt_lexeme_is(word, "clang") && swt_lexeme_is(word + 1, "loop"));
    if (innermost(survey))
        g_hash_table_add(survey->extension_conditions, g_strdup(innermost(survey)->node));
    return swt_lexeme_is(swt_lexeme_line_end(word) - 1, "enable");
}

static bool same_scope(Nesting one, Nesting other)
{
    return (one.braces == 0) == (other.braces == 0) && (one.braces > 0 || one.brackets == other.brackets);
}

static bool survey_conditional(Survey *survey, const SwtLexeme *line)
{
    Conditional *open = innermost(survey);
    for (const SwtLexeme *token = line + 2; token->kind != SWT_LEXEME_END; token++)
        swt_words_add(survey->tested, token);
    if (swt_lexeme_in(line + 1, SWT_IFS)) {
        Conditional opened = {.before = survey->nesting,
                              .node = g_strdup_printf("#%u", g_hash_table_size(survey->uses))};
        add_uses(survey, opened.node, line + 2, open);
        g_array_append_val(survey->conditionals, opened);
        return true;
    }
    if (!open || (open->has_branches && !same_scope(open->after_last_branch, survey->nesting)))
        return false;
    if (swt_lexeme_is(line + 1, "endif")) {
        bool agree = open->has_else || same_scope(open->before, survey->nesting);
        g_array_set_size(survey->conditionals, survey->conditionals->len - 1);
        return agree;
    }
    add_uses(survey, open->node, line + 2, NULL);
    open->has_else = swt_lexeme_is(line + 1, "else");
    open->has_branches = true;
    open->after_last_branch = survey->nesting;
    survey->nesting = open->before;
    return true;
}

static bool survey_directive(Survey *survey, const SwtLexeme *line)
{
    if (swt_lexeme_in(line + 1, "define undef"))
        return survey_definition(survey, line + 2);
    if (swt_lexeme_is(line + 1, "pragma"))
        return survey_pragma(survey, line + 2);
    if (swt_lexeme_in(line + 1, SWT_IFS " " SWT_ELSES " endif"))
        return survey_conditional(survey, line);
    return true;
}

/* Whether a name outside functions, brackets and initializers is the one that its declaration declares. */
static bool is_declarator(const Survey *survey, const SwtLexeme *token)
{
    if (swt_lexeme_in(token, "__attribute__ __attribute struct union enum _Static_assert"))
        return false;
    const SwtLexeme *next = next_code(token);
    if (swt_words_have(survey->macros, token) && swt_lexeme_is(next, "("))
        next = after_brackets(next); /* a macro that makes a type or an attribute is followed by a name */
    while (swt_lexeme_in(next, "__attribute__ __attribute"))
        next = after_brackets(next_code(next));
    return swt_lexeme_in(next, "( [ { = , ;");
}

static void survey_name(Survey *survey, const SwtLexeme *token)
{
    const Nesting *nesting = &survey->nesting;
    const SwtLexeme *previous = survey->previous[0];
    bool at_file_scope = nesting->braces == 0 && !nesting->in_initializer;
    if (at_file_scope)
        swt_words_add(survey->file_scope_words, token);
    bool is_tag =
        swt_lexeme_in(previous, "struct union enum") && !swt_lexeme_in(token, "__attribute__ __attribute");
    bool is_enumerator =
        nesting->enum_braces > 0 && nesting->enum_braces == nesting->braces && swt_lexeme_in(previous, "{ ,");
    if (is_tag ||
        (nesting->brackets == 0 && (is_enumerator || (at_file_scope && is_declarator(survey, token)))))
        swt_words_add(survey->names, token);
}

static bool survey_mark(Survey *survey, const SwtLexeme *token)
{
    Nesting *nesting = &survey->nesting;
    bool outermost = nesting->braces == 0 && nesting->brackets == 0;
    if (swt_lexeme_is(token, "{")) {
        if (nesting->braces++ == 0 && nesting->brackets > 0 && !nesting->in_initializer)
            return false;
        if (swt_lexeme_is(survey->previous[0], "enum") || swt_lexeme_is(survey->previous[1], "enum"))
            nesting->enum_braces = nesting->braces;
    } else if (swt_lexeme_is(token, "}") && nesting->braces-- == nesting->enum_braces) {
        nesting->enum_braces = 0;
    } else if (outermost && swt_lexeme_in(token, "= , ;")) {
        nesting->in_initializer = swt_lexeme_is(token, "=");
    } else if (outermost && !nesting->in_initializer && swt_lexeme_is(token, "(") &&
               swt_lexeme_is(next_code(token), "*")) {
        return false; /* a name inside brackets */
    }
    nesting->brackets += swt_lexeme_in(token, "( [") - swt_lexeme_in(token, ") ]");
    return nesting->braces >= 0;
}

static bool survey_code(Survey *survey, const SwtLexeme *token)
{
    for (; token->kind != SWT_LEXEME_END; token++) {
        if (swt_lexeme_is(token, "enum") && swt_lexeme_in(next_code(token), "__attribute__ __attribute"))
            return false;
        if (token->kind == SWT_LEXEME_NAME)
            survey_name(survey, token);
        else if (!survey_mark(survey, token))
            return false;
        survey->previous[1] = survey->previous[0];
        survey->previous[0] = token;
    }
    return true;
}

static gboolean is_listed(void *word, G_GNUC_UNUSED void *value, void *list)
{
    return swt_lexeme_in(&(SwtLexeme){word, strlen(word), SWT_LEXEME_NAME}, list);
}

static gboolean is_member(void *word, G_GNUC_UNUSED void *value, void *set)
{
    return g_hash_table_contains(set, word);
}

static bool has_any(GHashTable *words, const char *list)
{
    return g_hash_table_find(words, is_listed, (void *)list) != NULL;
}

static bool overlap(GHashTable *one, GHashTable *other)
{
    return g_hash_table_find(one, is_member, other) != NULL;
}

/* Whether "##" can make the macro from a renamed name. After renaming it would be unknown, and 0 in an #if.
 */
static gboolean is_pasted_from_name(void *key, G_GNUC_UNUSED void *value, void *context)
{
    const Survey *survey = context;
    const char *macro = key;
    size_t length = strlen(macro);
    for (size_t start = 0; start < length; start++) {
        if (!swt_words_spell(survey->words, macro, start))
            continue;
        for (size_t end = start + 1; end <= length; end++)
            if (swt_words_have(survey->names, &(SwtLexeme){macro + start, end - start, SWT_LEXEME_NAME}) &&
                swt_words_spell(survey->words, macro + end, length - end))
                return true;
    }
    return false;
}

static bool findings_are_safe(Survey *survey, GHashTable *varying)
{
    swt_words_follow_links(survey->file_scope_words, survey->uses);
    swt_words_follow_links(survey->extension_conditions, survey->uses);
    return survey->nesting.braces == 0 && survey->nesting.brackets == 0 &&
           !has_any(survey->words, UNSAFE_WORDS) &&
           !(has_any(survey->words, "_Pragma") && has_any(survey->words, LASTING_PRAGMA_WORDS)) &&
           !has_any(survey->names, HINT_WORDS) && !has_any(survey->file_scope_words, "; {") &&
           !overlap(survey->names, survey->macros) && !overlap(survey->names, survey->tested) &&
           !overlap(survey->extension_conditions, varying) &&
           !(has_any(survey->words, "##") && g_hash_table_find(survey->macros, is_pasted_from_name, survey));
}

static GStrv sorted_words(GHashTable *words)
{
    g_autoptr(GList) sorted = g_list_sort(g_hash_table_get_keys(words), (GCompareFunc)strcmp);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (GList *word = sorted; word; word = word->next)
        g_strv_builder_add(builder, word->data);
    return g_strv_builder_end(builder);
}

static void conditional_clear(void *conditional)
{
    g_free(((Conditional *)conditional)->node);
}

bool swt_copy_plan_make(const char *definitions, const char *code, GHashTable *varying, SwtCopyPlan *plan)
{
    g_autofree char *text = g_strconcat(definitions, code, NULL);
    g_autofree SwtLexeme *tokens = swt_lexemes_new(text);
    g_autoptr(GHashTable) words = swt_words_new(), macros = swt_words_new(), names = swt_words_new();
    g_autoptr(GHashTable) tested = swt_words_new(), file_scope = swt_words_new(),
                          extensions = swt_words_new();
    g_autoptr(GHashTable) uses = swt_links_new();
    g_autoptr(GArray) conditionals = g_array_new(false, false, sizeof(Conditional));
    g_array_set_clear_func(conditionals, conditional_clear);
    static const SwtLexeme nothing = {";", 1, SWT_LEXEME_MARK};
    Survey survey = {words,      macros,     names,        tested, uses,
                     file_scope, extensions, conditionals, {0},    {&nothing, &nothing}};
    if (strstr(text, "_Pragma"))
        g_hash_table_add(words, g_strdup("_Pragma"));
    SWT_EACH_LINE(line, tokens) {
        g_autofree char *whole = g_strndup(line->text, swt_lexeme_line_end(line)->text - line->text);
        if (!swt_lexeme_is_directive(line, "pragma") || !swt_lexeme_is(line + 2, "OPENCL"))
            swt_words_add_text(words, whole);
        if (!(swt_lexeme_is_hash(line) ? survey_directive(&survey, line) : survey_code(&survey, line)))
            return false;
    }
    /* Digraphs and trigraphs could hide a directive or a brace. */
    if (strstr(text, "%:") || strstr(text, "<%") || strstr(text, "?\?=") || strstr(text, "?\?<") ||
        !findings_are_safe(&survey, varying))
        return false;
    *plan = (SwtCopyPlan){sorted_words(names), sorted_words(macros)};
    return true;
}

/* Finds the parameters that the source reads only under some #if. Whatever is not understood counts as read.
 */
#include "problem/reader.h"
#include "problem/source/words.h"

enum { LONGEST_TEST = 500, MOST_TOKENS = 64 };

/* The tests, with a blank after each token, that mean the same in C and in an expression. */
#define PLAIN_TEST                                                                          \
    "^(?<all>(?<term>(?<value>[A-Za-z_]\\w* |0 |[1-9]\\d{0,8} )([=!<>] = |[<>] )(?&value)|" \
    "(! )?((?&value)|\\( (?&all)\\) ))((& & |\\| \\| )(?&term))*)$"

typedef struct {
    const char *outer, *rest; /* hold wherever the conditional, and its next branch, are reached */
} Conditional;

typedef struct {
    const SwtDefinition *definition;
    GHashTable *known; /* the macros that are defined from outside, until the source changes them */
    GStringChunk *texts;
    GArray *conditionals;
    const char *reach; /* holds wherever this line is compiled; NULL for one that never is */
} Walk;

static bool is_whole_parameter(const Walk *walk, const char *name)
{
    size_t index = swt_scope_find(&walk->definition->scope, name);
    if (index >= walk->definition->scope.parameter_count || !g_hash_table_contains(walk->known, name))
        return false;
    const SwtParameter *parameter = swt_definition_parameter(walk->definition, index);
    for (size_t choice = 0; choice < parameter->value_count; choice++)
        if (parameter->values[choice].kind != SWT_VALUE_INTEGER)
            return false;
    return true;
}

/* The test of a branch as an expression; NULL where it is not understood. */
static char *branch_test(const Walk *walk, const SwtLexeme *line)
{
    if (swt_lexeme_in(line + 1, "ifdef ifndef") && swt_words_have(walk->known, line + 2))
        return g_strdup(swt_lexeme_is(line + 1, "ifdef") ? "True" : "False");
    if (!swt_lexeme_in(line + 1, "if elif") || swt_lexeme_line_end(line) - line > MOST_TOKENS)
        return NULL;
    g_autoptr(GString) test = g_string_new("");
    for (const SwtLexeme *token = line + 2; token->kind != SWT_LEXEME_END; token++) {
        g_autofree char *word = swt_lexeme_copy(token);
        if (token->kind == SWT_LEXEME_NAME && !is_whole_parameter(walk, word))
            return NULL;
        g_string_append_printf(test, "%s ", word);
    }
    if (!g_regex_match_simple(PLAIN_TEST, test->str, G_REGEX_RAW, 0))
        return NULL;
    static const char *const spellings[][2] = {{"= =", "=="},  {"! =", "!="},  {"< =", "<="}, {"> =", ">="},
                                               {"! ", "not "}, {"& &", "and"}, {"| |", "or"}};
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++)
        g_string_replace(test, spellings[i][0], spellings[i][1], 0);
    return g_strdup(test->str);
}

/* What is left of `reach` where `test` has that outcome. */
static const char *narrow(Walk *walk, const char *reach, const char *test, bool outcome)
{
    if (!reach || g_strcmp0(test, outcome ? "False" : "True") == 0)
        return NULL;
    if (!test || g_str_equal(test, outcome ? "True" : "False") || strlen(reach) > LONGEST_TEST)
        return reach;
    g_autofree char *text = g_strdup_printf("%s and %s(%s)", reach, outcome ? "" : "not ", test);
    return g_string_chunk_insert_const(walk->texts, text);
}

/* Returns what holds wherever the compiler looks at the line's macros, and NULL if it never does. */
static const char *follow_line(Walk *walk, const SwtLexeme *line)
{
    GArray *conditionals = walk->conditionals;
    if (swt_line_nesting(line) > 0)
        g_array_append_vals(conditionals, &(Conditional){walk->reach, walk->reach}, 1);
    if (conditionals->len == 0 || !swt_lexeme_is_directive(line, SWT_IFS " " SWT_ELSES " endif")) {
        if (walk->reach && swt_lexeme_is_directive(line, "define undef")) {
            g_autofree char *name = swt_lexeme_copy(line + 2);
            g_hash_table_remove(walk->known, name);
        }
        return walk->reach;
    }
    Conditional *open = &g_array_index(conditionals, Conditional, conditionals->len - 1);
    if (swt_line_nesting(line) < 0) {
        walk->reach = open->outer;
        g_array_set_size(conditionals, conditionals->len - 1);
        return NULL;
    }
    const char *tested = open->rest;
    g_autofree char *test = branch_test(walk, line);
    walk->reach = narrow(walk, tested, test, true);
    open->rest = narrow(walk, tested, test, false);
    return swt_lexeme_in(line + 1, "if elif") ? tested : NULL;
}

/* Links each parameter to the expressions under which it is compiled. */
static GHashTable *find_reaches(const SwtDefinition *definition, const char *source)
{
    g_autoptr(GHashTable) known = swt_words_new();
    for (size_t i = 0; i < definition->kernel.macro_count; i++)
        g_hash_table_add(known, g_strdup(definition->kernel.macros[i].name));
    g_autoptr(GStringChunk) texts = g_string_chunk_new(LONGEST_TEST);
    g_autoptr(GArray) conditionals = g_array_new(false, false, sizeof(Conditional));
    Walk walk = {definition, known, texts, conditionals, "True"};
    GHashTable *reaches = swt_links_new();
    g_autofree SwtLexeme *tokens = swt_lexemes_new(source);
    SWT_EACH_LINE(line, tokens) {
        const char *reach = follow_line(&walk, line);
        for (const SwtLexeme *token = line; reach && token->kind != SWT_LEXEME_END; token++) {
            g_autofree char *word = token->kind == SWT_LEXEME_NAME ? swt_lexeme_copy(token) : NULL;
            if (word && swt_scope_find(&definition->scope, word) >= 0)
                g_hash_table_add(swt_links_from(reaches, word), g_strdup(reach));
        }
    }
    return reaches;
}

void swt_infer_activities(SwtDefinition *definition, const char *source, GHashTable *words)
{
    /* Strings of pragmas and the compiler's own headers could read anything. */
    if (g_hash_table_contains(words, "_Pragma") || !swt_source_stands_alone(source, ""))
        return;
    g_autoptr(GHashTable) reaches = find_reaches(definition, source);
    for (size_t index = 0; index < definition->scope.parameter_count; index++) {
        const char *name = swt_definition_parameter(definition, index)->name;
        GHashTable *places = g_hash_table_lookup(reaches, name);
        if (!places || g_hash_table_contains(places, "True"))
            continue;
        g_hash_table_remove(words, name);
        bool is_pasted = g_hash_table_contains(words, "##") && swt_words_spell(words, name, strlen(name));
        g_hash_table_add(words, g_strdup(name));
        g_autofree char **tests = (char **)g_hash_table_get_keys_as_array(places, NULL);
        if (!is_pasted)
            definition->activities[index].in_source =
                swt_definition_keep(definition, g_strjoinv(" or ", tests));
    }
}

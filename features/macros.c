#include "features/macros.h"

enum { SPREAD = 4, USUAL_SIDE = 16, FLOAT_BITS = 32 };

#define PRECISION_NAMES "precision|^(use_)?(double|half|fp(16|32|64))$"

bool swt_name_matches(const char *name, const char *pattern)
{
    return g_regex_match_simple(pattern, name, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static void clear_macro(gpointer data)
{
    g_free(((SwtSourceMacro *)data)->name);
    g_array_unref(((SwtSourceMacro *)data)->choices);
}

static SwtSourceMacro *find_macro(const GArray *macros, const char *name)
{
    for (guint index = 0; index < macros->len; index++)
        if (g_str_equal(g_array_index(macros, SwtSourceMacro, index).name, name))
            return &g_array_index(macros, SwtSourceMacro, index);
    return NULL;
}

static void add_choice(GArray *choices, gint64 value)
{
    guint place = 0;
    while (place < choices->len && g_array_index(choices, gint64, place) < value)
        place++;
    if (place == choices->len || g_array_index(choices, gint64, place) != value)
        g_array_insert_val(choices, place, value);
}

static SwtSourceMacro *add_macro(GArray *macros, const char *name, SwtMacroRole role, gint64 value)
{
    SwtSourceMacro macro = {g_strdup(name), role, value, g_array_new(false, false, sizeof(gint64))};
    g_array_append_val(macros, macro);
    return &g_array_index(macros, SwtSourceMacro, macros->len - 1);
}

/* A switch gets 0 and 1, and an amount its halves and doubles. */
static void spread(SwtSourceMacro *macro, bool is_switch)
{
    gint64 value = macro->value;
    add_choice(macro->choices, value);
    if (value == 0 || (value == 1 && is_switch)) {
        add_choice(macro->choices, !value);
        return;
    }
    for (gint64 factor = 2; factor <= (value == 1 ? 2 * SPREAD : SPREAD); factor *= 2) {
        add_choice(macro->choices, value * factor);
        if (value % factor == 0)
            add_choice(macro->choices, value / factor);
    }
}

static bool read_integer(const SwtLexeme *token, gint64 *value)
{
    char *end = NULL;
    *value = token->kind == SWT_LEXEME_NUMBER ? g_ascii_strtoll(token->text, &end, 0) : 0;
    return end && *value <= G_MAXINT32 && end + strspn(end, "uUlL") >= token->text + token->length;
}

/* The value of "#define NAME 16" or "#define NAME (16)". */
static bool read_definition(const SwtLexeme *line, gint64 *value)
{
    const SwtLexeme *body = line + 3;
    gssize length = swt_lexeme_line_end(line) - body;
    return (length == 1 && read_integer(body, value)) ||
           (length == 3 && swt_lexeme_is(body, "(") && read_integer(body + 1, value));
}

/* Whether `name` stands in "defined NAME", "defined(NAME)", "#ifdef NAME" or "#ifndef NAME". */
static bool is_existence_test(const SwtLexeme *name)
{
    return swt_lexeme_in(name - 1, "defined ifdef ifndef") ||
           (swt_lexeme_is(name - 1, "(") && swt_lexeme_is(name - 2, "defined"));
}

typedef struct {
    GHashTable *defined;
    GHashTable *tested;   /* for existence, before any definition */
    GHashTable *switches; /* read by other conditions */
    GHashTable *used;     /* anywhere else */
} Mentions;

static void note_line(const SwtLexeme *line, const Mentions *mentions)
{
    bool is_condition = swt_lexeme_is_directive(line, "if elif ifdef ifndef");
    for (const SwtLexeme *token = line + (is_condition ? 2 : 0); token->kind != SWT_LEXEME_END; token++) {
        if (token->kind != SWT_LEXEME_NAME)
            continue;
        if (is_condition)
            swt_words_add(is_existence_test(token) && !swt_words_have(mentions->defined, token)
                              ? mentions->tested
                              : mentions->switches,
                          token);
        else
            swt_words_add(token == line + 2 && swt_lexeme_is_directive(line, "define") ? mentions->defined
                                                                                       : mentions->used,
                          token);
    }
}

static void add_defined(GArray *macros, const SwtLexeme *line, const Mentions *mentions)
{
    gint64 value = 0;
    if (!read_definition(line, &value))
        return;
    g_autofree char *name = swt_lexeme_copy(line + 2);
    bool is_switch = g_hash_table_contains(mentions->switches, name);
    if (find_macro(macros, name) || !(is_switch || g_hash_table_contains(mentions->used, name)))
        return;
    bool is_tunable =
        g_hash_table_contains(mentions->tested, name) && !swt_name_matches(name, SWT_SIZE_NAMES);
    spread(add_macro(macros, name, is_tunable ? SWT_MACRO_TUNABLE : SWT_MACRO_FIXED, value),
           (is_switch && !g_hash_table_contains(mentions->used, name)) ||
               swt_name_matches(name, "^(use|with|enable)_"));
}

/* A name that #if reads and nothing defines gets the values that the conditions tell apart. */
static void add_switch(GArray *macros, const SwtLexeme *token, const Mentions *mentions)
{
    g_autofree char *name = swt_lexeme_copy(token);
    if (token->kind != SWT_LEXEME_NAME || is_existence_test(token) ||
        g_hash_table_contains(mentions->defined, name) ||
        swt_name_matches(name, "^(_|cl_|clk_|defined$|true$|false$|kernel_tuner$)"))
        return;
    SwtSourceMacro *macro = find_macro(macros, name) ?: add_macro(macros, name, SWT_MACRO_TUNABLE, 0);
    const SwtLexeme *operand = token + 1;
    while (swt_lexeme_in(operand, "= ! < >"))
        operand++;
    gint64 value = 0;
    bool is_compared = operand > token + 1 && read_integer(operand, &value);
    add_choice(macro->choices, is_compared ? value : 0);
    if (!is_compared || swt_lexeme_in(token + 1, "< >"))
        add_choice(macro->choices, is_compared ? value + 1 : 1);
}

static void complete_switch(SwtSourceMacro *macro)
{
    gint64 first = g_array_index(macro->choices, gint64, 0);
    if (macro->choices->len == 1)
        add_choice(macro->choices, first == 1 ? 2 : 1);
    macro->value = g_array_index(macro->choices, gint64, 0);
    for (guint index = 0; index < macro->choices->len && swt_name_matches(macro->name, PRECISION_NAMES);
         index++)
        if (g_array_index(macro->choices, gint64, index) == FLOAT_BITS)
            macro->value = FLOAT_BITS;
}

/* Another precision would change the arguments' types. */
static void hold_precision(SwtSourceMacro *macro)
{
    if (!swt_name_matches(macro->name, PRECISION_NAMES))
        return;
    g_array_set_size(macro->choices, 0);
    add_choice(macro->choices, macro->value);
}

GArray *swt_macros_find(const SwtLexeme *tokens, GHashTable *given)
{
    g_autoptr(GHashTable) defined = swt_words_new(), tested = swt_words_new(), switches = swt_words_new(),
                          used = swt_words_new();
    Mentions mentions = {defined, tested, switches, used};
    SWT_EACH_LINE(line, tokens)
        note_line(line, &mentions);
    GArray *macros = g_array_new(false, false, sizeof(SwtSourceMacro));
    g_array_set_clear_func(macros, clear_macro);
    SWT_EACH_LINE(line, tokens)
        if (swt_lexeme_is_directive(line, "define") && !swt_words_have(given, line + 2))
            add_defined(macros, line, &mentions);
    guint first_switch = macros->len;
    SWT_EACH_LINE(line, tokens)
        for (const SwtLexeme *token = line + 2;
             swt_lexeme_is_directive(line, "if elif") && token->kind != SWT_LEXEME_END; token++)
            if (!swt_words_have(given, token))
                add_switch(macros, token, &mentions);
    for (guint index = first_switch; index < macros->len; index++)
        complete_switch(&g_array_index(macros, SwtSourceMacro, index));
    for (guint index = 0; index < macros->len; index++)
        hold_precision(&g_array_index(macros, SwtSourceMacro, index));
    return macros;
}

static bool add_matches(GArray *macros, const char *complaints, const char *pattern, bool are_types)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    guint count = macros->len;
    for (g_regex_match(regex, complaints, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        g_autofree char *call = g_strdup_printf("\\b%s\\s*\\(", name);
        if (find_macro(macros, name) ||
            (!are_types && g_regex_match_simple(call, complaints, G_REGEX_RAW, 0)))
            continue;
        if (are_types || swt_name_matches(name, SWT_SIZE_NAMES))
            add_macro(macros, name, are_types ? SWT_MACRO_TYPE : SWT_MACRO_SIZE, 0);
        else
            spread(add_macro(macros, name, SWT_MACRO_TUNABLE,
                             swt_name_matches(name, SWT_GROUP_NAMES "|" SWT_TILE_NAMES) ? USUAL_SIDE : 1),
                   swt_name_matches(name, "^(use|with|enable)_"));
    }
    return macros->len > count;
}

/* A complaint quotes its line of the source. */
bool swt_macros_lack_function(const char *complaints)
{
    return g_regex_match_simple("undeclared identifier '([a-z]\\w*)'.*\\n.*\\b\\1\\s*\\(", complaints,
                                G_REGEX_RAW, 0);
}

/* A name in lower case is more often a slip than a macro, but for Kernel Tuner's, which have underscores
 * or are one of a few words. An unknown type hides the names that it declares, so types go first. */
bool swt_macros_add_missing(GArray *macros, const char *complaints)
{
    return add_matches(macros, complaints, "unknown type name '([A-Z][A-Z0-9_]*|real|real_t|dtype)'", true) ||
           add_matches(macros, complaints,
                       "undeclared identifier '([A-Z][A-Z0-9_]*|[a-z][a-z0-9]*_\\w+)'(?!; did you mean)",
                       false) ||
           add_matches(macros, complaints, "undeclared identifier '(tile|block|unroll)'", false);
}

#include "capture/layer/macros.h"

#include "problem/source/include.h"

#include <stdlib.h>
#include <string.h>

/* Followed by a macro's name: the number of its present definition, or 0. */
#define TRACKER "SWARMTUNE_DEFINITION_"

enum { MOST_DEFINITIONS = 64, MOST_READ = 32, MOST_PARAMETERS = 16, MOST_STEPS = 100000, MOST_BYTES = 8192 };

typedef struct {
    char *text;      /* from the macro's name on */
    unsigned number; /* the readings of one option share it */
} Definition;

struct SwtLayerMacro {
    SwtLayerMacro *next;
    char *name;
    Definition definitions[MOST_DEFINITIONS];
    unsigned count;
    unsigned choice; /* in the present expansion: a definition, or `count` for none */
    bool is_open;    /* it is being expanded, and so stands for itself */
};

typedef struct {
    SwtHeaderMacros *macros;
    SwtLayerMacro *read[MOST_READ]; /* those with definitions, in the order of their first use */
    unsigned read_count, steps;
} Expansion;

typedef struct {
    const SwtLexeme *first, *end;
} Span;

static SwtLayerMacro *find_macro(const SwtHeaderMacros *macros, const SwtLexeme *name)
{
    SwtLayerMacro *macro = macros->first;
    while (macro && !swt_lexeme_is(name, macro->name))
        macro = macro->next;
    return macro;
}

/* Returns the definition's number; a new one gets `number`, unless that is 0. Takes `text`. */
static unsigned add_definition(SwtHeaderMacros *macros, SwtLayerMacro *macro, char *text, unsigned number)
{
    for (unsigned index = 0; text && index < macro->count; index++)
        if (strcmp(macro->definitions[index].text, text) == 0 &&
            (!number || macro->definitions[index].number == number)) {
            free(text);
            return macro->definitions[index].number;
        }
    if (!text || macro->count == MOST_DEFINITIONS) {
        macros->has_failed = true;
        free(text);
        return 0;
    }
    macros->has_grown = true;
    macro->definitions[macro->count] = (Definition){text, number ?: macro->count + 1};
    return macro->definitions[macro->count++].number;
}

static void track(const SwtLayerMacro *macro, unsigned number, FILE *text, FILE *names)
{
    fprintf(text, "#undef " TRACKER "%s\n#define " TRACKER "%s %u\n", macro->name, macro->name, number);
    fprintf(names, TRACKER "%s\n", macro->name);
}

void swt_header_macros_note(SwtHeaderMacros *macros, const SwtLexeme *line, FILE *text, FILE *names)
{
    SwtLayerMacro *macro = find_macro(macros, line + 2);
    if (!macro)
        return;
    size_t length = swt_lexeme_line_end(line)->text - line[2].text;
    bool defines = swt_lexeme_is(line + 1, "define");
    track(macro, defines ? add_definition(macros, macro, strndup(line[2].text, length), 0) : 0, text, names);
}

/* A backslash always goes. */
static char *read_option(const char *option, size_t length, bool keeps_quotes)
{
    char *text = calloc(length + sizeof " 1", 1), *end = text;
    for (const char *c = option; text && c < option + length; c++) {
        bool is_escaped = *c == '\\' && c + 1 < option + length;
        c += is_escaped;
        if (*c != '"' || is_escaped || keeps_quotes)
            *end++ = *c;
    }
    if (text && strchr(text, '='))
        *strchr(text, '=') = ' ';
    else if (text)
        memcpy(end, " 1", sizeof " 1");
    return text;
}

void swt_header_macros_note_option(SwtHeaderMacros *macros, const char *option, size_t length, FILE *text,
                                   FILE *names)
{
    SwtLexeme name = swt_lexeme_first(option + (*option == '"'));
    SwtLayerMacro *macro = find_macro(macros, &name);
    if (!macro)
        return;
    /* No #define has this number, so none shares the second reading. */
    unsigned number = MOST_DEFINITIONS + 1 + (unsigned)ftell(text);
    for (int keeps_quotes = *option != '"'; keeps_quotes >= 0; keeps_quotes--)
        add_definition(macros, macro, read_option(option, length, keeps_quotes), number);
    track(macro, number, text, names);
}

/* The definition that a name has in this expansion, or NULL. A new name is watched from now on. */
static const char *definition_of(Expansion *expansion, const SwtLexeme *name, SwtLayerMacro **found)
{
    SwtHeaderMacros *macros = expansion->macros;
    SwtLayerMacro *macro = *found = find_macro(macros, name);
    if (!macro) {
        macro = calloc(1, sizeof *macro);
        if (macro && (macro->name = strndup(name->text, name->length)) && !strchr(macro->name, '\\')) {
            macro->next = macros->first;
            macros->first = macro;
            macros->has_grown = true;
            return NULL;
        }
        free(macro ? macro->name : NULL);
        free(macro);
        macros->has_failed = true;
        return NULL;
    }
    unsigned place = 0;
    while (place < expansion->read_count && expansion->read[place] != macro)
        place++;
    macros->has_failed |= place == MOST_READ;
    if (macro->count == 0 || macro->is_open || place == MOST_READ)
        return NULL;
    if (place == expansion->read_count)
        expansion->read[expansion->read_count++] = macro;
    return macro->choice < macro->count ? macro->definitions[macro->choice].text : NULL;
}

static bool follows_blank(const SwtLexeme *token)
{
    return token->text != token[-1].text + token[-1].length;
}

static void write_tokens(Span span, FILE *text)
{
    for (const SwtLexeme *token = span.first; token < span.end; token++)
        fprintf(text, "%s%.*s", token > span.first && follows_blank(token) ? " " : "", (int)token->length,
                token->text);
}

/* Splits the list that opens at `token`. Returns its closing bracket, or NULL. */
static const SwtLexeme *split_list(const SwtLexeme *token, const SwtLexeme *end, Span items[MOST_PARAMETERS])
{
    int depth = 0, count = 0;
    for (items[0].first = token + 1; token < end; token++) {
        depth += swt_lexeme_is(token, "(") - swt_lexeme_is(token, ")");
        if (depth == 0 || (depth == 1 && swt_lexeme_is(token, ",")))
            items[count++].end = token;
        if (depth == 0)
            return token;
        if (count == MOST_PARAMETERS)
            break;
        items[count].first = items[count].first ?: token + 1;
    }
    return NULL;
}

static const Span *find_argument(const SwtLexeme *token, const Span *parameters, const Span *arguments)
{
    for (unsigned index = 0; index < MOST_PARAMETERS && parameters[index].end; index++)
        if (token->kind == SWT_LEXEME_NAME && parameters[index].first->length == token->length &&
            arguments[index].end && strncmp(parameters[index].first->text, token->text, token->length) == 0)
            return &arguments[index];
    return NULL;
}

static void expand(Expansion *expansion, Span span, FILE *text);

static void substitute(Expansion *expansion, Span body, const Span *parameters, const Span *arguments,
                       FILE *text)
{
    for (const SwtLexeme *token = body.first; token < body.end; token++) {
        bool is_pasted = swt_lexeme_is(token - 1, "##");
        if (swt_lexeme_is(token, "##"))
            continue;
        if (token > body.first && follows_blank(token) && !is_pasted)
            fputc(' ', text);
        bool is_quoted = swt_lexeme_is(token, "#") && find_argument(token + 1, parameters, arguments);
        token += is_quoted;
        const Span *argument = find_argument(token, parameters, arguments);
        fputs(is_quoted ? "\"" : "", text);
        if (argument && !is_quoted && !is_pasted && !swt_lexeme_is(token + 1, "##"))
            expand(expansion, *argument, text);
        else
            write_tokens(argument ? *argument : (Span){token, token + 1}, text);
        fputs(is_quoted ? "\"" : "", text);
    }
}

/* Writes what the macro at `call.first` stands for. Returns the last token of the call, or NULL for none. */
static const SwtLexeme *replace(Expansion *expansion, SwtLayerMacro *macro, const SwtLexeme *definition,
                                Span call, FILE *text)
{
    Span parameters[MOST_PARAMETERS] = {0}, arguments[MOST_PARAMETERS] = {0};
    const SwtLexeme *head = definition, *end = swt_lexeme_line_end(definition), *last = call.first;
    if (swt_lexeme_is(head + 1, "(") && !follows_blank(head + 1)) {
        head = split_list(head + 1, end, parameters);
        last = swt_lexeme_is(last + 1, "(") ? split_list(last + 1, call.end, arguments) : NULL;
    }
    char *replaced = NULL;
    size_t size = 0;
    FILE *stream = head && last ? open_memstream(&replaced, &size) : NULL;
    if (!stream)
        return NULL;
    substitute(expansion, (Span){head + 1, end}, parameters, arguments, stream);
    SwtLexeme *tokens = fclose(stream) == 0 && size < MOST_BYTES ? swt_lexemes_new(replaced) : NULL;
    expansion->macros->has_failed |= !tokens;
    macro->is_open = true;
    if (tokens)
        expand(expansion, (Span){tokens, swt_lexeme_line_end(tokens)}, text);
    macro->is_open = false;
    free(tokens);
    free(replaced);
    return last;
}

static void expand(Expansion *expansion, Span span, FILE *text)
{
    for (const SwtLexeme *token = span.first; token < span.end && !expansion->macros->has_failed; token++) {
        expansion->macros->has_failed |= ++expansion->steps > MOST_STEPS;
        if (token > span.first && follows_blank(token))
            fputc(' ', text);
        SwtLayerMacro *macro = NULL;
        const char *defined = token->kind == SWT_LEXEME_NAME ? definition_of(expansion, token, &macro) : NULL;
        SwtLexeme *definition = defined ? swt_lexemes_new(defined) : NULL;
        const SwtLexeme *last =
            definition ? replace(expansion, macro, definition, (Span){token, span.end}, text) : NULL;
        if (!last)
            write_tokens((Span){token, token + 1}, text);
        token = last ?: token;
        free(definition);
    }
}

/* Moves on to the next choice of definitions, as an odometer does. False after the last. */
static bool choose_next(Expansion *expansion)
{
    while (expansion->read_count > 0) {
        SwtLayerMacro *macro = expansion->read[--expansion->read_count];
        if (++macro->choice <= macro->count)
            return true;
        macro->choice = 0;
    }
    return false;
}

static void write_condition(const Expansion *expansion, FILE *text)
{
    fputc('1', text);
    for (unsigned place = 0; place < expansion->read_count; place++) {
        const SwtLayerMacro *macro = expansion->read[place];
        fprintf(text, " && " TRACKER "%s == %u", macro->name,
                macro->choice < macro->count ? macro->definitions[macro->choice].number : 0);
    }
}

void swt_header_macros_expand(SwtHeaderMacros *macros, const SwtLexeme *tokens, SwtHeaderVisitor *visit,
                              void *data)
{
    Expansion expansion = {.macros = macros};
    char *all = NULL; /* each header and its condition, with their NULs; visitors may expand too */
    size_t size = 0;
    FILE *text = open_memstream(&all, &size);
    for (bool has_more = text; has_more && !macros->has_failed; has_more = choose_next(&expansion)) {
        expansion.read_count = 0;
        expand(&expansion, (Span){tokens, swt_lexeme_line_end(tokens)}, text);
        fputc('\0', text);
        write_condition(&expansion, text);
        fputc('\0', text);
    }
    macros->has_failed |= !text || fclose(text) != 0;
    for (const char *header = all; !macros->has_failed && header < all + size;) {
        const char *condition = strchr(header, '\0') + 1;
        header += strspn(header, " ");
        size_t length = swt_header_length(&(SwtLexeme){.text = header});
        if (length > 2 && !header[length + strspn(header + length, " ")])
            visit(data, header, condition);
        header = strchr(condition, '\0') + 1;
    }
    free(all);
}

void swt_header_macros_clear(SwtHeaderMacros *macros)
{
    for (SwtLayerMacro *macro = macros->first, *next; macro; macro = next) {
        next = macro->next;
        for (unsigned index = 0; index < macro->count; index++)
            free(macro->definitions[index].text);
        free(macro->name);
        free(macro);
    }
}

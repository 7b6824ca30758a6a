#include "base/expression/token.h"

#include "base/expression/frame.h"

#include <errno.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* A symbol comes before any that it starts with. After an operand, "not" can only start "not in". */
static const SwtOperator operators[] = {
    {"or", SWT_NODE_OR, SWT_LEVEL_OR},
    {"and", SWT_NODE_AND, SWT_LEVEL_AND},
    {"in", SWT_NODE_IN, SWT_LEVEL_COMPARISON},
    {"not", SWT_NODE_NOT_IN, SWT_LEVEL_COMPARISON},
    {"<<", SWT_NODE_SHIFT_LEFT, SWT_LEVEL_SHIFT},
    {">>", SWT_NODE_SHIFT_RIGHT, SWT_LEVEL_SHIFT},
    {"==", SWT_NODE_EQUAL, SWT_LEVEL_COMPARISON},
    {"!=", SWT_NODE_NOT_EQUAL, SWT_LEVEL_COMPARISON},
    {"<=", SWT_NODE_LESS_EQUAL, SWT_LEVEL_COMPARISON},
    {">=", SWT_NODE_GREATER_EQUAL, SWT_LEVEL_COMPARISON},
    {"<", SWT_NODE_LESS, SWT_LEVEL_COMPARISON},
    {">", SWT_NODE_GREATER, SWT_LEVEL_COMPARISON},
    {"|", SWT_NODE_BIT_OR, SWT_LEVEL_BIT_OR},
    {"^", SWT_NODE_BIT_XOR, SWT_LEVEL_BIT_XOR},
    {"&", SWT_NODE_BIT_AND, SWT_LEVEL_BIT_AND},
    {"+", SWT_NODE_ADD, SWT_LEVEL_SUM},
    {"-", SWT_NODE_SUBTRACT, SWT_LEVEL_SUM},
    {"**", SWT_NODE_POWER, SWT_LEVEL_POWER},
    {"*", SWT_NODE_MULTIPLY, SWT_LEVEL_PRODUCT},
    {"//", SWT_NODE_FLOOR_DIVIDE, SWT_LEVEL_PRODUCT},
    {"/", SWT_NODE_DIVIDE, SWT_LEVEL_PRODUCT},
    {"%", SWT_NODE_MODULO, SWT_LEVEL_PRODUCT},
};

/* What people bring from other languages, and from the rest of Python. */
static const struct {
    const char *text, *advice;
} mistakes[] = {
    {"&&", "write 'and'"},
    {"||", "write 'or'"},
    {"!", "write 'not'"},
    {"<>", "write '!='"},
    {"=<", "write '<='"},
    {"=>", "write '>='"},
    {"=", "write '==' to compare; functions take no keyword arguments"},
    {"is", "write '==' or '!='"},
    {"?", "write 'A if CONDITION else B'"},
    {":", "there are no slices"},
    {"{", "write a list in square brackets"},
    {"\u00a0", "it is a no-break space; write a plain one"},
    {"lambda", "write the expression alone"},
};

static bool is_digit(char character)
{
    return character >= '0' && character <= '9';
}

static bool is_letter(char character)
{
    return character == '_' || (character >= 'a' && character <= 'z') ||
           (character >= 'A' && character <= 'Z');
}

static bool is_continuation(char byte)
{
    return (byte & 0xC0) == 0x80;
}

bool swt_token_is(const SwtToken *token, const char *text)
{
    return token->kind != SWT_TOKEN_BAD && token->start[0] == text[0] && strlen(text) == token->length &&
           memcmp(token->start, text, token->length) == 0;
}

const char *swt_operator_text(SwtNodeKind kind)
{
    size_t index = 0;
    while (operators[index].kind != kind)
        index++;
    return kind == SWT_NODE_NOT_IN ? "not in" : operators[index].text;
}

static SwtTokenKind refuse(const SwtToken *token, SwtExpressionError *error, const char *cause)
{
    enum { MOST_SHOWN = 40 };
    swt_describe(error, token->column, "'%.*s' %s",
                 token->length < MOST_SHOWN ? (int)token->length : MOST_SHOWN, token->start, cause);
    return SWT_TOKEN_BAD;
}

static double read_real(const char *digits, char **end)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return 0;
    double real = strtod_l(digits, end, plain);
    freelocale(plain);
    return real;
}

static int base_of(const char *number)
{
    int letter = number[0] == '0' ? number[1] | 0x20 : 0;
    return letter == 'x' ? 16 : letter == 'o' ? 8 : letter == 'b' ? 2 : 10;
}

static SwtTokenKind read_number(SwtToken *token, SwtExpressionError *error)
{
    char digits[400];
    int base = base_of(token->start);
    size_t count = 0;
    const char *at = token->start + (base == 10 ? 0 : 2);
    for (; is_digit(*at) || is_letter(*at) || *at == '.' ||
           ((*at == '+' || *at == '-') && base == 10 && (at[-1] | 0x20) == 'e');
         at++)
        if (*at != '_' && count < sizeof digits)
            digits[count++] = *at;
    token->length = at - token->start;
    if (count == 0 || count == sizeof digits || at[-1] == '_')
        return refuse(token, error, "is not a number");
    digits[count] = '\0';

    char *end = digits;
    bool is_real = base == 10 && strpbrk(digits, ".eE");
    errno = 0;
    token->literal = is_real ? swt_real(read_real(digits, &end)) : swt_integer(strtoll(digits, &end, base));
    if (*end)
        return refuse(token, error, "is not a number");
    if (!is_real && errno == ERANGE)
        return refuse(token, error, "does not fit in 64 bits");
    if (!is_real && base == 10 && digits[0] == '0' && token->literal.integer)
        return refuse(token, error, "has a leading zero; write an octal number as 0o17");
    return SWT_TOKEN_LITERAL;
}

static SwtTokenKind read_text(SwtToken *token, SwtArena *arena, SwtExpressionError *error)
{
    static const char escapes[] = "\\'\"ntr", meanings[] = "\\'\"\n\t\r";
    const char *end = token->start + 1;
    while (*end && *end != token->start[0])
        end += end[0] == '\\' && end[1] ? 2 : 1;
    char *text = *end ? swt_arena_allocate(arena, end - token->start) : NULL;
    if (!text) {
        swt_describe(error, token->column, *end ? "out of memory" : "this quote is never closed");
        return SWT_TOKEN_BAD;
    }
    token->length = end + 1 - token->start;
    token->literal = swt_text(text);
    for (const char *at = token->start + 1; at < end; at++) {
        const char *character = at;
        if (*at == '\\') {
            const char *escape = strchr(escapes, *++at);
            if (!escape)
                return refuse(token, error, "has an unknown escape; write a backslash as \\\\");
            character = &meanings[escape - escapes];
        }
        *text++ = *character;
    }
    *text = '\0';
    return SWT_TOKEN_LITERAL;
}

/* Whether the token is the word `text`, or starts with the symbol `text`. */
static bool matches(const SwtToken *token, const char *text)
{
    if (token->start[0] != text[0])
        return false;
    return is_letter(text[0]) ? swt_token_is(token, text) : strncmp(token->start, text, strlen(text)) == 0;
}

static SwtTokenKind read_word_or_symbol(SwtToken *token, SwtExpressionError *error)
{
    const char *start = token->start;
    bool is_word = is_letter(*start);
    token->length = 1;
    while (is_word ? is_letter(start[token->length]) || is_digit(start[token->length]) ||
                         (start[token->length] == '.' && is_letter(start[token->length + 1]))
                   : is_continuation(start[token->length]))
        token->length++;
    for (size_t index = 0; index < COUNT(operators) && !token->binary; index++)
        if (matches(token, operators[index].text))
            token->binary = &operators[index];
    size_t matched = token->binary ? strlen(token->binary->text) : 0;
    for (size_t index = 0; index < COUNT(mistakes); index++)
        if (matches(token, mistakes[index].text) && strlen(mistakes[index].text) > matched) {
            swt_describe(error, token->column, "'%s' is not understood; %s", mistakes[index].text,
                         mistakes[index].advice);
            token->binary = NULL;
            return SWT_TOKEN_BAD;
        }
    if (token->binary) {
        token->length = matched;
        return SWT_TOKEN_SYMBOL;
    }
    bool is_keyword = swt_token_is(token, "if") || swt_token_is(token, "else") || swt_token_is(token, "for");
    return is_word && !is_keyword ? SWT_TOKEN_NAME : SWT_TOKEN_SYMBOL;
}

SwtToken swt_token_next(const SwtToken *previous, SwtArena *arena, SwtExpressionError *error)
{
    SwtToken token = {.start = previous->start + previous->length, .column = previous->column};
    token.start += strspn(token.start, " \t\r\n\f");
    for (const char *at = previous->start; at < token.start; at++)
        token.column += !is_continuation(*at);
    char first = token.start[0];
    if (is_digit(first) || (first == '.' && is_digit(token.start[1])))
        token.kind = read_number(&token, error);
    else if (first == '\'' || first == '"')
        token.kind = read_text(&token, arena, error);
    else if (first)
        token.kind = read_word_or_symbol(&token, error);
    return token;
}

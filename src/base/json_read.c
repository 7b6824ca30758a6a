/* cJSON builds the tree; a second pass walks tree and text together to check what cJSON lets through. A whole
 * number whose double does not tell how it was written (1.0, or 2^53 and above) keeps its text in
 * `valuestring`.
 */
#include "base/file.h"
#include "base/json.h"

#include <math.h>

#define EXACT_LIMIT 0x1p53
enum { FEW_KEYS = 16 };

typedef struct {
    const char *name;
    size_t first_line; /* of a part; 0 for a whole text */
    const char *start, *next, *end;
    GError **error;
} Reader;

static bool fail_at(const Reader *reader, const char *place, const char *cause)
{
    size_t line = MAX(reader->first_line, 1), column = 1;
    for (const char *c = reader->start; c < place; c++) {
        line += *c == '\n';
        column = *c == '\n' ? 1 : column + ((*c & 0xc0) != 0x80);
    }
    if (reader->first_line)
        return swt_fail(reader->error, SWT_ERROR_INPUT, "%s: line %zu: %s", reader->name, line, cause);
    return swt_fail(reader->error, SWT_ERROR_INPUT, "%s: line %zu, column %zu: %s", reader->name, line,
                    column, cause);
}

/* Of the escape after a backslash. cJSON makes a NUL, which cuts the string short, of \u0000 and of any \u
 * that is not hexadecimal. */
static const char *escape_fault(const char *escape, const char *end)
{
    if (*escape != 'u')
        return strchr("\"\\/bfnrt", *escape) ? NULL
                                             : "a backslash starts an escape; write it twice, or use /";
    int digits = 0;
    while (digits < 4 && escape + 1 + digits < end && g_ascii_isxdigit(escape[1 + digits]))
        digits++;
    return digits == 4 && memcmp(escape, "u0000", 5) != 0
               ? NULL
               : "\\u needs four hexadecimal digits, other than 0000";
}

/* Passes the next string. */
static bool check_string(Reader *reader)
{
    const char *quote = memchr(reader->next, '"', reader->end - reader->next), *c = quote + 1;
    for (; c < reader->end && *c != '"' && *c != '\n' && *c != '\r'; c++) {
        if ((unsigned char)*c < ' ')
            return fail_at(reader, c, "a control character in a string must be escaped");
        const char *fault = *c == '\\' && c + 1 < reader->end ? escape_fault(++c, reader->end) : NULL;
        if (fault)
            return fail_at(reader, c - 1, fault);
    }
    reader->next = c + (c < reader->end);
    return (c < reader->end && *c == '"') ||
           fail_at(reader, quote,
                   "a quote is missing in this line, or a line break in a string must be escaped");
}

static bool take(Reader *reader, char one, char other)
{
    bool found = reader->next < reader->end && (*reader->next == one || *reader->next == other);
    reader->next += found;
    return found;
}

static size_t take_digits(Reader *reader)
{
    const char *first = reader->next;
    while (reader->next < reader->end && g_ascii_isdigit(*reader->next))
        reader->next++;
    return reader->next - first;
}

static bool check_number(Reader *reader, cJSON *item)
{
    while (*reader->next != '-' && !g_ascii_isdigit(*reader->next))
        reader->next++;
    const char *first = reader->next;
    take(reader, '-', '-');
    bool zero_first = *reader->next == '0';
    size_t digits = take_digits(reader);
    const char *integer_end = reader->next;
    if (digits == 0 || (zero_first && digits > 1) || (take(reader, '.', '.') && take_digits(reader) == 0))
        return fail_at(reader, first,
                       reader->first_line ? "not valid JSON: not a valid number" : "not a valid JSON number");
    if (take(reader, 'e', 'E')) {
        take(reader, '+', '-');
        take_digits(reader);
    }
    double value = item->valuedouble;
    if (reader->first_line)
        item->type = cJSON_Raw;
    else if (!isfinite(value))
        return fail_at(reader, first, "the number is too large");
    if (reader->first_line ||
        (value == floor(value) && (reader->next != integer_end || fabs(value) >= EXACT_LIMIT))) {
        size_t length = reader->next - first;
        item->valuestring = cJSON_malloc(length + 1);
        if (!item->valuestring)
            return fail_at(reader, first, "out of memory");
        *(char *)mempcpy(item->valuestring, first, length) = '\0';
    }
    return true;
}

/* `keys` holds the earlier keys of a large object, and is NULL for a small one. */
static bool check_key(Reader *reader, const cJSON *object, const cJSON *member, GHashTable *keys)
{
    const char *before = reader->next;
    if (!check_string(reader))
        return false;
    if (reader->first_line || (keys ? g_hash_table_add(keys, member->string)
                                    : cJSON_GetObjectItemCaseSensitive(object, member->string) == member))
        return true;
    g_autofree char *cause = g_strdup_printf("the key '%s' is given twice", member->string);
    return fail_at(reader, memchr(before, '"', reader->end - before), cause);
}

static bool check_item(Reader *reader, cJSON *item)
{
    if ((cJSON_IsString(item) && !check_string(reader)) ||
        (cJSON_IsNumber(item) && !check_number(reader, item)))
        return false;
    bool is_object = cJSON_IsObject(item);
    if (is_object || cJSON_IsArray(item))
        reader->next =
            (const char *)memchr(reader->next, is_object ? '{' : '[', reader->end - reader->next) + 1;
    if (reader->first_line)
        item->valueint = (int)(reader->next - reader->start);
    g_autoptr(GHashTable) keys =
        is_object && cJSON_GetArraySize(item) > FEW_KEYS ? g_hash_table_new(g_str_hash, g_str_equal) : NULL;
    for (cJSON *child = item->child; child; child = child->next)
        if ((is_object && !check_key(reader, item, child, keys)) || !check_item(reader, child))
            return false;
    return true;
}

static const char *skip_blanks(const char *c, const char *end)
{
    while (c < end && g_ascii_isspace(*c))
        c++;
    return c;
}

static bool is_literal(const char *word)
{
    char *end = NULL;
    g_ascii_strtod(word, &end);
    return g_strv_contains((const char *const[]){"true", "false", "null", NULL}, word) ||
           (!*end && g_ascii_isdigit(word[*word == '-']));
}

/* Passes a number, true, false or null. */
static bool check_word(Reader *reader)
{
    enum { MOST_SHOWN = 40 };
    static const char *const CAUSES[][2] = {
        {"//", "JSON has no comments"},
        {"/*", "JSON has no comments"},
        {"#", "JSON has no comments"},
        {"'", "JSON's strings need double quotes"},
        {"\u201c", "JSON's strings need straight double quotes"},
        {"(", "JSON's lists need square brackets"},
        {"NaN", "JSON has no NaN"},
        {"Infinity", "JSON has no Infinity"},
        {"True", "JSON spells it 'true'"},
        {"False", "JSON spells it 'false'"},
        {"None", "JSON spells it 'null'"},
        {"\u00a0", "a no-break space; write a plain one"},
        {"```", "not valid JSON: a Markdown fence"},
    };
    const char *first = reader->next;
    do
        reader->next++;
    while (reader->next < reader->end && !strchr(" \t\r\n\",:[]{}", *reader->next));
    g_autofree char *word = g_strndup(first, reader->next - first);
    if (is_literal(word))
        return true;
    for (size_t i = 0; i < G_N_ELEMENTS(CAUSES); i++)
        if (g_str_has_prefix(word, CAUSES[i][0]))
            return fail_at(reader, first, CAUSES[i][1]);
    g_autofree char *shown = g_utf8_substring(word, 0, MIN(g_utf8_strlen(word, -1), MOST_SHOWN));
    g_autofree char *cause =
        g_strdup_printf("not valid JSON: '%s' is no number, and a text needs double quotes", shown);
    return fail_at(reader, first, cause);
}

/* What is wrong with two tokens in a row, given by their first characters. */
static const char *pair_fault(char previous, char current)
{
    if (previous == ',' && strchr("]}", current))
        return "not valid JSON: a comma before a closing bracket";
    if (!strchr("[{,:", previous) && !strchr("]},:", current))
        return "not valid JSON: is a comma, a colon or a bracket missing before this?";
    return NULL;
}

/* cJSON tells only that it stopped at a fault, or one character after it. */
static bool explain_fault(Reader *reader, const char *stop)
{
    char previous = ':';
    for (long depth = 0; (reader->next = skip_blanks(reader->next, reader->end)) < reader->end;) {
        const char *token = reader->next;
        if (token > stop)
            return fail_at(reader, stop, "not valid JSON: a bracket, a comma or a colon is out of place");
        if (strchr("[]{},:", *token))
            reader->next++;
        else if (!(*token == '"' ? check_string(reader) : check_word(reader)))
            return false;
        const char *fault = pair_fault(previous, *token);
        if (fault)
            return fail_at(reader, token, fault);
        depth += (*token == '[' || *token == '{') - (*token == ']' || *token == '}');
        if (depth > CJSON_NESTING_LIMIT)
            return fail_at(reader, token, "nested more than " G_STRINGIFY(CJSON_NESTING_LIMIT) " deep");
        previous = *token;
    }
    return fail_at(reader, stop,
                   skip_blanks(reader->start, reader->end) == reader->end
                       ? "empty, where JSON was expected"
                       : "not valid JSON: the text ends too early, or in the wrong bracket");
}

static cJSON *parse(Reader reader)
{
    const char *start = reader.start, *stop = start;
    if (!g_utf8_validate_len(start, reader.end - start, &stop)) {
        fail_at(&reader, stop, "not text in UTF-8");
        return NULL;
    }
    g_autoptr(cJSON) root = cJSON_ParseWithLengthOpts(start, reader.end - start, &stop, false);
    if (!root) {
        explain_fault(&reader, stop);
        return NULL;
    }
    stop = skip_blanks(stop, reader.end);
    if (stop < reader.end) {
        fail_at(&reader, stop, "text after the end of the JSON value");
        return NULL;
    }
    return check_item(&reader, root) ? g_steal_pointer(&root) : NULL;
}

cJSON *swt_json_parse(const char *text, size_t length, const char *name, GError **error)
{
    const char *start = length >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? text + 3 : text;
    return parse((Reader){name, 0, start, start, text + length, error});
}

cJSON *swt_json_parse_part(const char *text, const char *name, size_t first_line, GError **error)
{
    return parse((Reader){name, first_line, text, text, text + strlen(text), error});
}

cJSON *swt_json_read_file(const char *path, size_t limit, GError **error)
{
    size_t length = 0;
    g_autofree char *text = swt_file_read_all(path, limit, &length, error);
    return text ? swt_json_parse(text, length, path, error) : NULL;
}

static bool is_whole(const cJSON *item)
{
    return cJSON_IsNumber(item) && item->valuedouble == floor(item->valuedouble);
}

bool swt_json_is_integer(const cJSON *item)
{
    return is_whole(item) && !(item->valuestring && strpbrk(item->valuestring, ".eE"));
}

long double swt_json_exact(const cJSON *item)
{
    return swt_json_is_integer(item) && item->valuestring ? strtold(item->valuestring, NULL)
                                                          : item->valuedouble;
}

static bool is_whole_within(const cJSON *item, long double least, long double most)
{
    return is_whole(item) && (swt_json_is_integer(item) || fabs(item->valuedouble) < EXACT_LIMIT) &&
           swt_json_exact(item) >= least && swt_json_exact(item) <= most;
}

bool swt_json_integer(const cJSON *item, int64_t *value)
{
    if (!is_whole_within(item, INT64_MIN, INT64_MAX))
        return false;
    *value = (int64_t)swt_json_exact(item);
    return true;
}

bool swt_json_unsigned(const cJSON *item, uint64_t *value)
{
    if (!is_whole_within(item, 0, UINT64_MAX))
        return false;
    *value = (uint64_t)swt_json_exact(item);
    return true;
}

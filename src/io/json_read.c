/* cJSON builds the tree; a second pass walks tree and text together to check what cJSON lets through. A whole
 * number whose double does not tell how it was written (1.0, or 2^53 and above) keeps its text in
 * `valuestring`.
 */
#include "io/file.h"
#include "io/json.h"

#include <math.h>

#define EXACT_LIMIT 0x1p53
enum { FEW_KEYS = 16 };

typedef struct {
    const char *name;
    const char *start, *next, *end;
    GError **error;
} Reader;

static bool fail_at(const Reader *reader, const char *place, const char *cause)
{
    size_t line = 1, column = 1;
    for (const char *c = reader->start; c < place; c++) {
        line += *c == '\n';
        column = *c == '\n' ? 1 : column + ((*c & 0xc0) != 0x80);
    }
    return swt_fail(reader->error, SWT_ERROR_INPUT, "%s: line %zu, column %zu: %s", reader->name, line,
                    column, cause);
}

/* cJSON makes a NUL, which cuts the string short, of \u0000 and of any \u that is not hexadecimal. */
static bool names_character(const char *digits)
{
    for (int i = 0; i < 4; i++)
        if (!g_ascii_isxdigit(digits[i]))
            return false;
    return memcmp(digits, "0000", 4) != 0;
}

static bool check_string(Reader *reader)
{
    const char *c = memchr(reader->next, '"', reader->end - reader->next);
    for (c++; *c != '"'; c++) {
        if ((unsigned char)*c < ' ')
            return fail_at(reader, c, "a line break or control character in a string must be escaped");
        if (*c != '\\')
            continue;
        if (*++c == 'u' && !names_character(c + 1))
            return fail_at(reader, c - 1, "\\u needs four hexadecimal digits, other than 0000");
    }
    reader->next = c + 1;
    return true;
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
        return fail_at(reader, first, "not a valid JSON number");
    if (take(reader, 'e', 'E')) {
        take(reader, '+', '-');
        take_digits(reader);
    }
    double value = item->valuedouble;
    if (!isfinite(value))
        return fail_at(reader, first, "the number is too large");
    if (value == floor(value) && (reader->next != integer_end || fabs(value) >= EXACT_LIMIT)) {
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
    if (keys ? g_hash_table_add(keys, member->string)
             : cJSON_GetObjectItemCaseSensitive(object, member->string) == member)
        return true;
    g_autofree char *cause = g_strdup_printf("the key '%s' is given twice", member->string);
    return fail_at(reader, memchr(before, '"', reader->end - before), cause);
}

static bool check_item(Reader *reader, cJSON *item)
{
    if (cJSON_IsString(item))
        return check_string(reader);
    if (cJSON_IsNumber(item))
        return check_number(reader, item);
    bool is_object = cJSON_IsObject(item);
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

/* cJSON stops on a fault, or one character after it. */
static bool stopped_at(const Reader *reader, const char *place, const char *text)
{
    const char *from = place - (place > reader->start);
    return memmem(from, MIN((size_t)(reader->end - from), strlen(text) + 1), text, strlen(text)) != NULL;
}

static bool is_too_deep(const Reader *reader, const char *place)
{
    long depth = 0;
    for (const char *c = reader->start; c < place; c++)
        depth += (*c == '[' || *c == '{') - (*c == ']' || *c == '}');
    return depth >= CJSON_NESTING_LIMIT;
}

static const char *syntax_cause(const Reader *reader, const char *place)
{
    static const char *const CAUSES[][2] = {
        {"//", "JSON has no comments"},
        {"/*", "JSON has no comments"},
        {"#", "JSON has no comments"},
        {"'", "JSON's strings need double quotes"},
        {"NaN", "JSON has no NaN"},
        {"Infinity", "JSON has no Infinity"},
        {"True", "JSON spells it 'true'"},
        {"False", "JSON spells it 'false'"},
        {"```", "not valid JSON: a Markdown fence"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CAUSES); i++)
        if (stopped_at(reader, place, CAUSES[i][0]))
            return CAUSES[i][1];
    if (skip_blanks(reader->start, reader->end) == reader->end)
        return "empty, where JSON was expected";
    if (is_too_deep(reader, place))
        return "nested more than " G_STRINGIFY(CJSON_NESTING_LIMIT) " deep";
    const char *before = place;
    while (before > reader->start && (g_ascii_isspace(before[-1]) || strchr("]}", before[-1])))
        before--;
    if (before > reader->start && before[-1] == ',' && (strchr("]}", *place) || strchr("]}", place[-1])))
        return "not valid JSON: a comma before a closing bracket";
    if (skip_blanks(place + 1, reader->end) == reader->end)
        return "not valid JSON: the text ends too early";
    return *place == '"' || *place == '{' ? "not valid JSON: is a comma or a bracket missing before this?"
                                          : "not valid JSON";
}

cJSON *swt_json_parse(const char *text, size_t length, const char *name, GError **error)
{
    const char *start = length >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? text + 3 : text;
    Reader reader = {name, start, start, text + length, error};
    const char *stop = start;
    if (!g_utf8_validate_len(start, reader.end - start, &stop)) {
        fail_at(&reader, stop, "not text in UTF-8");
        return NULL;
    }
    g_autoptr(cJSON) root = cJSON_ParseWithLengthOpts(start, reader.end - start, &stop, false);
    if (!root) {
        fail_at(&reader, stop, syntax_cause(&reader, stop));
        return NULL;
    }
    stop = skip_blanks(stop, reader.end);
    if (stop < reader.end) {
        fail_at(&reader, stop, "text after the end of the JSON value");
        return NULL;
    }
    return check_item(&reader, root) ? g_steal_pointer(&root) : NULL;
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

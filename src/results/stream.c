#include "results/stream.h"
#include "base/file.h"

#include <math.h>

enum { CHUNK_BYTES = 1 << 17, MAX_VALUE_MB = 16, MAX_DEPTH = 100 };
#define BLANKS " \t\r\n"
#define MARKS BLANKS ",:[]{}\""

struct SwtStream {
    char *path;
    SwtFile *file;
    GString *buffer;
    const char *next;
    size_t line; /* of `next` */
    bool is_drained, is_first, in_member, ends_early;
    GString *text; /* of the last value */
    size_t text_line;
    cJSON *value;
    GError *failure;
};

bool swt_item_equals(const cJSON *item, const char *text)
{
    return cJSON_IsString(item) && g_str_equal(item->valuestring, text);
}

const cJSON *swt_item_member(const cJSON *object, const char *name)
{
    return cJSON_GetObjectItemCaseSensitive(object, name);
}

double swt_item_number(const cJSON *item)
{
    if (!cJSON_IsString(item))
        return cJSON_IsRaw(item) ? item->valuedouble : NAN;
    char *end = NULL;
    double number = g_ascii_strtod(item->valuestring, &end);
    return end > item->valuestring && !*end ? number : NAN;
}

char *swt_item_text(const cJSON *item)
{
    if (!item || cJSON_IsNull(item))
        return NULL;
    GString *text = g_string_new(NULL);
    swt_json_append_plain(text, item);
    return g_string_free(text, text->len == 0);
}

static size_t count_lines(const char *start, size_t length)
{
    size_t count = 0;
    for (const char *at = start; (at = memchr(at, '\n', start + length - at)); at++)
        count++;
    return count;
}

static void move_to(SwtStream *stream, const char *place)
{
    stream->line += count_lines(stream->next, place - stream->next);
    stream->next = place;
}

bool swt_stream_fail(SwtStream *stream, const cJSON *item, const char *format, ...)
{
    if (stream->failure)
        return false;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return swt_fail(&stream->failure, SWT_ERROR_INPUT, "%s: line %zu: %s", stream->path,
                    item ? stream->text_line + count_lines(stream->text->str, item->valueint) : stream->line,
                    cause);
}

/* Drops the text before `next` and reads on. False when there is no more. */
static bool refill(SwtStream *stream)
{
    if (stream->is_drained || stream->failure)
        return false;
    GString *buffer = stream->buffer;
    size_t kept = g_string_erase(buffer, 0, stream->next - buffer->str)->len;
    stream->next = buffer->str;
    if (kept >= MAX_VALUE_MB << 20)
        return swt_stream_fail(stream, NULL, "one entry takes more than %d MB", MAX_VALUE_MB);
    size_t wanted = MIN(MAX(CHUNK_BYTES, kept), (MAX_VALUE_MB << 20) - kept);
    gssize count = swt_file_read(stream->file, g_string_set_size(buffer, kept + wanted)->str + kept, wanted,
                                 &stream->failure);
    stream->next = g_string_truncate(buffer, kept + MAX(count, 0))->str;
    stream->is_drained = count < (gssize)wanted;
    return count >= 0;
}

SwtStream *swt_stream_open(const char *path, GError **error)
{
    SwtFile *file = swt_file_open(path, error);
    if (!file)
        return NULL;
    SwtStream *stream = g_new(SwtStream, 1);
    *stream = (SwtStream){.path = g_strdup(path),
                          .file = file,
                          .buffer = g_string_new(NULL),
                          .line = 1,
                          .text = g_string_new(NULL)};
    stream->next = stream->buffer->str;
    refill(stream);
    if (strlen(stream->next) < stream->buffer->len) {
        move_to(stream, strchr(stream->next, '\0'));
        swt_stream_fail(stream, NULL, "holds NUL bytes; save it as text in UTF-8");
    }
    stream->next += g_str_has_prefix(stream->next, "\xef\xbb\xbf") ? 3 : 0;
    return stream;
}

bool swt_stream_close(SwtStream *stream, GError **error)
{
    bool is_sound = !stream->failure;
    if (!is_sound)
        g_propagate_error(error, stream->failure);
    swt_file_close(stream->file);
    g_string_free(stream->buffer, true);
    g_string_free(stream->text, true);
    cJSON_Delete(stream->value);
    g_free(stream->path);
    g_free(stream);
    return is_sound;
}

static bool at_buffer_end(const SwtStream *stream)
{
    return stream->next == stream->buffer->str + stream->buffer->len;
}

static bool fail_syntax(SwtStream *stream, const char *cause)
{
    if (stream->failure)
        return false;
    stream->ends_early = at_buffer_end(stream);
    return swt_stream_fail(stream, NULL, "not valid JSON: %s",
                           stream->ends_early ? "the file ends too early" : cause);
}

/* The end of a text, a word or a single mark. A text that is left open ends with its line. */
static const char *token_end(const char *at)
{
    if (*at != '"')
        return at + (strchr(MARKS, *at) ? 1 : strcspn(at, MARKS));
    for (at++; *at && *at != '"' && *at != '\n'; at++)
        at += *at == '\\' && at[1];
    return at + (*at == '"');
}

static bool is_not_finite(const char *word)
{
    return *word == 'N' ? g_str_has_prefix(word, "NaN")
                        : word[*word == '-'] == 'I' && g_str_has_prefix(word + (*word == '-'), "Infinity");
}

/* Copies the value at `next` to `text`, as far as its brackets reach, and returns its end: NULL if that is
 * past the buffer's. Sets where its last token starts in `text`. */
static const char *cut_value(SwtStream *stream, size_t *last_token)
{
    GString *text = g_string_truncate(stream->text, 0);
    const char *at = stream->next, *copied = at;
    long depth = 0;
    while (*at) {
        const char *token = at;
        at = token_end(token);
        if (!g_ascii_isspace(*token))
            *last_token = text->len + (token - copied);
        if (is_not_finite(token) && *at) {
            g_string_append_printf(text, "%.*s\"%.*s\"", (int)(token - copied), copied, (int)(at - token),
                                   token);
            copied = at;
        }
        depth += (*token == '[' || *token == '{') - (*token == ']' || *token == '}');
        if (depth > MAX_DEPTH)
            fail_syntax(stream, "nested more than 100 deep");
        if (depth <= 0 || depth > MAX_DEPTH || (*token == '"' && *at == '\n' && at[-1] != '"'))
            break;
    }
    g_string_append_len(text, copied, at - copied);
    bool is_closed = depth == 0 && text->len && strchr("]}", text->str[text->len - 1]) && *text->str != '"';
    return is_closed || at < stream->buffer->str + stream->buffer->len ? at : NULL;
}

/* Whether nothing is wrong with the text before its last token. */
static bool is_only_cut_short(const GString *text, size_t last_token)
{
    const char *stop = text->str;
    cJSON_Delete(cJSON_ParseWithLengthOpts(text->str, text->len + 1, &stop, false));
    return stop >= text->str + last_token;
}

static const cJSON *read_value(SwtStream *stream)
{
    const char *end = NULL;
    size_t last_token = 0;
    while (!(end = cut_value(stream, &last_token)) && refill(stream))
        ;
    if (!end && is_only_cut_short(stream->text, last_token)) {
        move_to(stream, stream->buffer->str + stream->buffer->len);
        fail_syntax(stream, "the file ends too early");
    }
    if (stream->failure)
        return NULL;
    cJSON_Delete(stream->value);
    stream->text_line = stream->line;
    stream->value = swt_json_parse_part(stream->text->str, stream->path, stream->line, &stream->failure);
    if (end)
        move_to(stream, end);
    return stream->value;
}

char swt_stream_peek(SwtStream *stream)
{
    do
        move_to(stream, stream->next + strspn(stream->next, BLANKS));
    while (at_buffer_end(stream) && refill(stream));
    return stream->failure ? '\0' : *stream->next;
}

bool swt_stream_enter(SwtStream *stream, char bracket)
{
    if (!swt_stream_peek(stream))
        return fail_syntax(stream, "a NUL character");
    if (*stream->next != bracket)
        return swt_stream_fail(stream, NULL, "expected a JSON %s", bracket == '{' ? "object" : "array");
    stream->next++;
    stream->is_first = true;
    stream->in_member = false;
    return true;
}

static bool read_name(SwtStream *stream, GString *name)
{
    if (*stream->next != '"')
        return fail_syntax(stream, "expected a name in double quotes");
    if (!read_value(stream))
        return false;
    g_string_assign(name, stream->value->valuestring);
    if (swt_stream_peek(stream) != ':')
        return fail_syntax(stream, "expected ':'");
    stream->next++;
    return true;
}

bool swt_stream_next(SwtStream *stream, GString *name)
{
    bool is_first = stream->is_first;
    stream->is_first = false;
    char found = swt_stream_peek(stream);
    if (found == (name ? '}' : ']')) {
        stream->next++;
        return false;
    }
    if (!is_first && found != ',')
        return fail_syntax(stream, "expected ',' or a closing bracket");
    stream->next += !is_first;
    if (!swt_stream_peek(stream))
        return fail_syntax(stream, "a NUL character");
    stream->in_member = true;
    return !name || read_name(stream, name);
}

const cJSON *swt_stream_value(SwtStream *stream)
{
    if (!swt_stream_peek(stream))
        fail_syntax(stream, "a NUL character");
    if (stream->failure || !read_value(stream))
        return NULL;
    stream->in_member = false;
    return stream->value;
}

void swt_stream_expect_end(SwtStream *stream)
{
    swt_stream_peek(stream);
    if (!at_buffer_end(stream))
        fail_syntax(stream, "text after the end");
}

bool swt_stream_forgive_ending(SwtStream *stream)
{
    if (!stream->ends_early)
        return false;
    g_clear_error(&stream->failure);
    return stream->in_member;
}

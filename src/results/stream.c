#include "results/stream.h"
#include "base/file.h"

#include <math.h>

enum { CHUNK_BYTES = 1 << 17, MAX_VALUE_MB = 16, MAX_DEPTH = 100 };

struct SwtStream {
    char *path;
    SwtFile *file;
    GString *buffer;
    const char *next;
    size_t line; /* of the buffer's start */
    bool is_drained, is_first, in_member, ends_early;
    SwtNode *nodes;
    size_t node_count, node_capacity;
    const char *cause; /* why a scan stopped at `next` */
    GError *failure;
};

bool swt_node_is_object(const SwtNode *node)
{
    return node && node->value.text[0] == '{';
}

bool swt_node_is_array(const SwtNode *node)
{
    return node && node->value.text[0] == '[';
}

bool swt_node_is_text(const SwtNode *node)
{
    return node && node->value.text[0] == '"';
}

bool swt_node_is_finite(const SwtNode *node)
{
    return node && g_ascii_isdigit(node->value.text[node->value.length - 1]);
}

static bool quotes(SwtSlice slice, const char *text, size_t length)
{
    return slice.length == length + 2 && memcmp(slice.text + 1, text, length) == 0;
}

bool swt_node_equals(const SwtNode *node, const char *text)
{
    return swt_node_is_text(node) && quotes(node->value, text, strlen(text));
}

const SwtNode *swt_node_member(const SwtNode *object, const char *name)
{
    if (!swt_node_is_object(object))
        return NULL;
    size_t length = strlen(name);
    SWT_NODE_FOR_EACH(member, object)
        if (quotes(member->name, name, length))
            return member;
    return NULL;
}

double swt_node_number(const SwtNode *node)
{
    if (!node)
        return NAN;
    bool is_text = swt_node_is_text(node);
    const char *start = node->value.text + is_text;
    char *end = NULL;
    double number = g_ascii_strtod(start, &end);
    return end > start && end == node->value.text + node->value.length - is_text ? number : NAN;
}

char *swt_node_text(const SwtNode *node)
{
    if (!node || node->value.text[0] == 'n')
        return NULL;
    GString *text = g_string_new(NULL);
    swt_slice_append_plain(text, node->value);
    return g_string_free(text, text->len == 0);
}

static size_t line_at(const SwtStream *stream, const char *place)
{
    size_t line = stream->line;
    for (const char *at = stream->buffer->str; (at = memchr(at, '\n', place - at)); at++)
        line++;
    return line;
}

bool swt_stream_fail(SwtStream *stream, const SwtNode *node, const char *format, ...)
{
    if (stream->failure)
        return false;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return swt_fail(&stream->failure, SWT_ERROR_INPUT, "%s: line %zu: %s", stream->path,
                    line_at(stream, node ? node->value.text : stream->next), cause);
}

/* Drops the text before `next` and reads on. False when there is no more. */
static bool refill(SwtStream *stream)
{
    if (stream->is_drained || stream->failure)
        return false;
    GString *buffer = stream->buffer;
    stream->line = line_at(stream, stream->next);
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
    *stream = (SwtStream){.path = g_strdup(path), .file = file, .buffer = g_string_new(NULL), .line = 1};
    stream->next = stream->buffer->str;
    refill(stream);
    if (strlen(stream->next) < stream->buffer->len)
        swt_stream_fail(stream, &(SwtNode){.value.text = strchr(stream->next, '\0')},
                        "holds NUL bytes; save it as text in UTF-8");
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
    g_free(stream->nodes);
    g_free(stream->path);
    g_free(stream);
    return is_sound;
}

/* The scanners return the place after what they read, or NULL with `next` and `cause` set. The NUL that ends
 * the buffer stops them all. */
static const char *stop(SwtStream *stream, const char *place, const char *cause)
{
    stream->next = place;
    stream->cause = cause;
    return NULL;
}

static const char *skip_space(const char *at)
{
    while (*at == ' ' || *at == '\n' || *at == '\r' || *at == '\t')
        at++;
    return at;
}

static const char *scan_text(SwtStream *stream, const char *at)
{
    for (at++; *at != '"'; at++) {
        unsigned char byte = *at;
        if (byte < ' ')
            return stop(stream, at, "a text is not closed on its line");
        if (byte >= 0x80 && (gint32)g_utf8_get_char_validated(at, -1) < 0)
            return stop(stream, at + strnlen(at, 3), "not text in UTF-8");
        if (byte >= 0x80)
            at = g_utf8_next_char(at) - 1;
        if (byte != '\\')
            continue;
        size_t digits = *++at == 'u' ? strspn(at + 1, "0123456789abcdefABCDEF") : 0;
        if (*at == 'u' ? digits < 4 || g_str_has_prefix(at, "u0000") : !*at || !strchr("\"\\/bfnrt", *at))
            return stop(stream, *at == 'u' ? at + 1 + MIN(digits, 4) : at, "not a valid escape");
    }
    return at + 1;
}

static const char *scan_digits(SwtStream *stream, const char *at)
{
    const char *start = at;
    while (*at >= '0' && *at <= '9')
        at++;
    return at > start ? at : stop(stream, at, "not a valid number");
}

static const char *scan_number(SwtStream *stream, const char *at)
{
    at += *at == '-';
    at = *at == '0' ? at + 1 : scan_digits(stream, at);
    if (at && *at == '.')
        at = scan_digits(stream, at + 1);
    if (at && (*at == 'e' || *at == 'E'))
        at = scan_digits(stream, at + 1 + (at[1] == '+' || at[1] == '-'));
    return at && !*at ? stop(stream, at, "not a valid number") : at;
}

static const char *scan_word(SwtStream *stream, const char *at)
{
    static const char *const words[] = {"true", "false", "null", "NaN", "Infinity", "-Infinity"};
    size_t left = strnlen(at, sizeof "-Infinity");
    for (size_t index = 0; index < G_N_ELEMENTS(words); index++) {
        size_t length = strlen(words[index]);
        if (strncmp(at, words[index], MIN(left, length)) == 0)
            return left >= length ? at + length : stop(stream, at + left, "expected a value");
    }
    return stop(stream, at, "expected a value");
}

/* Reads "NAME": and the space around it. */
static const char *scan_name(SwtStream *stream, const char *at, SwtSlice *name)
{
    const char *end =
        *at == '"' ? scan_text(stream, at) : stop(stream, at, "expected a name in double quotes");
    if (!end)
        return NULL;
    *name = (SwtSlice){at, end - at};
    end = skip_space(end);
    return *end == ':' ? skip_space(end + 1) : stop(stream, end, "expected ':'");
}

static const char *scan_value(SwtStream *stream, const char *at, SwtSlice name, int depth);

static const char *scan_children(SwtStream *stream, const char *at, int depth)
{
    if (depth == MAX_DEPTH)
        return stop(stream, at, "nested more than 100 deep");
    char closing = *at == '{' ? '}' : ']';
    at = skip_space(at + 1);
    for (bool is_done = *at == closing; !is_done;) {
        SwtSlice name = {0};
        if ((closing == '}' && !(at = scan_name(stream, at, &name))) ||
            !(at = scan_value(stream, at, name, depth + 1)))
            return NULL;
        at = skip_space(at);
        is_done = *at == closing;
        if (!is_done && *at != ',')
            return stop(stream, at, "expected ',' or a closing bracket");
        at = is_done ? at : skip_space(at + 1);
    }
    return at + 1;
}

static const char *scan_value(SwtStream *stream, const char *at, SwtSlice name, int depth)
{
    size_t index = stream->node_count++;
    if (index == stream->node_capacity)
        stream->nodes = g_renew(SwtNode, stream->nodes, stream->node_capacity = 2 * index + 64);
    const char *end = *at == '{' || *at == '[' ? scan_children(stream, at, depth)
                      : *at == '"'             ? scan_text(stream, at)
                      : g_ascii_isdigit(*at) || (*at == '-' && at[1] != 'I') ? scan_number(stream, at)
                                                                             : scan_word(stream, at);
    if (end)
        stream->nodes[index] = (SwtNode){name, {at, end - at}, stream->node_count - index};
    return end;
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

/* After a scan from `start` stopped: whether more text has come, for another try. */
static bool can_retry(SwtStream *stream, const char *start)
{
    if (!at_buffer_end(stream) || stream->is_drained)
        return fail_syntax(stream, stream->cause);
    stream->next = start;
    return refill(stream);
}

char swt_stream_peek(SwtStream *stream)
{
    do
        stream->next = skip_space(stream->next);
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
    SwtSlice slice = {0};
    const char *start, *end;
    while (!(end = scan_name(stream, start = stream->next, &slice)))
        if (!can_retry(stream, start))
            return false;
    swt_slice_append_plain(g_string_truncate(name, 0), slice);
    stream->next = end;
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

const SwtNode *swt_stream_value(SwtStream *stream)
{
    swt_stream_peek(stream);
    while (!stream->failure) {
        stream->node_count = 0;
        const char *start = stream->next, *end = scan_value(stream, start, (SwtSlice){0}, 0);
        if (end) {
            stream->next = end;
            stream->in_member = false;
            return stream->nodes;
        }
        can_retry(stream, start);
    }
    return NULL;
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

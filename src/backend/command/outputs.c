#include "backend/command/outputs.h"

#include <math.h>
#include <stdatomic.h>

#define SEPARATORS " \t\r\n,;:=()[]{}\"'"

/* One stream in each plain run, and then in the candidate. */
typedef struct {
    const char *name;
    const char **data;
    size_t *sizes, count;
    double tolerance;
    bool has_result;
} Stream;

SwtOutputs *swt_outputs_new(int status)
{
    SwtOutputs outputs = {
        status, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref), 0};
    return g_memdup2(&outputs, sizeof outputs);
}

void swt_outputs_free(SwtOutputs *outputs)
{
    g_hash_table_unref(outputs->streams);
    g_free(outputs);
}

bool swt_outputs_read(SwtOutputs *outputs, const char *name, const char *path, GError **error)
{
    g_autoptr(GError) cause = NULL;
    char *data = NULL;
    gsize size = 0;
    if (!g_file_get_contents(path, &data, &size, &cause))
        return swt_fail(error, SWT_ERROR_MACHINE, "%s", cause->message);
    g_hash_table_insert(outputs->streams, g_strdup(name), g_bytes_new_take(data, size + 1));
    return true;
}

static gboolean hide_match(const GMatchInfo *match, GString *text, gpointer word)
{
    int start = 0, end = 0, inner_start = -1, inner_end = -1;
    g_match_info_fetch_pos(match, 0, &start, &end);
    if (!g_match_info_fetch_pos(match, 1, &inner_start, &inner_end) || inner_start < start ||
        inner_end > end) {
        inner_start = start;
        inner_end = end;
    }
    const char *whole = g_match_info_get_string(match);
    g_string_append_len(text, whole + start, inner_start - start);
    g_string_append(text, end > start ? word : "");
    g_string_append_len(text, whole + inner_end, end - inner_end);
    return false;
}

void swt_outputs_hide(SwtOutputs *outputs, const GRegex *pattern)
{
    static atomic_uint serial;
    g_autofree char *word = g_strdup_printf(" <%u> ", serial++);
    GHashTableIter streams;
    g_hash_table_iter_init(&streams, outputs->streams);
    for (gpointer bytes = NULL; g_hash_table_iter_next(&streams, NULL, &bytes);) {
        const char *text = g_bytes_get_data(bytes, NULL);
        char *hidden = strlen(text) + 1 == g_bytes_get_size(bytes)
                           ? g_regex_replace_eval(pattern, text, -1, 0, 0, hide_match, word, NULL)
                           : NULL;
        if (hidden)
            g_hash_table_iter_replace(&streams, g_bytes_new_take(hidden, strlen(hidden) + 1));
    }
}

static char *compare_bytes(Stream *stream)
{
    size_t size = stream->sizes[0];
    for (size_t run = 1; run <= stream->count; run++)
        if (stream->sizes[run] != size)
            return run < stream->count
                       ? NULL
                       : g_strdup_printf("%s has %zu bytes, not %zu", stream->name, stream->sizes[run], size);
    for (size_t place = 0; place < size; place++) {
        size_t run = 1;
        while (run <= stream->count && stream->data[run][place] == stream->data[0][place])
            run++;
        if (run == stream->count)
            return g_strdup_printf("%s differs at byte %zu", stream->name, place);
        stream->has_result |= run > stream->count;
    }
    return NULL;
}

static char *compare_lines(Stream *stream)
{
    g_autoptr(GHashTable) runs_with = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t run = 0; run <= stream->count; run++) {
        for (const char *next = stream->data[run]; *next; next += *next == '\n') {
            g_autofree char *line = g_strndup(next, strcspn(next, "\n"));
            next += strlen(line);
            if (*line && GPOINTER_TO_SIZE(g_hash_table_lookup(runs_with, line)) == run)
                g_hash_table_insert(runs_with, g_steal_pointer(&line), GSIZE_TO_POINTER(run + 1));
        }
    }
    GHashTableIter lines;
    g_hash_table_iter_init(&lines, runs_with);
    for (gpointer line = NULL, runs = NULL; g_hash_table_iter_next(&lines, &line, &runs);) {
        if (GPOINTER_TO_SIZE(runs) == stream->count)
            return g_strdup_printf("%s lacks the line '%.80s'", stream->name, (char *)line);
        stream->has_result |= GPOINTER_TO_SIZE(runs) > stream->count;
    }
    return NULL;
}

static size_t count_words(const char *text)
{
    size_t count = 0;
    for (; *(text += strspn(text, SEPARATORS)); text += strcspn(text, SEPARATORS))
        count++;
    return count;
}

static bool is_same_word(const char *word, size_t length, const char *other)
{
    return strcspn(other, SEPARATORS) == length && memcmp(word, other, length) == 0;
}

static bool is_near(const char *word, size_t length, const char *other, double tolerance)
{
    char *end = NULL, *other_end = NULL;
    double expected = g_ascii_strtod(word, &end), found = g_ascii_strtod(other, &other_end);
    return end == word + length && strspn(word, "+-0123456789") < length && other_end > other &&
           other_end == other + strcspn(other, SEPARATORS) && isfinite(expected) &&
           fabs(found - expected) <= tolerance * fabs(expected);
}

static char *compare_words(Stream *stream)
{
    const char **next = stream->data, **found = next + stream->count;
    bool has_words = false, has_varied = false; /* so far, and in this line */
    for (size_t line = 1;;) {
        size_t gap = strspn(*next, SEPARATORS), first_line = line;
        for (size_t place = 0; place < gap; place++)
            line += (*next)[place] == '\n';
        for (size_t run = 0; run <= stream->count; run++)
            next[run] += strspn(next[run], SEPARATORS);
        if (line > first_line || !**next) {
            stream->has_result |= has_words && !has_varied;
            has_varied = false;
        }
        size_t length = strcspn(*next, SEPARATORS), agreeing = 1;
        while (agreeing < stream->count && is_same_word(*next, length, next[agreeing]))
            agreeing++;
        if (agreeing == stream->count && !is_same_word(*next, length, *found) &&
            !is_near(*next, length, *found, stream->tolerance))
            return g_strdup_printf("%s has '%.*s' for '%.*s' in line %zu", stream->name,
                                   (int)MIN(strcspn(*found, SEPARATORS), 40), *found, (int)MIN(length, 40),
                                   *next, line);
        if (length == 0)
            return NULL;
        has_words = true;
        has_varied |= agreeing < stream->count;
        stream->has_result |= agreeing == stream->count && strcspn(*next, "0123456789" SEPARATORS) < length;
        for (size_t run = 0; run <= stream->count; run++)
            next[run] += strcspn(next[run], SEPARATORS);
    }
}

static char *compare_contents(Stream *stream)
{
    bool is_text = true, is_steady = true;
    for (size_t run = 0; run < stream->count; run++) {
        is_text &= strlen(stream->data[run]) == stream->sizes[run];
        is_steady &= stream->sizes[run] == stream->sizes[0] &&
                     memcmp(stream->data[run], stream->data[0], stream->sizes[0]) == 0;
    }
    if (!is_text)
        return compare_bytes(stream);
    size_t words = is_steady ? 0 : count_words(stream->data[0]);
    for (size_t run = 1; run < stream->count && !is_steady; run++)
        if (count_words(stream->data[run]) != words)
            return compare_lines(stream);
    char *difference = is_steady && isnan(stream->tolerance) ? compare_bytes(stream) : NULL;
    if (is_steady && isnan(stream->tolerance) && !difference)
        return NULL;
    char *in_words = compare_words(stream);
    if (in_words)
        g_clear_pointer(&difference, g_free);
    return in_words ?: difference;
}

/* A file that not all plain runs write is left out. */
static char *compare_stream(const GPtrArray *plain, const SwtOutputs *outputs, const char *name,
                            double tolerance, bool *has_result)
{
    g_autofree const char **data = g_new(const char *, plain->len + 1);
    g_autofree size_t *sizes = g_new(size_t, plain->len + 1);
    Stream stream = {name + (*name == '/'), data, sizes, plain->len, tolerance, false};
    for (guint run = 0; run <= plain->len; run++) {
        const SwtOutputs *each = run < plain->len ? plain->pdata[run] : outputs;
        GBytes *bytes = g_hash_table_lookup(each->streams, name);
        if (!bytes)
            return run < plain->len ? NULL : g_strdup_printf("%s was not written", name);
        data[run] = g_bytes_get_data(bytes, NULL);
        sizes[run] = g_bytes_get_size(bytes) - 1;
    }
    char *difference = compare_contents(&stream);
    /* The complaint of a program that fails is no result. */
    *has_result |= stream.has_result && !(outputs->status && g_str_equal(name, SWT_STANDARD_ERROR));
    return difference;
}

static char *compare(const GPtrArray *plain, const SwtOutputs *outputs, double tolerance, bool *has_result)
{
    const SwtOutputs *first = plain->pdata[0];
    if (outputs->status != first->status)
        return g_strdup_printf("the exit status is %d, not %d", outputs->status, first->status);
    g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(first->streams), (GCompareFunc)strcmp);
    for (const GList *name = names; name; name = name->next) {
        g_autofree char *difference = compare_stream(plain, outputs, name->data, tolerance, has_result);
        if (difference)
            return g_utf8_make_valid(difference, -1);
    }
    guint most = 0;
    for (guint run = 0; run < plain->len; run++)
        most = MAX(most, g_hash_table_size(((SwtOutputs *)plain->pdata[run])->streams));
    return g_hash_table_size(outputs->streams) > most ? g_strdup("it writes more files than the default")
                                                      : NULL;
}

char *swt_outputs_compare(const GPtrArray *plain, const SwtOutputs *outputs, double tolerance)
{
    char *difference = compare(plain, outputs, tolerance, &(bool){false});
    if (difference)
        swt_blank_controls(difference);
    return difference;
}

bool swt_outputs_have_result(const GPtrArray *plain)
{
    bool has_result = false;
    g_free(compare(plain, plain->pdata[0], NAN, &has_result));
    return has_result;
}

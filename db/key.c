#include "db/key.h"
#include "base/json.h"

#include <math.h>

static SwtSlice take_scalar(const char **cursor)
{
    const char *start = *cursor, *end = start;
    if (*end == '"')
        for (end++; *end && *end != '"';)
            end += end[0] == '\\' && end[1] ? 2 : 1;
    while (*end && *end != ':' && *end != ',' && *end != '}')
        end++;
    *cursor = end;
    return (SwtSlice){start, end - start};
}

bool swt_key_next(const char **cursor, SwtSlice *name, SwtSlice *value)
{
    if ((**cursor != '{' && **cursor != ',') || *++*cursor != '"')
        return false;
    *name = take_scalar(cursor);
    if (**cursor != ':')
        return false;
    ++*cursor;
    *value = take_scalar(cursor);
    return true;
}

void swt_slice_append_plain(GString *text, SwtSlice slice)
{
    if (slice.length < 2 || slice.text[0] != '"') {
        g_string_append_len(text, slice.text, slice.length);
    } else if (!memchr(slice.text, '\\', slice.length)) {
        g_string_append_len(text, slice.text + 1, slice.length - 2);
    } else {
        g_autoptr(cJSON) item = cJSON_ParseWithLength(slice.text, slice.length);
        g_string_append(text, cJSON_IsString(item) ? item->valuestring : "");
    }
}

char *swt_key_text(const char *key)
{
    GString *text = g_string_new(NULL);
    for (SwtSlice name, value; swt_key_next(&key, &name, &value);) {
        if (text->len)
            g_string_append_c(text, ',');
        swt_slice_append_plain(text, name);
        g_string_append_c(text, '=');
        swt_slice_append_plain(text, value);
    }
    return g_string_free(text, false);
}

static double number_of(const char *text)
{
    if (g_ascii_strcasecmp(text, "true") == 0 || g_ascii_strcasecmp(text, "false") == 0)
        return g_ascii_tolower(text[0]) == 't';
    char *end = NULL;
    double number = g_ascii_strtod(text, &end);
    return end == text || *end || fabs(number) >= 0x1p53 ? NAN : number;
}

static bool has_value(const char *key, const char *wanted_name, const char *wanted_value)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (SwtSlice name, value; swt_key_next(&key, &name, &value);) {
        swt_slice_append_plain(g_string_truncate(text, 0), name);
        if (!g_str_equal(text->str, wanted_name))
            continue;
        swt_slice_append_plain(g_string_truncate(text, 0), value);
        return g_str_equal(text->str, wanted_value) || number_of(text->str) == number_of(wanted_value);
    }
    return !*wanted_value;
}

bool swt_key_matches(const char *key, const char *settings)
{
    g_autofree char *copy = g_strdup(settings);
    for (char *rest = copy, *value; (value = strsep(&rest, ","));) {
        char *name = strsep(&value, "=");
        if (!value || !has_value(key, g_strstrip(name), g_strstrip(value)))
            return false;
    }
    return true;
}

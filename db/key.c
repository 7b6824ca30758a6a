#include "db/key.h"

#include <math.h>

cJSON *swt_key_parse(const char *key)
{
    return *key == '{' ? swt_json_parse_part(key, "key", 1, NULL) : NULL;
}

char *swt_key_text(const char *key)
{
    GString *text = g_string_new(NULL);
    g_autoptr(cJSON) config = swt_key_parse(key);
    SWT_JSON_FOR_EACH(member, config) {
        g_string_append_printf(text, "%s%s=", text->len ? "," : "", member->string);
        swt_json_append_plain(text, member);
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

static bool has_value(const cJSON *config, const char *name, const char *wanted)
{
    const cJSON *member = cJSON_GetObjectItemCaseSensitive(config, name);
    if (!member)
        return !*wanted;
    g_autoptr(GString) text = g_string_new(NULL);
    swt_json_append_plain(text, member);
    return g_str_equal(text->str, wanted) || number_of(text->str) == number_of(wanted);
}

bool swt_key_matches(const char *key, const char *settings)
{
    g_autoptr(cJSON) config = swt_key_parse(key);
    g_autofree char *copy = g_strdup(settings);
    for (char *rest = copy, *value; (value = strsep(&rest, ","));) {
        char *name = strsep(&value, "=");
        if (!value || !has_value(config, g_strstrip(name), g_strstrip(value)))
            return false;
    }
    return true;
}

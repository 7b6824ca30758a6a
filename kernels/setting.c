#include "kernels/setting.h"

#include <math.h>

guint64 swt_setting_integer(SwtHost *host, const char *name, guint64 minimum, guint64 maximum,
                            guint64 standard)
{
    const char *text = host->setting(host, name);
    guint64 value = standard;
    if (!text || g_ascii_string_to_unsigned(text, 10, minimum, maximum, &value, NULL))
        return value;
    host->fail(host, SWT_FAULT_INPUT,
               "%s takes a whole number from %" G_GUINT64_FORMAT " to %" G_GUINT64_FORMAT ", not '%s'", name,
               minimum, maximum, text);
    return standard;
}

double swt_setting_number(SwtHost *host, const char *name, double standard)
{
    const char *text = host->setting(host, name);
    if (!text)
        return standard;
    char *end = NULL;
    double value = g_ascii_strtod(text, &end);
    if (end > text && !*end && isfinite(value))
        return value;
    host->fail(host, SWT_FAULT_INPUT, "%s takes a number such as 0.5, not '%s'", name, text);
    return standard;
}

unsigned swt_setting_choice(SwtHost *host, const char *name, const char *words)
{
    const char *text = host->setting(host, name);
    if (!text)
        return 0;
    g_auto(GStrv) choices = g_strsplit(words, "|", -1);
    for (unsigned index = 0; choices[index]; index++)
        if (g_ascii_strcasecmp(text, choices[index]) == 0)
            return index;
    g_autofree char *list = g_strjoinv(" or ", choices);
    host->fail(host, SWT_FAULT_INPUT, "%s takes %s, not '%s'", name, list, text);
    return 0;
}

bool swt_setting_flag(SwtHost *host, const char *name, bool standard)
{
    return host->setting(host, name) ? swt_setting_choice(host, name, "no|yes|false|true|0|1") % 2 : standard;
}

bool swt_setting_is_double(SwtHost *host, bool standard)
{
    return host->setting(host, "precision")
               ? swt_setting_choice(host, "precision", "fp32|fp64|single|double") % 2
               : standard;
}

bool swt_parse_share(const char *text, double *share)
{
    char *end = NULL;
    *share = g_ascii_strtod(text, &end);
    bool is_percentage = g_str_equal(end + strspn(end, " "), "%");
    *share /= is_percentage ? 100 : 1;
    return end > text && (is_percentage || !*end) && *share >= 0 && *share <= 1;
}

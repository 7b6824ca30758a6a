#include "base/option.h"

#include <math.h>

bool swt_option_integer(const char *option, const char *text, guint64 minimum, guint64 maximum,
                        guint64 *result, GError **error)
{
    if (!text || g_ascii_string_to_unsigned(text, 10, minimum, maximum, result, NULL))
        return true;
    return swt_fail(error, SWT_ERROR_INPUT,
                    "%s takes a whole number from %" G_GUINT64_FORMAT " to %" G_GUINT64_FORMAT ", not '%s'",
                    option, minimum, maximum, text);
}

bool swt_option_positive(const char *option, const char *text, double *result, GError **error)
{
    if (!text)
        return true;
    char *end = NULL;
    double number = g_ascii_strtod(text, &end);
    if (*end || !isfinite(number) || number <= 0)
        return swt_fail(error, SWT_ERROR_INPUT, "%s takes a number above 0, not '%s'", option, text);
    *result = number;
    return true;
}

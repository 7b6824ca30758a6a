#include "backend/opencl/log.h"

#include <glib.h>

static gboolean relocate(const GMatchInfo *match, GString *result, gpointer data)
{
    char **lines = data;
    g_autofree char *digits = g_match_info_fetch(match, 1);
    guint64 wanted = g_ascii_strtoull(digits, NULL, 10), line = 1;
    g_autofree char *file = g_strdup("<kernel>");
    for (guint64 index = 0; index + 1 < wanted && lines[index]; index++, line++) {
        if (!g_str_has_prefix(lines[index], "#line "))
            continue;
        char *rest = NULL;
        line = g_ascii_strtoull(lines[index] + strlen("#line "), &rest, 10) - 1;
        const char *opening = strchr(rest, '"'), *closing = strrchr(rest, '"');
        if (opening && closing > opening) {
            g_free(file);
            file = g_strndup(opening + 1, closing - opening - 1);
        }
    }
    g_string_append_printf(result, "%s:%" G_GUINT64_FORMAT ":", file, line);
    return FALSE;
}

char *swt_log_relocate(const char *log, const char *source)
{
    g_autoptr(GRegex) place = g_regex_new("<kernel>:(\\d+):", G_REGEX_RAW, 0, NULL);
    g_auto(GStrv) lines = g_strsplit(source, "\n", -1);
    return g_regex_replace_eval(place, log, -1, 0, 0, relocate, lines, NULL);
}

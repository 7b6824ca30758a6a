#include "backend/log.h"

#include <glib.h>
#include <math.h>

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

static void read_figure(const char *report, const char *pattern, SwtFeatures *features, SwtFeatureId id)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autofree char *digits = g_regex_match(regex, report, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
    features->values[id] = fmax(features->values[id], digits ? g_ascii_strtod(digits, NULL) : NAN);
}

void swt_log_read_resources(const char *log, const char *kernel, SwtFeatures *features)
{
    g_auto(GStrv) reports = g_strsplit(log, "Compiling entry function '", -1);
    g_autofree char *start = g_strconcat(kernel ?: "", kernel ? "'" : "", NULL);
    for (char **report = reports + (*reports != NULL); *report; report++) {
        if (!g_str_has_prefix(*report, start))
            continue;
        read_figure(*report, "Used (\\d+) registers", features, SWT_FEATURE_registers);
        read_figure(*report, "(\\d+) bytes spill stores", features, SWT_FEATURE_spill_bytes);
        read_figure(*report, "(\\d+) bytes stack frame", features, SWT_FEATURE_private_memory_bytes);
        read_figure(*report, "(\\d+) bytes smem|$", features, SWT_FEATURE_local_memory_bytes);
    }
}

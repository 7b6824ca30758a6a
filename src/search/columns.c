#include "search/columns.h"

#include <glib.h>
#include <math.h>

#define WORD(choices) "(^|[^a-z])(" choices ")"

#define NOTE_NAME WORD("timestamp|date|datetime|notes?|comments?") "$|^unnamed: \\d+$"

/* Quantities that hardly anybody sets, and units. */
#define MEASURED_NAME                                                                                       \
    WORD("(run|build|compile|exec|wall|kernel|total)?time|duration|elapsed|latency|overhead|[kmgt]?flops?|" \
         "[kmgt]bps|speedup|bandwidth|throughput|occupancy|efficiency|temperature|energy|std|stdd?ev|"      \
         "seconds|joules|watts")                                                                            \
    "$|.[_ ](sec|ms|us|gbs)$|(time|power|energy|temp)[_ ](n?s|[wjc])$|/[sw]\\b|%|[[(].?[swjc][])]$|"        \
    "^(invalidity|status|valid|correct|correctness)$"

/* A setting may be named so too. */
#define LIKELY_NAME                                                                                       \
    WORD("time|times|power|energy|temp|flops?|gflops|score|perf|performance|mean|median|avg|min|max|std|" \
         "variance|err|cost|loss|accuracy|bw|freq")                                                       \
    "([^a-z]|$)"

static bool matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_CASELESS, 0);
}

bool swt_column_is_kernel_tuners(const char *name)
{
    return (strcasestr(name, "time") || *name == '_') &&
           matches("^(times|(compile|verification|benchmark|strategy|framework)[_ ]time|__error__)$", name);
}

/* Kernel Tuner writes the parameters, then the time and its own columns, and then the user's metrics. This
 * gives the end of the parameters, or 0 where the columns are in another order. */
static size_t end_of_parameters(const char *const *names)
{
    size_t end = 0;
    while (names[end] && !g_str_equal(names[end], "time") && !g_str_equal(names[end], "__error__"))
        if (swt_column_is_kernel_tuners(names[end++]))
            return 0;
    if (!names[end] || !names[end + 1] || !swt_column_is_kernel_tuners(names[end + 1]))
        return 0;
    bool is_sorted = true;
    for (size_t index = 1; names[index]; index++)
        is_sorted &= strcmp(names[index - 1], names[index]) < 0;
    return is_sorted ? 0 : end;
}

bool swt_column_is_measured(const char *const *names, size_t column, bool has_fractions)
{
    const char *name = names[column];
    if (g_str_has_prefix(name, SWT_PARAMETER_MARK))
        return false;
    size_t end = end_of_parameters(names);
    if ((end && column >= end) || swt_column_is_kernel_tuners(name) || matches(NOTE_NAME, name))
        return true;
    return ((!end || has_fractions) && matches(MEASURED_NAME, name)) ||
           (has_fractions && matches(LIKELY_NAME, name));
}

bool swt_number_looks_measured(double number)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    double rounded = g_ascii_strtod(g_ascii_formatd(text, sizeof text, "%.2g", number), NULL);
    return isfinite(number) && fabs(rounded - number) > 1e-6 * fabs(number) && fmod(number, 1.0 / 1024) != 0;
}

bool swt_time_marks_failure(double time_ms)
{
    return time_ms == -1 || time_ms >= 999999999; /* 11 days */
}

bool swt_word_marks_failure(const char *word)
{
    static const char *const words[] = {"failed",
                                        "fail",
                                        "failure",
                                        "error",
                                        "invalid",
                                        "inf",
                                        "infinity",
                                        "timeout",
                                        "timed_out",
                                        "crashed",
                                        "over_limit",
                                        "build_failed",
                                        "launch_failed",
                                        "wrong_result",
                                        "compile",
                                        "runtime",
                                        "correctness",
                                        "constraints",
                                        "invalidconfig",
                                        "errorconfig",
                                        "runtimefailedconfig",
                                        "compilationfailedconfig",
                                        "compilationfailed",
                                        "computationfailed",
                                        "validationfailed",
                                        "devicelimitsexceeded",
                                        NULL};
    if (g_ascii_isdigit(*word))
        return false;
    g_autofree char *small = g_ascii_strdown(word, -1);
    return g_strv_contains(words, small);
}

bool swt_cell_is_error(const char *cell)
{
    return (*cell == '#' || *cell == 'E') &&
           g_regex_match_simple("^(#\\W?[\\p{Lu}/0_]+[!?]|#N/?[ABDV]|###+|Err:\\d+)$", cell, 0, 0);
}

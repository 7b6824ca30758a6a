#include "table/columns.h"

#include <glib.h>
#include <math.h>

#define WORD(choices) "(^|[^a-z])(" choices ")"

/* Quantities that nobody sets, and units. */
#define MEASURED_NAME                                                                                        \
    WORD("(run|build|compile|exec|wall|kernel|total)?time|timestamp|date|datetime|duration|elapsed|latency|" \
         "overhead|[kmgt]?flops?|[kmgt]bps|speedup|bandwidth|throughput|occupancy|efficiency|temperature|"   \
         "energy|std|stddev|stdev|notes?|comments?|seconds|joules|watts")                                    \
    "$|.[_ ](sec|ms|us|gbs)$|(time|power|energy|temp)[_ ](n?s|[wjc])$|/[sw]\\b|%|[[(]"                       \
    "(.?s|.?w|.?j|.?c)[])]$|^(unnamed: \\d+|invalidity|status|valid|correct|correctness)$"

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
    static const char *const names[] = {
        "times",         "compile_time",   "verification_time", "benchmark_time",
        "strategy_time", "framework_time", "__error__",         NULL};
    return g_strv_contains(names, name);
}

/* Kernel Tuner writes the parameters, then the time and its own columns, and then the user's metrics. Sorting
 * hides that. */
static bool follows_kernel_tuners(const char *const *names, size_t column, bool has_fractions)
{
    bool has_time = false, has_own = false, is_sorted = true;
    for (size_t index = 0; index < column; index++) {
        has_time |= g_str_equal(names[index], "time");
        has_own |= swt_column_is_kernel_tuners(names[index]);
    }
    for (size_t index = 1; has_time && names[index]; index++)
        is_sorted &= strcmp(names[index - 1], names[index]) < 0;
    return has_time && (has_own || has_fractions) && !is_sorted;
}

bool swt_column_is_measured(const char *const *names, size_t column, bool has_fractions)
{
    const char *name = names[column];
    return !g_str_has_prefix(name, SWT_PARAMETER_MARK) &&
           (swt_column_is_kernel_tuners(name) || matches(MEASURED_NAME, name) ||
            (has_fractions && matches(LIKELY_NAME, name)) ||
            follows_kernel_tuners(names, column, has_fractions));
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

#include "base/csv_text.h"

static bool starts_formula(const char *cell)
{
    cell += strspn(cell, "' ");
    return *cell && strchr("=+-@\t\r", *cell);
}

void swt_csv_append(GString *line, const char *cell, bool is_text)
{
    bool is_quoted = is_text && strpbrk(cell, "\",;|\t\r\n");
    if (is_quoted)
        g_string_append_c(line, '"');
    if (is_text && starts_formula(cell))
        g_string_append_c(line, '\'');
    for (; *cell; cell++) {
        if (*cell == '"')
            g_string_append_c(line, '"');
        g_string_append_c(line, *cell);
    }
    if (is_quoted)
        g_string_append_c(line, '"');
}

const char *swt_csv_text(const char *cell)
{
    return cell + (*cell == '\'' && starts_formula(cell));
}

static bool is_one_of(const char *cell, const char *const *words)
{
    while (*words && g_ascii_strcasecmp(cell, *words) != 0)
        words++;
    return *words;
}

bool swt_csv_is_missing(const char *cell)
{
    static const char *const words[] = {"",     "?",   "-",    "NA",   "<NA>", "N/A",
                                        "#N/A", "NaN", "null", "None", NULL};
    return !g_ascii_isdigit(*cell) && is_one_of(cell, words);
}

int swt_csv_truth(const char *cell)
{
    if (is_one_of(cell, (const char *const[]){"true", "yes", "t", "y", NULL}))
        return 1;
    return is_one_of(cell, (const char *const[]){"false", "no", "f", "n", NULL}) ? 0 : -1;
}

#include "io/csv_text.h"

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

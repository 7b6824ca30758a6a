#include "base/csv_number.h"

#include <math.h>

enum { NUMBER_SIZE = 128 };

char swt_number_proven_mark(const char *cell)
{
    if (cell[strspn(cell, "0123456789+-.,eE")])
        return 0;
    cell += *cell == '-' || *cell == '+';
    const char *first = strpbrk(cell, ".,");
    if (!first)
        return 0;
    const char *last = first;
    for (const char *next = first; next; next = strpbrk(next + 1, ".,"))
        last = next;
    if (first != last)
        return *first != *last ? *last : 0;
    bool could_group = first > cell && first - cell <= 3 && *cell != '0' && strlen(first + 1) == 3 &&
                       strspn(first + 1, "0123456789") == 3;
    return could_group ? 0 : *first;
}

/* Rewrites a number as C reads it. Fails on a foreign character or a digit group that is not of three. */
static bool normalise_number(const char *cell, char decimal_mark, char plain[NUMBER_SIZE])
{
    size_t length = 0;
    bool in_fraction = false;
    for (const char *next = cell; *next; next = g_utf8_next_char(next)) {
        if (length + 1 == NUMBER_SIZE)
            return false;
        if (*next == decimal_mark) {
            plain[length++] = '.';
            in_fraction = true;
        } else if (g_ascii_isdigit(*next) || strchr("+-eE", *next)) {
            plain[length++] = *next;
        } else if (in_fraction || length == 0 || !g_ascii_isdigit(plain[length - 1]) || plain[0] == '0' ||
                   !(strchr(".,'", *next) || g_unichar_isspace(g_utf8_get_char(next))) ||
                   strspn(g_utf8_next_char(next), "0123456789") != 3) {
            return false;
        }
    }
    plain[length] = '\0';
    return length > 0;
}

bool swt_number_read(const char *cell, char decimal_mark, double *number, GError **error)
{
    char plain[NUMBER_SIZE];
    char *end = NULL;
    bool is_readable = normalise_number(cell, decimal_mark ?: '.', plain);
    if (is_readable)
        *number = g_ascii_strtod(plain, &end);
    if (!is_readable || *end || !isfinite(*number))
        return error &&
               swt_fail(error, SWT_ERROR_INPUT, "'%s' is not a number%s", cell,
                        decimal_mark == ',' ? " with a decimal comma, as the file's others are" : "");
    const char *comma = decimal_mark ? NULL : strchr(cell, ',');
    return !comma || comma != strrchr(cell, ',') ||
           swt_fail(error, SWT_ERROR_INPUT,
                    "the comma in '%s' may mark decimals or thousands; write the number without it", cell);
}

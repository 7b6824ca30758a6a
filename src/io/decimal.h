/* Decimal numbers by the million: the results of strtod and printf in the C locale, several times as fast. */
#pragma once

#include <float.h>
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* The room that each writer needs. They return the end of the text, and add no NUL. */
#define SWT_DECIMAL_SIZE 40

char *swt_decimal_write_whole(char *target, uint64_t number);

/* As "%.*g", with 1 to 17 `digits`. */
char *swt_decimal_write(char *target, double number, int digits);

/* Appends the digits at `text` to `number`, which wraps beyond 19 of them, and returns their end. */
static inline const char *swt_decimal_add_digits(const char *text, uint64_t *number)
{
    uint64_t sum = *number;
    for (unsigned digit; (digit = (unsigned char)*text - '0') < 10; text++)
        sum = 10 * sum + digit;
    *number = sum;
    return text;
}

/* The same for digits that may be many, which it takes eight at a time. It may look at any byte before `end`.
 */
static inline const char *swt_decimal_add_many_digits(const char *text, const char *end, uint64_t *number)
{
    for (uint64_t word; end - text >= 8; text += 8) {
        memcpy(&word, text, sizeof word);
        word = GUINT64_FROM_LE(word) ^ 0x3030303030303030;
        if ((word | (word + 0x7676767676767676)) & 0x8080808080808080)
            break;
        word = (word * (1 + (10 << 8)) >> 8 & 0x00FF00FF00FF00FF) * (1 + (100 << 16)) >> 16;
        *number = *number * 100000000 + ((word & 0x0000FFFF0000FFFF) * (1 + (UINT64_C(10000) << 32)) >> 32);
    }
    return swt_decimal_add_digits(text, number);
}

/* digits * 10^exponent, correctly rounded; false for an exponent beyond 27 either way. */
bool swt_decimal_scale(uint64_t digits, int64_t exponent, double *value);

/* Reads a number such as -1.5e3, whose decimal mark is `mark`, and returns its end. NULL leaves the text to
 * strtod: it is no number, or one with many digits or a far exponent. The text has a NUL at `end` or before.
 */
static inline const char *swt_decimal_read(const char *text, const char *end, char mark, double *value)
{
    static const double POWERS[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13};
    const char *start = text + (*text == '-' || *text == '+');
    uint64_t digits = 0, power = 0;
    const char *point = swt_decimal_add_digits(start, &digits),
               *rest = *point == mark ? swt_decimal_add_many_digits(point + 1, end, &digits) : point;
    int64_t decimals = rest - point - (rest > point), length = point - start + decimals, exponent = -decimals;
    for (const char *zero = start; length > 19 && (*zero == '0' || zero == point); zero++)
        length -= *zero == '0';
    if (*rest == 'e' || *rest == 'E') {
        const char *sign = rest + 1, *first = sign + (*sign == '-' || *sign == '+');
        rest = swt_decimal_add_digits(first, &power);
        if (rest == first || rest - first > 4)
            return NULL;
        exponent += *sign == '-' ? -(int64_t)power : (int64_t)power;
    }
    if (length == 0 || length > 19)
        return NULL;
    if (length < DBL_DIG && (uint64_t)-exponent < G_N_ELEMENTS(POWERS)) /* both are exact */
        *value = (double)(int64_t)digits / POWERS[-exponent];
    else if (!swt_decimal_scale(digits, exponent, value))
        return NULL;
    *value *= 1 - 2 * (*text == '-');
    return rest;
}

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

/* digits * 10^exponent, where one operation on exact numbers gives it, and rounding again is harmless. */
static inline bool swt_decimal_scale(uint64_t digits, int64_t exponent, double *value)
{
#define POWERS(L)                                                                                         \
    {                                                                                                     \
        1e0##L, 1e1##L, 1e2##L, 1e3##L, 1e4##L, 1e5##L, 1e6##L, 1e7##L, 1e8##L, 1e9##L, 1e10##L, 1e11##L, \
            1e12##L, 1e13##L, 1e14##L, 1e15##L, 1e16##L, 1e17##L, 1e18##L, 1e19##L, 1e20##L, 1e21##L,     \
            1e22##L, 1e23##L, 1e24##L, 1e25##L, 1e26##L, 1e27##L                                          \
    }
    static const double powers[] = POWERS();
    static const long double wide_powers[] = POWERS(L);
#undef POWERS
    if (digits >> DBL_MANT_DIG == 0 && exponent <= 0 && exponent >= -22) {
        *value = (double)(int64_t)digits / powers[-exponent];
        return true;
    }
    if (LDBL_MANT_DIG < 64 || ABS(exponent) >= (int64_t)G_N_ELEMENTS(wide_powers))
        return false;
    long double wide = exponent < 0 ? digits / wide_powers[-exponent] : digits * wide_powers[exponent];
    *value = (double)wide;
    long double opposite = wide + (wide - *value); /* a double only if `wide` is one, or lies midway */
    return wide == *value || opposite != (double)opposite;
}

/* Reads a number such as -1.5e3, whose decimal mark is `mark`, and returns its end. NULL leaves the text to
 * strtod: it is no number, or one with many digits or a far exponent. */
static inline const char *swt_decimal_read(const char *text, char mark, double *value)
{
    const char *start = text + (*text == '-' || *text == '+');
    uint64_t digits = 0, power = 0;
    const char *point = swt_decimal_add_digits(start, &digits),
               *end = *point == mark ? swt_decimal_add_digits(point + 1, &digits) : point;
    int64_t decimals = end - point - (end > point), length = point - start + decimals, exponent = -decimals;
    for (const char *zero = start; length > 19 && (*zero == '0' || zero == point); zero++)
        length -= *zero == '0';
    if (*end == 'e' || *end == 'E') {
        const char *sign = end + 1, *first = sign + (*sign == '-' || *sign == '+');
        end = swt_decimal_add_digits(first, &power);
        if (end == first || end - first > 4)
            return NULL;
        exponent += *sign == '-' ? -(int64_t)power : (int64_t)power;
    }
    if (length == 0 || length > 19 || !swt_decimal_scale(digits, exponent, value))
        return NULL;
    *value *= 1 - 2 * (*text == '-');
    return end;
}

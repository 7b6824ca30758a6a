/* Reads the common forms of a number as strtod does. strtod takes most of the time of reading a large matrix
 * or table, so that SciPy and PyArrow would be faster, and C has no library for doing better. */
#pragma once

#include <float.h>
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Appends the digits at `text` to `number`, which wraps beyond 19 of them, and returns their end. */
static inline const char *swt_decimal_add_digits(const char *text, uint64_t *number)
{
    uint64_t sum = *number;
    for (unsigned digit; (digit = (unsigned char)*text - '0') < 10; text++)
        sum = 10 * sum + digit;
    *number = sum;
    return text;
}

/* digits * 10^exponent, where one operation on exact numbers gives it, and rounding again is harmless.
 */
static inline bool swt_decimal_scale(uint64_t digits, int64_t exponent, double *value)
{
    static const long double powers[] = {1e0L,  1e1L,  1e2L,  1e3L,  1e4L,  1e5L,  1e6L,  1e7L,  1e8L,  1e9L,
                                         1e10L, 1e11L, 1e12L, 1e13L, 1e14L, 1e15L, 1e16L, 1e17L, 1e18L, 1e19L,
                                         1e20L, 1e21L, 1e22L, 1e23L, 1e24L, 1e25L, 1e26L, 1e27L};
    if (digits < UINT64_C(1) << 46 && exponent <= 0 &&
        exponent >= -22) { /* short numbers, for which doubles do */
        *value = (double)(int64_t)digits / (double)powers[-exponent];
        return true;
    }
    if (LDBL_MANT_DIG < 64 || ABS(exponent) >= (int64_t)G_N_ELEMENTS(powers))
        return false;
    long double wide = exponent < 0 ? digits / powers[-exponent] : digits * powers[exponent];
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
    *value = *text == '-' ? -*value : *value;
    return end;
}

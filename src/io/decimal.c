#include "io/decimal.h"

#include <math.h>
#include <stdio.h>

typedef unsigned __int128 Wide;

/* The highest power of five whose product with a double's mantissa is Wide. */
enum { MAX_FIVES = 32 };

static const uint64_t FIVES[] = {1,
                                 5,
                                 25,
                                 125,
                                 625,
                                 3125,
                                 15625,
                                 78125,
                                 390625,
                                 1953125,
                                 9765625,
                                 48828125,
                                 244140625,
                                 1220703125,
                                 6103515625,
                                 30517578125,
                                 152587890625,
                                 762939453125,
                                 3814697265625,
                                 19073486328125,
                                 95367431640625,
                                 476837158203125,
                                 2384185791015625,
                                 11920928955078125,
                                 59604644775390625,
                                 298023223876953125,
                                 1490116119384765625,
                                 7450580596923828125};

static double power_of_two(int64_t exponent)
{
    uint64_t bits = (uint64_t)(exponent + DBL_MAX_EXP - 1) << (DBL_MANT_DIG - 1);
    double power = 0;
    memcpy(&power, &bits, sizeof power);
    return power;
}

bool swt_decimal_scale(uint64_t digits, int64_t exponent, double *value)
{
    if (ABS(exponent) >= (int64_t)G_N_ELEMENTS(FIVES))
        return false;
    if (exponent >= 0 || digits == 0) {
        *value = (double)((Wide)digits * FIVES[ABS(exponent)]) * power_of_two(exponent);
        return true;
    }
    /* A quotient of 62 or 63 bits, whose last tells whether anything was left over, rounds as the exact one
     * does. */
    uint64_t divisor = FIVES[-exponent];
    int shift = 62 + __builtin_clzll(digits) - __builtin_clzll(divisor);
    Wide dividend = (Wide)digits << shift;
    uint64_t quotient = dividend / divisor;
    quotient |= quotient * divisor != (uint64_t)dividend;
    *value = (double)(int64_t)quotient * power_of_two(exponent - shift);
    return true;
}

/* The eight digits of a number below 10^8, a byte each, the first in the lowest. */
static uint64_t spread_digits(uint64_t number)
{
    uint64_t fours = number / 10000 | number % 10000 << 32;
    uint64_t hundreds = fours * 10486 >> 20 & 0x7F0000007F, twos = hundreds | (fours - 100 * hundreds) << 16;
    uint64_t tens = twos * 103 >> 10 & 0xF000F000F000F;
    return tens | (twos - 10 * tens) << 8;
}

char *swt_decimal_write_whole(char *target, uint64_t number)
{
    enum { GROUP = 100000000 };
    uint64_t digits = spread_digits(number % GROUP);
    int zeros = 0;
    if (number >= GROUP)
        target = swt_decimal_write_whole(target, number / GROUP);
    else
        zeros = __builtin_ctzll(digits | UINT64_C(1) << 56) / 8;
    digits = GUINT64_TO_LE((digits + 0x3030303030303030) >> 8 * zeros);
    memcpy(target, &digits, sizeof digits);
    return target + 8 - zeros;
}

/* mantissa * 2^twos * 10^tens, rounded to even; 0 where that takes more than Wide's bits. */
static uint64_t round_scaled(uint64_t mantissa, int twos, int tens)
{
    int shift = -twos - tens;
    if (tens < 0 || tens > MAX_FIVES || shift > 127)
        return 0;
    Wide exact = (Wide)mantissa * FIVES[tens / 2] * FIVES[tens - tens / 2];
    if (shift <= 0)
        return exact << -shift;
    return (exact + (((Wide)1 << (shift - 1)) - 1) + (exact >> shift & 1)) >> shift;
}

/* Writes `significand`, whose first digit counts 10^exponent, without zeros at its end. */
static char *write_significand(char *target, uint64_t significand, int exponent, int digits)
{
    bool is_scientific = exponent < -4 || exponent >= digits;
    int whole_digits = is_scientific ? 1 : MAX(exponent + 1, 0);
    char *end = NULL;
    if (whole_digits == 0) {
        memcpy(target, "0.000", sizeof "0.000");
        end = swt_decimal_write_whole(target + 1 - exponent, significand);
    } else {
        end = swt_decimal_write_whole(target + 1, significand);
        for (int place = 0; place < whole_digits; place++)
            target[place] = target[place + 1];
        target[whole_digits] = '.';
    }
    while (end[-1] == '0')
        end--;
    end -= end[-1] == '.';
    if (!is_scientific)
        return end;
    memcpy(end, exponent < 0 ? "e-0" : "e+0", sizeof "e-0");
    return swt_decimal_write_whole(end + 2 + (ABS(exponent) < 10), ABS(exponent));
}

char *swt_decimal_write(char *target, double number, int digits)
{
    uint64_t bits, bound = FIVES[digits] * (uint64_t)power_of_two(digits);
    memcpy(&bits, &number, sizeof bits);
    char *start = target + (bits >> 63);
    *target = '-';
    if (fabs(number) < (double)bound && fabs(number) == (double)(int64_t)fabs(number))
        return swt_decimal_write_whole(start, (int64_t)fabs(number));
    uint64_t mantissa = (bits & ((UINT64_C(1) << 52) - 1)) | UINT64_C(1) << 52;
    int twos = (int)(bits >> 52 & 0x7FF) - 1075, exponent = (twos + 52) * 78913 >> 18; /* or 1 too low */
    uint64_t significand = round_scaled(mantissa, twos, digits - 1 - exponent);
    if (significand >= bound)
        significand = round_scaled(mantissa, twos, digits - 1 - ++exponent);
    if (significand == 0 || significand >= bound)
        return target + snprintf(target, SWT_DECIMAL_SIZE, "%.*g", digits, number);
    return write_significand(start, significand, exponent, digits);
}

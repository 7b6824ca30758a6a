/* Fast decimals agree with the C library. */
#include "io/decimal.h"

#include <math.h>
#include <stdio.h>

static double random_number(GRand *random)
{
    uint64_t bits = (uint64_t)g_rand_int(random) << 32 | g_rand_int(random);
    double any = 0, sign = g_rand_boolean(random) ? 1 : -1,
           power = pow(10, g_rand_int_range(random, -20, 20));
    memcpy(&any, &bits, sizeof any);
    switch (g_rand_int_range(random, 0, 5)) {
    case 0:
        return any;
    case 1: /* ties, and whole numbers */
        return sign *
               ldexp((double)(bits >> g_rand_int_range(random, 11, 64)), -g_rand_int_range(random, 0, 12));
    case 2: /* where rounding adds a digit */
        return sign * power * (1 - ldexp(g_rand_double(random), -g_rand_int_range(random, 0, 56)));
    default:
        return sign * power * g_rand_double(random);
    }
}

static void assert_written(double number, int digits)
{
    char found[SWT_DECIMAL_SIZE], expected[SWT_DECIMAL_SIZE];
    *swt_decimal_write(found, number, digits) = '\0';
    snprintf(expected, sizeof expected, "%.*g", digits, number);
    g_assert_cmpstr(found, ==, expected);
}

static void test_writing(void)
{
    static const double edges[] = {0,    -0.0, 0.5,  2.5,     1e-4,         1e-5,     99999.5,
                                   1e16, 1e17, 1e22, DBL_MAX, DBL_TRUE_MIN, INFINITY, NAN};
    for (size_t index = 0; index < G_N_ELEMENTS(edges); index++)
        for (int digits = 1; digits <= 17; digits++)
            assert_written(edges[index], digits);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int turn = 0; turn < (g_test_thorough() ? 20000000 : 200000); turn++)
        assert_written(random_number(random), turn % 3 ? g_rand_int_range(random, 1, 18) : 17);
    char text[SWT_DECIMAL_SIZE];
    *swt_decimal_write_whole(text, UINT64_MAX) = '\0';
    g_assert_cmpstr(text, ==, "18446744073709551615");
}

static void test_reading(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    int turns = g_test_thorough() ? 20000000 : 200000, read = 0;
    for (int turn = 0; turn < turns; turn++) {
        char text[400];
        snprintf(text, sizeof text,
                 turn % 3 == 0   ? "%.*f"
                 : turn % 3 == 1 ? "%+.*E"
                                 : "%.*g",
                 g_rand_int_range(random, 0, 22), random_number(random));
        double found = 0, expected = strtod(text, NULL);
        const char *end = swt_decimal_read(g_strdelimit(text, ".", ','), text + strlen(text), ',', &found);
        if (!end)
            continue;
        g_assert_cmpstr(end, ==, "");
        g_assert_cmpmem(&found, sizeof found, &expected, sizeof expected);
        read++;
    }
    g_assert_cmpint(read, >, turns / 3);
    for (const char *const *text = (const char *const[]){"", "-", ".", "e5", "1e", "1e+", "nan", NULL}; *text;
         text++)
        g_assert_null(swt_decimal_read(*text, *text + strlen(*text), '.', &(double){0}));
}

int main(int count, char **words)
{
    g_test_init(&count, &words, NULL);
    g_test_add_func("/io/decimal/writing", test_writing);
    g_test_add_func("/io/decimal/reading", test_reading);
    return g_test_run();
}

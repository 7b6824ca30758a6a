/* Reading decimals agrees with strtod. */
#include "base/decimal.h"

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
    case 2: /* runs of nines */
        return sign * power * (1 - ldexp(g_rand_double(random), -g_rand_int_range(random, 0, 56)));
    default:
        return sign * power * g_rand_double(random);
    }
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
        const char *end = swt_decimal_read(g_strdelimit(text, ".", ','), ',', &found);
        if (!end)
            continue;
        g_assert_cmpstr(end, ==, "");
        g_assert_cmpmem(&found, sizeof found, &expected, sizeof expected);
        read++;
    }
    g_assert_cmpint(read, >, turns / 3);
    for (const char *const *text = (const char *const[]){"", "-", ".", "e5", "1e", "1e+", "nan", NULL}; *text;
         text++)
        g_assert_null(swt_decimal_read(*text, '.', &(double){0}));
}

int main(int count, char **words)
{
    g_test_init(&count, &words, NULL);
    g_test_add_func("/io/decimal/reading", test_reading);
    return g_test_run();
}

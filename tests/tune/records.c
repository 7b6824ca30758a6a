/* The small calculations that tuning rests on. */
#include "backend/log.h"
#include "base/samples.h"

#include <glib.h>
#include <math.h>

/* Seeded: the interval holds the true median of a skewed distribution at least 95% of the time. */
static void test_intervals_cover_the_median(void)
{
    enum { REPEATS = 2000 };
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (size_t count = 6; count < 130; count = count * 3 / 2) {
        int covered = 0;
        for (int repeat = 0; repeat < REPEATS; repeat++) {
            double samples[130];
            for (size_t index = 0; index < count; index++)
                samples[index] = -log(1 - g_rand_double(random));
            SwtSpread spread = swt_samples_spread(samples, count);
            g_assert_true(spread.low <= spread.median && spread.median <= spread.high);
            covered += spread.low <= M_LN2 && M_LN2 <= spread.high;
        }
        g_assert_cmpint(covered, >=, 0.94 * REPEATS);
        g_assert_cmpint(covered, <, REPEATS);
    }
}

static void test_logs_name_the_users_lines(void)
{
    const char *source =
        "#define A 1\n#line 1 \"k.cl\"\none\n#line 7 \"dir/h.h\"\nseven\neight\n#line 3\nthree\n";
    g_autofree char *log =
        swt_log_relocate("<kernel>:1:2: a\n<kernel>:3:1: b\n<kernel>:6:9: c\n<kernel>:8:1: d", source);
    g_assert_cmpstr(log, ==, "<kernel>:1:2: a\nk.cl:1:1: b\ndir/h.h:8:9: c\ndir/h.h:3:1: d");
}

int main(int count, char **words)
{
    g_test_init(&count, &words, NULL);
    g_test_add_func("/records/intervals", test_intervals_cover_the_median);
    g_test_add_func("/records/logs", test_logs_name_the_users_lines);
    return g_test_run();
}

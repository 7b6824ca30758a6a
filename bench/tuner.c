/* What ask and tell cost a caller: a search, the start of a second process, and a call once it is tuned.
 * cc -O2 bench/tuner.c $(pkg-config --cflags --libs swarmtune-tuner) -lm && ./a.out NEW_DATABASE */
#include <swarmtune/tuner.h>

#include <math.h>
#include <stdio.h>
#include <time.h>

enum { CALLS = 10000000 };

static const char problem[] =
    "{\"General\": {\"BenchmarkName\": \"bench\"}, \"ConfigurationSpace\": {\"TuningParameters\": ["
    " {\"Name\": \"block_size_x\", \"Values\": \"range(1, 33)\"}, {\"Name\": "
    "\"block_size_y\", \"Values\": \"range(1, 33)\"},"
    " {\"Name\": \"tile_size_x\", \"Values\": \"range(1, 9)\"}, {\"Name\": "
    "\"tile_size_y\", \"Values\": \"range(1, 9)\"}]}}";

static double seconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Asks, reads four parameters, and tells a made-up time. */
static bool call(SwtTuner *tuner)
{
    bool is_searching = swt_tuner_ask(tuner);
    swt_tuner_tell(tuner, 1 + fabs(swt_tuner_number(tuner, "block_size_x") - 20) +
                              fabs(swt_tuner_number(tuner, "block_size_y") - 7) +
                              fabs(swt_tuner_number(tuner, "tile_size_x") - 3) +
                              fabs(swt_tuner_number(tuner, "tile_size_y") - 6));
    return is_searching;
}

static bool measure(const char *title, const char *database)
{
    double start_s = seconds(CLOCK_MONOTONIC);
    SwtTuner *tuner = swt_tuner_new(problem);
    swt_tuner_set(tuner, "db", database);
    int searched = 0;
    while (call(tuner))
        searched++;
    double search_s = seconds(CLOCK_MONOTONIC) - start_s;
    start_s = seconds(CLOCK_THREAD_CPUTIME_ID);
    for (int count = 0; count < CALLS; count++)
        call(tuner);
    bool is_tuned = !swt_tuner_error(tuner);
    if (is_tuned)
        printf("%s: %d calls searched, in %.1f ms; then %.0f ns a call\n", title, searched, 1e3 * search_s,
               1e9 * (seconds(CLOCK_THREAD_CPUTIME_ID) - start_s) / CALLS);
    else
        fprintf(stderr, "%s\n", swt_tuner_error(tuner));
    swt_tuner_free(tuner);
    return is_tuned;
}

int main(int count, char **words)
{
    if (count != 2)
        fprintf(stderr, "usage: %s NEW_DATABASE\n", words[0]);
    return !(count == 2 && measure("first start", words[1]) && measure("second start", words[1]));
}

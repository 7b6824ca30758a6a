/* Times libswarmtune on a database of yours: lookup DATABASE PROBLEM DEVICE EXTENT... */
#include <swarmtune/swarmtune.h>

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { OPENINGS = 101, REPEATS = 100000, NEW_SIZES = 100 };

static double now_us(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return 1e6 * (double)time.tv_sec + 1e-3 * (double)time.tv_nsec;
}

static int compare(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

static void report(const char *name, double *times)
{
    double first = times[0];
    qsort(times, OPENINGS, sizeof *times, compare);
    printf("%-20s %9.3f us, median of %d; %9.3f us in a new process\n", name, times[OPENINGS / 2], OPENINGS,
           first);
}

int main(int count, char **words)
{
    if (count < 5 || count > 7)
        return fputs("usage: lookup DATABASE PROBLEM DEVICE EXTENT...\n", stderr), EXIT_FAILURE;
    size_t size[3], axes = count - 4;
    double opening[OPENINGS], first[OPENINGS], repeated[OPENINGS], other[OPENINGS];
    SwtSettings settings;
    for (int round = 0; round < OPENINGS; round++) {
        for (size_t axis = 0; axis < axes; axis++)
            size[axis] = strtoul(words[4 + axis], NULL, 10);
        double start = now_us();
        SwtTuning *tuning =
            swt_tuning_open(words[1], &(SwtTunedKernel){.name = words[2], .device = words[3]});
        opening[round] = now_us() - start;
        start = now_us();
        if (swt_tuning_for_size(tuning, size, axes, &settings) != SWT_PREDICTED)
            return fprintf(stderr, "no prediction, but %s. %s\n", swt_settings_source_name(&settings),
                           settings.reason),
                   EXIT_FAILURE;
        first[round] = now_us() - start;
        start = now_us();
        for (int repeat = 0; repeat < REPEATS; repeat++)
            swt_tuning_for_size(tuning, size, axes, &settings);
        repeated[round] = (now_us() - start) / REPEATS;
        start = now_us();
        for (int repeat = 0; repeat < NEW_SIZES; repeat++) {
            size[0] += 64;
            swt_tuning_for_size(tuning, size, axes, &settings);
        }
        other[round] = (now_us() - start) / NEW_SIZES;
        swt_tuning_close(tuning);
    }
    report("open", opening);
    report("first prediction", first);
    report("another size", other);
    report("repeated prediction", repeated);
    return EXIT_SUCCESS;
}

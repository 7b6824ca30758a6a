/* Prints the median ms that it takes to read a T1 file and count its valid configurations. */
#include "base/samples.h"
#include "problem/problem.h"

#include <math.h>
#include <stdio.h>

enum { REPEATS = 201 };

int main(int count, char **words)
{
    if (count != 2) {
        fprintf(stderr, "usage: %s T1_FILE\n", words[0]);
        return 2;
    }
    double times_ms[REPEATS];
    for (size_t repeat = 0; repeat < REPEATS; repeat++) {
        g_autoptr(GError) error = NULL;
        gint64 start_us = g_get_monotonic_time();
        g_autoptr(SwtProblem) problem =
            swt_problem_load(words[1], &(SwtProblemOptions){.space_only = true}, &error);
        if (!problem) {
            fprintf(stderr, "%s\n", error->message);
            return 2;
        }
        swt_space_count(problem->space, INFINITY);
        times_ms[repeat] = 1e-3 * (double)(g_get_monotonic_time() - start_us);
    }
    printf("%g\n", swt_samples_spread(times_ms, REPEATS).median);
    return 0;
}

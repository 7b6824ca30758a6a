/* Prints the milliseconds that loading a problem and filling its first buffer take. bench/fill.py runs it. */
#include "problem/problem.h"

#include <stdio.h>

int main(int count, char **words)
{
    g_autoptr(GError) error = NULL;
    gint64 start = g_get_monotonic_time();
    g_autoptr(SwtProblem) problem = count == 2 ? swt_problem_load(words[1], NULL, &error) : NULL;
    g_autofree void *memory = problem ? g_malloc(problem->arguments[0].bytes) : NULL;
    if (!problem || !swt_problem_fill(problem, 0, memory, &error)) {
        fprintf(stderr, "%s\n", error ? error->message : "usage: fill PROBLEM");
        return 1;
    }
    printf("%.3f\n", (double)(g_get_monotonic_time() - start) / 1000);
    return 0;
}

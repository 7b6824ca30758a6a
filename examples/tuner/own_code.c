/* Tunes a function while the program does its work. A second start goes on from the first one's results.
 * cc own_code.c $(pkg-config --cflags --libs swarmtune-tuner) */
#include <swarmtune/tuner.h>

#include <stdio.h>
#include <time.h>

enum { SIDE = 256, STEPS = 1000 };

static const char problem[] =
    "{\"General\": {\"BenchmarkName\": \"host-transpose\"}, \"ConfigurationSpace\": {"
    "  \"TuningParameters\": [{\"Name\": \"rows\", \"Values\": [1, 8, 64]},"
    "                         {\"Name\": \"columns\", \"Values\": [1, 8, 64]}],"
    "  \"Conditions\": [\"rows * columns <= 512\"]}}";

static float matrix[SIDE][SIDE], transposed[SIDE][SIDE];

static void transpose(int rows, int columns)
{
    for (int top = 0; top < SIDE; top += rows)
        for (int left = 0; left < SIDE; left += columns)
            for (int row = top; row < top + rows; row++)
                for (int column = left; column < left + columns; column++)
                    transposed[column][row] = matrix[row][column];
}

static double now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e3 * (double)now.tv_sec + 1e-6 * (double)now.tv_nsec;
}

int main(void)
{
    SwtTuner *tuner = swt_tuner_new(problem);
    int searched = 0;
    for (int step = 0; step < STEPS; step++) {
        matrix[0][1] = (float)step;
        searched += swt_tuner_ask(tuner);
        double start_ms = now_ms();
        transpose((int)swt_tuner_number(tuner, "rows"), (int)swt_tuner_number(tuner, "columns"));
        swt_tuner_tell(tuner, now_ms() - start_ms);
    }
    if (swt_tuner_error(tuner))
        fprintf(stderr, "%s\n", swt_tuner_error(tuner));
    printf("%d steps searched; %s x %s is best; the last result is %g\n", searched,
           swt_tuner_text(tuner, "rows"), swt_tuner_text(tuner, "columns"), transposed[1][0]);
    swt_tuner_free(tuner);
    return 0;
}

/* Transposes a matrix in blocks of BLOCK x BLOCK, and prints a checksum and the time. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#ifndef BLOCK
#define BLOCK 1
#endif

int main(int count, char **words)
{
    size_t size = count > 1 ? strtoul(words[1], NULL, 10) : 1024;
    unsigned *in = calloc(2 * size * size, sizeof *in), sum = 0;
    if (!in)
        return EXIT_FAILURE;
    unsigned *out = in + size * size;
    for (size_t index = 0; index < 2 * size * size; index++)
        in[index] = (unsigned)index;

    clock_t start = clock();
    for (size_t top = 0; top < size; top += BLOCK)
        for (size_t left = 0; left < size; left += BLOCK)
            for (size_t row = top; row < top + BLOCK && row < size; row++)
                for (size_t column = left; column < left + BLOCK && column < size; column++)
                    out[column * size + row] = in[row * size + column];
    double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;

    for (size_t index = 0; index < size * size; index++)
        sum = 31 * sum + out[index];
    printf("checksum %u, took %f s\n", sum, seconds);
    free(in);
    return EXIT_SUCCESS;
}

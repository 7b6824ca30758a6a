/* Smooths a random picture, and counts its bright pixels. */
#include "picture.h"

#include <stdio.h>
#include <stdlib.h>

int main(int count, char **words)
{
    static Picture picture, smoothed;
    int rounds = count > 1 ? atoi(words[1]) : 1;
    unsigned seed = 1;
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++)
            picture[y][x] = (seed = seed * 1103515245 + 12345) >> 24;
    long bright = 0;
    for (int round = 0; round < rounds; round++) {
        smooth(picture, smoothed);
        bright += count_bright(smoothed, round % 256);
    }
    printf("%ld bright pixels\n", bright);
    return 0;
}

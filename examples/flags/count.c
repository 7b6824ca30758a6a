#include "picture.h"

long count_bright(Picture picture, unsigned least)
{
    long count = 0;
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++)
            count += picture[y][x] >= least;
    return count;
}

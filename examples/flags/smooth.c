#include "picture.h"

void smooth(Picture from, Picture to)
{
    for (int y = 1; y < SIDE - 1; y++)
        for (int x = 1; x < SIDE - 1; x++)
            to[y][x] =
                (from[y - 1][x] + from[y][x - 1] + 4 * from[y][x] + from[y][x + 1] + from[y + 1][x]) / 8;
}

#pragma once

enum { SIDE = 128 };
typedef unsigned Picture[SIDE][SIDE];

void smooth(Picture from, Picture to);
long count_bright(Picture picture, unsigned least);

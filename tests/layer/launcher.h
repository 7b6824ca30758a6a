/* A launch of kernel kN(global float *out, global const float *in, int width, int shift, int limit, float
 * factor), in work-groups of so few items that nearly any other beats them. */
#pragma once

enum { BUFFER_FLOATS = 1 << 19 };

typedef struct {
    int kernel, dimensions, columns, rows, offset;
    int width, shift, limit;
    int is_aliased, group;
    unsigned seed; /* of the data */
} Launch;

#include "capture/forecast/shape.h"

#include <math.h>

#define LIKENESS_DOUBLINGS 0.5 /* divide the likeness by e */

SwtShape swt_shape_of(const size_t sides[3])
{
    SwtShape shape;
    for (size_t axis = 0; axis < 3; axis++)
        shape.sides[axis] = sides[axis] ? log2((double)sides[axis]) : 0;
    return shape;
}

size_t swt_shape_items(const size_t sides[3])
{
    return sides[0] * (sides[1] ?: 1) * (sides[2] ?: 1);
}

static double total(SwtShape shape)
{
    return shape.sides[0] + shape.sides[1] + shape.sides[2];
}

double swt_shape_distance(SwtShape left, SwtShape right)
{
    double distance = 0;
    for (size_t axis = 0; axis < 3; axis++)
        distance += fabs(left.sides[axis] - right.sides[axis]);
    return distance;
}

double swt_shape_likeness(SwtShape left, SwtShape right)
{
    return exp(-(swt_shape_distance(left, right) + fabs(total(left) - total(right))) / LIKENESS_DOUBLINGS);
}

/* `second` is the axis that is filled after X. */
static SwtShape fit(SwtShape global, double width, double items, size_t second)
{
    SwtShape shape;
    items = fmin(items, total(global));
    shape.sides[0] = fmax(fmin(width, global.sides[0]), items - global.sides[1] - global.sides[2]);
    shape.sides[second] = fmin(items - shape.sides[0], global.sides[second]);
    shape.sides[3 - second] = items - shape.sides[0] - shape.sides[second];
    return shape;
}

void swt_patterns_fit(SwtShape global, SwtShape patterns[SWT_PATTERN_COUNT])
{
    for (int items = 0; items <= SWT_PATTERN_DOUBLINGS; items++)
        for (int width = 0; width <= items; width++) {
            *patterns++ = fit(global, width, items, 1);
            if (width < items)
                *patterns++ = fit(global, width, items, 2);
        }
}

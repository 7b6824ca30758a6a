/* Work-groups as points, and the patterns that let launches of different sizes be compared.
 *
 * A pattern is a width along X and a count of items, both powers of two, with the rest along Y first or along
 * Z first. On a launch that is too small for it, it stands for the nearest group that fits. */
#pragma once

#include <stddef.h>

/* The binary logarithms of the sides. */
typedef struct {
    double sides[3];
} SwtShape;

/* A side of 0, which is that of an axis that the launch lacks, counts as 1. */
SwtShape swt_shape_of(const size_t sides[3]);

/* 0 where the driver chooses. */
size_t swt_shape_items(const size_t sides[3]);

/* The doublings between the two, summed over the axes. */
double swt_shape_distance(SwtShape left, SwtShape right);

/* From 1 down to 0: how much one's speed says of the other's. */
double swt_shape_likeness(SwtShape left, SwtShape right);

enum {
    SWT_PATTERN_DOUBLINGS = 12,
    SWT_PATTERN_COUNT = (SWT_PATTERN_DOUBLINGS + 1) * (SWT_PATTERN_DOUBLINGS + 1)
};

/* What each pattern stands for on a launch of this global size. */
void swt_patterns_fit(SwtShape global, SwtShape patterns[SWT_PATTERN_COUNT]);

/* Work-group shapes, and their place in the space of a captured problem. */
#pragma once

#include "space/space.h"

/* Axes that the launch lacks have 1. Sides of 0 leave the choice to the driver. */
typedef struct {
    guint64 sides[3];
} SwtShape;

extern const char *const swt_side_names[3]; /* of the parameters */

static inline double swt_shape_items(SwtShape shape)
{
    return (double)shape.sides[0] * (double)shape.sides[1] * (double)shape.sides[2];
}

static inline bool swt_shape_equals(SwtShape left, SwtShape right)
{
    return memcmp(&left, &right, sizeof left) == 0;
}

/* The doublings that turn one shape into the other, summed over the axes. */
double swt_shape_distance(SwtShape left, SwtShape right);

/* Whether the space has the parameters of a captured problem. */
bool swt_space_has_shapes(const SwtSpace *space);

SwtShape swt_config_shape(const SwtSpace *space, const SwtChoice *config);

/* The valid configurations that differ from `start` in no more than their shape; it frees them. */
GPtrArray *swt_space_shapes(SwtSpace *space, const SwtChoice *start);

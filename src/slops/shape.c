#include "slops/shape.h"

#include "space/config.h"

#include <math.h>

const char *const swt_side_names[] = {"SWT_GROUP_X", "SWT_GROUP_Y", "SWT_GROUP_Z"};

double swt_shape_distance(SwtShape left, SwtShape right)
{
    double distance = 0;
    for (size_t axis = 0; axis < 3; axis++)
        distance += fabs(log2((double)left.sides[axis] / (double)right.sides[axis]));
    return distance;
}

/* NULL for an axis that the launch lacks. */
static const SwtParameter *side_parameter(const SwtSpace *space, size_t axis)
{
    for (size_t index = 0; index < swt_space_parameter_count(space); index++)
        if (g_str_equal(swt_space_parameters(space)[index].name, swt_side_names[axis]))
            return &swt_space_parameters(space)[index];
    return NULL;
}

bool swt_space_has_shapes(const SwtSpace *space)
{
    return side_parameter(space, 0);
}

SwtShape swt_config_shape(const SwtSpace *space, const SwtChoice *config)
{
    SwtShape shape;
    for (size_t axis = 0; axis < 3; axis++) {
        const SwtParameter *side = side_parameter(space, axis);
        shape.sides[axis] =
            side ? (guint64)swt_value_number(side->values[config[side - swt_space_parameters(space)]]) : 1;
    }
    return shape;
}

/* Counts through the sides like an odometer; false once it is back at the first. */
static bool next_shape(const SwtSpace *space, SwtChoice *config)
{
    const SwtParameter *side = NULL;
    for (size_t axis = 0; axis < 3 && (side = side_parameter(space, axis)); axis++) {
        SwtChoice *choice = &config[side - swt_space_parameters(space)];
        *choice = (*choice + 1) % side->value_count;
        if (*choice > 0)
            return true;
    }
    return false;
}

GPtrArray *swt_space_shapes(SwtSpace *space, const SwtChoice *start)
{
    GPtrArray *configs = g_ptr_array_new_with_free_func(g_free);
    g_autofree SwtChoice *config = swt_config_copy(space, start);
    while (next_shape(space, config))
        continue;
    do {
        if (swt_space_valid(space, config))
            g_ptr_array_add(configs, swt_config_copy(space, config));
    } while (next_shape(space, config));
    return configs;
}

#include "capture/forecast/traits.h"

#include "capture/forecast/shape.h"

#include <math.h>

#define FEATURE(name) launch->features->values[SWT_FEATURE_##name]
#define EXECUTED(name) FEATURE(executed_##name)

/* The predictor takes logarithms, so that this is about linear in `share`. */
static double linear(double share)
{
    return exp(share);
}

static void static_traits(const SwtStoredLaunch *launch, double *traits)
{
    double instructions = 1 + EXECUTED(instructions);
    double accesses = 1e-3 + EXECUTED(global_loads) + EXECUTED(global_stores);
    double x_step = EXECUTED(x_step_bytes), y_step = launch->dimensions > 1 ? EXECUTED(y_step_bytes) : x_step;
    double x_bits = EXECUTED(x_step_bits) / accesses / 4, y_bits = EXECUTED(y_step_bits) / accesses / 4;
    const double values[] = {
        launch->dimensions,
        instructions,
        1 + FEATURE(instructions),
        linear(FEATURE(loop_depth)),
        1 + accesses,
        linear(x_step / accesses / 16),
        linear(EXECUTED(y_step_bytes) / accesses / 16),
        linear(EXECUTED(z_step_bytes) / accesses / 16),
        linear(EXECUTED(loop_step_bytes) / accesses / 16),
        (8 + x_step) / (8 + y_step),
        linear(EXECUTED(conflicting_accesses) / accesses),
        linear(EXECUTED(indirect_accesses) / accesses),
        linear(EXECUTED(uniform_accesses) / accesses),
        linear(EXECUTED(y_uniform_accesses) / accesses),
        linear(accesses / instructions),
        linear(EXECUTED(flops) / instructions),
        linear(tanh(EXECUTED(image_reads) + EXECUTED(image_writes))),
        linear(tanh(EXECUTED(math_calls))),
        linear(tanh(EXECUTED(double_operations))),
        FEATURE(work_imbalance),
        1 + EXECUTED(branches),
        linear(x_bits),
        linear(y_bits),
        linear(launch->dimensions > 1 ? x_bits - y_bits : -2),
    };
    G_STATIC_ASSERT(G_N_ELEMENTS(values) == SWT_STATIC_TRAITS);
    memcpy(traits, values, sizeof values);
}

static void dynamic_traits(const SwtStoredLaunch *launch, double *traits)
{
    double items = (double)swt_shape_items(launch->global), time_ms = launch->original->time_ms;
    const double values[] = {
        items,
        (double)launch->global[0],
        (double)MAX(launch->global[1], 1),
        time_ms,
        time_ms / items,
        FEATURE(buffer_bytes),
        FEATURE(registers),
    };
    G_STATIC_ASSERT(G_N_ELEMENTS(values) == SWT_DYNAMIC_TRAITS);
    memcpy(traits, values, sizeof values);
}

void swt_traits_of(const SwtStoredLaunch *launch, double traits[SWT_TRAIT_COUNT])
{
    static_traits(launch, traits);
    dynamic_traits(launch, traits + SWT_STATIC_TRAITS);
}

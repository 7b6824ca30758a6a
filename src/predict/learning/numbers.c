#include "predict/learning/numbers.h"

SWT_VECTORISED static void add_scaled(float *sums, const float *row, float factor, size_t width)
{
    for (size_t index = 0; index < width / 8; index++)
        ((SwtOctet *)sums)[index] += factor * ((const SwtOctet *)row)[index];
}

SWT_VECTORISED static float squared_distance(const float *left, const float *right, size_t width)
{
    SwtLanes sums = {0};
    for (; width > 0; width -= SWT_LANES, left += SWT_LANES, right += SWT_LANES)
        SWT_EACH_LANE(lane)
            sums[lane] += (left[lane] - right[lane]) * (left[lane] - right[lane]);
    return swt_lanes_sum(sums);
}

void swt_add_scaled(float *sums, const float *row, float factor, size_t width)
{
    add_scaled(sums, row, factor, width);
}

float swt_squared_distance(const float *left, const float *right, size_t width)
{
    return squared_distance(left, right, width);
}

void swt_shuffle(uint32_t *items, size_t count, uint64_t *state)
{
    for (; count > 1; count--) {
        size_t other = swt_draw(state) % count;
        uint32_t item = items[other];
        items[other] = items[count - 1];
        items[count - 1] = item;
    }
}

void *swt_scratch_take(SwtScratchMemory *scratch, size_t count, size_t size)
{
    void *memory = count < SIZE_MAX / 2 / size ? swt_arena_allocate(&scratch->arena, count * size + 1) : NULL;
    scratch->failed |= !memory;
    return memory ? memset(memory, 0, count * size) : NULL;
}

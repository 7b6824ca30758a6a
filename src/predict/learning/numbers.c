#include "predict/learning/numbers.h"

enum { BLOCK = 4 };

SWT_VECTORISED static void add_scaled(float *sums, const float *row, float factor, size_t width)
{
    for (size_t index = 0; index < width / 8; index++)
        ((SwtOctet *)sums)[index] += factor * ((const SwtOctet *)row)[index];
}

/* Keeps BLOCK rows of SWT_LANES sums in registers. */
SWT_VECTORISED static void add_block(float *sums, const float *cells, const SwtMatrix *left,
                                     const float *right, size_t width)
{
    SwtOctet low[BLOCK] = {0}, high[BLOCK] = {0};
    for (size_t column = 0; column < left->columns; column++, cells += left->column_step, right += width) {
#pragma GCC unroll 4
        for (size_t row = 0; row < BLOCK; row++) {
            low[row] += cells[row * left->row_step] * ((const SwtOctet *)right)[0];
            high[row] += cells[row * left->row_step] * ((const SwtOctet *)right)[1];
        }
    }
#pragma GCC unroll 4
    for (size_t row = 0; row < BLOCK; row++) {
        ((SwtOctet *)(sums + row * width))[0] += low[row];
        ((SwtOctet *)(sums + row * width))[1] += high[row];
    }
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

void swt_add_product(float *sums, const SwtMatrix *left, const float *right, size_t width)
{
    size_t row = 0;
    for (; row + BLOCK <= left->rows; row += BLOCK)
        for (size_t lane = 0; lane < width; lane += SWT_LANES)
            add_block(sums + row * width + lane, left->cells + row * left->row_step, left, right + lane,
                      width);
    for (; row < left->rows; row++)
        for (size_t column = 0; column < left->columns; column++) {
            float factor = left->cells[row * left->row_step + column * left->column_step];
            if (factor != 0)
                add_scaled(sums + row * width, right + column * width, factor, width);
        }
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

void *swt_scratch_take(SwtScratch *scratch, size_t count, size_t size)
{
    void *memory = count < SIZE_MAX / 2 / size ? swt_arena_allocate(&scratch->arena, count * size + 1) : NULL;
    scratch->failed |= !memory;
    return memory ? memset(memory, 0, count * size) : NULL;
}

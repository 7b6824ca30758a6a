/* The sorted method, for products whose rows are all short. A group takes neighbouring rows, and orders them
 * by the size of team that they need. */
typedef struct {
    uint sizes[GROUP_SHIFT + 1];
    uint products[GROUP_SIZE];
    uchar rows[GROUP_SHIFT + 1][GROUP_SIZE];
    uint2 lists[GROUP_SIZE];
    uint scratch[inline_ptx ? GROUP_SIZE / 32 : 2 * GROUP_SIZE];
    uint memory[3 * HELD * GROUP_SIZE] __attribute__((aligned(16)));
} Shared;

/* Lists the item's row, if it has one, under its size of team. */
INLINE void order_rows(const Operands *operands, uint row, bool has_row, local Shared *shared)
{
    const uint start = has_row ? operands->a_offsets[row] : 0,
               end = has_row ? operands->a_offsets[row + 1] : 0;
    uint products = 0;
#pragma unroll 4
    for (uint entry = start; entry < end; entry++)
        products += operands->b_offsets[operands->a_columns[entry] + 1] -
                    operands->b_offsets[operands->a_columns[entry]];
    shared->products[ITEM] = products;
    if (ITEM <= GROUP_SHIFT)
        shared->sizes[ITEM] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    const uint shift = team_for_sorting(products, end - start);
    if (has_row)
        shared->rows[shift][atomic_inc(shared->sizes + shift)] = ITEM;
    barrier(CLK_LOCAL_MEM_FENCE);
}

/* Takes the rows of one size of team. While filling, `counts` is C's offsets. */
INLINE void sort_rows(const Operands *operands, uint first_row, uint shift, local Shared *shared,
                      bool is_filling, global uint *counts, global uint *c_columns, global real *c_values)
{
    for (uint first = 0; first < shared->sizes[shift]; first += GROUP_SIZE >> shift) {
        Team team = {
            .item = fresh_item(), .size = 1 << shift, .item_words = 3 * HELD, .scratch = shared->scratch};
        /* Warps take turns at being the first, which has work most often. */
        const uint turned = (team.item + (shift <= 5 ? 32 * shift : 0)) % GROUP_SIZE,
                   place = first + (turned >> shift);
        if (inline_ptx && shift <= 5 && first + ((turned & ~31u) >> shift) >= shared->sizes[shift])
            break;
        team.member = team.item & (team.size - 1);
        team.list = shared->lists + (team.item & -team.size);
        team.memory = shared->memory + (team.item & -team.size) * team.item_words;
        const bool has_row = place < shared->sizes[shift];
        uint offset = 0;
        if (has_row) {
            team.row = first_row + shared->rows[shift][place];
            team.start = operands->a_offsets[team.row];
            team.end = operands->a_offsets[team.row + 1];
            team.profile.products = shared->products[team.row - first_row];
            offset = is_filling ? counts[team.row] : 0;
        }
        if (is_filling) {
            fill_short(&team, operands, c_columns + offset, c_values + offset);
        } else {
            const uint count = count_short(&team, operands);
            if (has_row && team.member == 0)
                counts[team.row] = count;
        }
    }
}

INLINE void sort_group(const Operands *operands, uint group_rows, local Shared *shared, bool is_filling,
                       global uint *counts, global uint *c_columns, global real *c_values)
{
    const uint first = GROUP * group_rows;
    order_rows(operands, first + ITEM, ITEM < group_rows && first + ITEM < operands->rows, shared);
#pragma unroll 1
    for (uint shift = GROUP_SHIFT; shift > 5; shift--)
        sort_rows(operands, first, shift, shared, is_filling, counts, c_columns, c_values);
        /* Teams within a warp get code of their own, in which much is constant. */
#define SORT_ROWS(shift) sort_rows(operands, first, shift, shared, is_filling, counts, c_columns, c_values)
    SORT_ROWS(5);
    SORT_ROWS(4);
    SORT_ROWS(3);
    SORT_ROWS(2);
    SORT_ROWS(1);
}

kernel void count_sorted(uint rows, uint group_rows, global const uint *restrict a_offsets,
                         global const uint *restrict a_columns, global const uint *restrict b_offsets,
                         global const uint *restrict b_columns, global uint *restrict counts)
{
    local Shared shared;
    const Operands operands = {rows, a_offsets, a_columns, b_offsets, b_columns};
    sort_group(&operands, group_rows, &shared, false, counts, 0, 0);
}

kernel void fill_sorted(uint rows, uint group_rows, global const uint *restrict a_offsets,
                        global const uint *restrict a_columns, global const uint *restrict b_offsets,
                        global const uint *restrict b_columns, global const real *restrict a_values,
                        global const real *restrict b_values, global uint *restrict c_offsets,
                        global uint *restrict c_columns, global real *restrict c_values)
{
    local Shared shared;
    const Operands operands = {rows, a_offsets, a_columns, b_offsets, b_columns, a_values, b_values};
    sort_group(&operands, group_rows, &shared, true, c_offsets, c_columns, c_values);
}

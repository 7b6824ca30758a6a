/* TileSpGEMM's numeric step. */
#if !matrix_instructions

/* A tile has `row_items` items for each row, and each owns a part of the columns, so nothing is shared. */
#define PART_WIDTH (tile_width / row_items)
#define PART_MASK (0xffffffffu >> (32 - PART_WIDTH))
#define TILE_ITEMS (tile_width * row_items)

/* An item's columns of one row of a tile. */
typedef struct {
    uint mask, entry;
} Part;

INLINE Part part_of(const Tiles *tiles, uint tile, uint row, uint first_column)
{
    const uint mask = tiles->masks[row_place(tile, row)];
    return (Part){mask >> first_column & PART_MASK, tiles->entry_offsets[tile] +
                                                        tiles->starts[row_place(tile, row)] +
                                                        bits_below(mask, first_column)};
}

/* A tile of at most `sparse_limit` entries is added up in place, at the rank of each column in its mask. A
 * fuller one has a register for every column, and is compacted afterwards. */
kernel void multiply_tiles(uint tile_count, uint share_shift, uint sparse_limit,
                           global const uint *restrict pair_offsets, global const uint2 *restrict pairs,
                           TILES(a, const), TILES(b, const), TILES(c, ))
{
    const Tiles b = TILES_OF(b), c = TILES_OF(c);
    const uint tile = get_global_id(0) / TILE_ITEMS, row = ITEM % TILE_ITEMS / row_items;
    const uint first_column = ITEM % row_items * PART_WIDTH;
    if (tile >= tile_count)
        return;
    const Part own = part_of(&c, tile, row, first_column);
    if (own.mask == 0)
        return;
    const bool is_sparse = c_entry_offsets[tile + 1] - c_entry_offsets[tile] <= sparse_limit;
    real sums[PART_WIDTH] = {0};
    for (uint entry = 0; is_sparse && entry < popcount(own.mask); entry++)
        c_values[own.entry + entry] = 0;
    for (uint index = pair_offsets[tile << share_shift]; index < pair_offsets[(tile + 1) << share_shift];
         index++) {
        const uint2 pair = pairs[index];
        uint a_entry = a_entry_offsets[pair.x] + a_starts[row_place(pair.x, row)];
        for (uint inner = a_masks[row_place(pair.x, row)]; inner; inner &= inner - 1) {
            const real factor = a_values[a_entry++];
            Part part = part_of(&b, pair.y, lowest_bit(inner), first_column);
            if (is_sparse) {
                for (; part.mask; part.mask &= part.mask - 1)
                    c_values[own.entry + bits_below(own.mask, lowest_bit(part.mask))] +=
                        factor * b_values[part.entry++];
            } else if (part.mask) {
#pragma unroll
                for (uint column = 0; column < PART_WIDTH; column++) {
                    if (part.mask >> column & 1)
                        sums[column] += factor * b_values[part.entry++];
                }
            }
        }
    }
    if (is_sparse)
        return;
#pragma unroll
    for (uint column = 0; column < PART_WIDTH; column++) {
        if (own.mask >> column & 1)
            c_values[own.entry + bits_below(own.mask, column)] = sums[column];
    }
}

#else

/* A warp multiplies whole tiles, padded with zeros, in pieces of 8 x 4 times 4 x 8. Lane 4g + t holds A's
 * element (g, t) and B's (t, g), and gets C's (g, 2t) and (g, 2t + 1). */
#define PIECES (tile_width / 8)

INLINE double element(const Tiles *tiles, uint tile, uint row, uint column)
{
#if tile_width == 8
    const ulong mask = ((global const ulong *)tiles->masks)[tile], bit = 1ul << (8 * row + column);
    const uint entry = tiles->entry_offsets[tile] + (uint)popcount(mask & (bit - 1));
#else
    const uint mask = tiles->masks[row_place(tile, row)], bit = 1u << column;
    const uint entry =
        tiles->entry_offsets[tile] + tiles->starts[row_place(tile, row)] + popcount(mask & (bit - 1));
#endif
    return mask & bit ? tiles->values[entry] : 0;
}

kernel void multiply_tiles(uint tile_count, uint share_shift, uint sparse_limit,
                           global const uint *restrict pair_offsets, global const uint2 *restrict pairs,
                           TILES(a, const), TILES(b, const), TILES(c, ))
{
    const Tiles a = TILES_OF(a), b = TILES_OF(b);
    const uint tile = get_global_id(0) / 32, g = ITEM % 32 / 4, t = ITEM % 4;
    if (tile >= tile_count)
        return;
    double sums[PIECES][PIECES][2] = {{{0}}};
    const uint end = pair_offsets[(tile + 1) << share_shift];
    for (uint index = pair_offsets[tile << share_shift]; index < end; index++) {
        const uint2 pair = pairs[index];
#pragma unroll
        for (uint step = 0; step < 2 * PIECES; step++) {
            double left[PIECES], right[PIECES];
#pragma unroll
            for (uint piece = 0; piece < PIECES; piece++) {
                left[piece] = element(&a, pair.x, 8 * piece + g, 4 * step + t);
                right[piece] = element(&b, pair.y, 4 * step + t, 8 * piece + g);
            }
#pragma unroll
            for (uint down = 0; down < PIECES; down++) {
#pragma unroll
                for (uint across = 0; across < PIECES; across++) {
                    __asm__ volatile(
                        "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
                        : "+d"(sums[down][across][0]), "+d"(sums[down][across][1])
                        : "d"(left[down]), "d"(right[across]));
                }
            }
        }
    }
#pragma unroll
    for (uint down = 0; down < PIECES; down++) {
        const uint mask = c_masks[row_place(tile, 8 * down + g)];
        const uint start = c_entry_offsets[tile] + c_starts[row_place(tile, 8 * down + g)];
#pragma unroll
        for (uint index = 0; index < 2 * PIECES; index++) {
            const uint column = 8 * (index / 2) + 2 * t + index % 2;
            if (mask >> column & 1)
                c_values[start + bits_below(mask, column)] = sums[down][index / 2][index % 2];
        }
    }
}

#endif

/* TileSpGEMM's symbolic step: the pairs of tiles that meet in each candidate tile of C, and its masks. */

/* Intersects A's row of tiles with B's column of tiles, by looking up each member of the shorter list. A pair
 * counts if a used column of the first is a used row of the second. Each candidate has 2^share_shift items,
 * with a list of pairs each; the first pass, without `pairs`, only counts. */
kernel void match_tiles(uint tile_count, uint share_shift, uint tile_rows,
                        global const uint *restrict c_offsets, global const uint *restrict c_columns,
                        global const uint *restrict a_offsets, global const uint *restrict a_columns,
                        global const uint2 *restrict a_outlines, global const uint *restrict b_offsets,
                        global const uint *restrict b_columns, global const uint2 *restrict b_outlines,
                        global const uint *restrict b_column_offsets,
                        global const uint2 *restrict b_column_tiles, global uint *restrict rows_of_tiles,
                        global uint *restrict counts, global const uint *restrict pair_offsets,
                        global uint2 *restrict pairs)
{
    const uint item = get_global_id(0), tile = item >> share_shift, share = item - (tile << share_shift);
    if (tile >= tile_count || (pairs && counts[item] == 0))
        return;
    const uint row = pairs ? rows_of_tiles[tile] : find_tile_row(c_offsets, tile_rows, tile);
    const uint column = c_columns[tile], a_start = a_offsets[row], a_end = a_offsets[row + 1];
    const uint b_start = b_column_offsets[column], b_end = b_column_offsets[column + 1];
    const bool walks_a = 4ul * (a_end - a_start) < b_end - b_start; /* its look-ups are further apart */
    uint count = 0;
    for (uint index = (walks_a ? a_start : b_start) + share; index < (walks_a ? a_end : b_end);
         index += 1 << share_shift) {
        uint2 pair;
        if (walks_a) {
            const uint inner = a_columns[index], end = b_offsets[inner + 1];
            pair = (uint2)(index, lower_bound(b_columns, b_offsets[inner], end, column));
            if (pair.y == end || b_columns[pair.y] != column)
                continue;
        } else {
            const uint2 listed = b_column_tiles[index];
            pair = (uint2)(lower_bound(a_columns, a_start, a_end, listed.x), listed.y);
            if (pair.x == a_end || a_columns[pair.x] != listed.x)
                continue;
        }
        if ((a_outlines[pair.x].y & b_outlines[pair.y].x) == 0)
            continue;
        if (pairs)
            pairs[pair_offsets[item] + count] = pair;
        count++;
    }
    if (!pairs)
        counts[item] = count;
    if (!pairs && share == 0)
        rows_of_tiles[tile] = row;
}

/* An item for each row of each tile: for each entry (r, k) of A's tile, row k of B's joins row r of C's. */
kernel void combine_masks(uint tile_count, uint share_shift, global const uint *restrict pair_offsets,
                          global const uint2 *restrict pairs, global const Mask *restrict a_masks,
                          global const Mask *restrict b_masks, global Mask *c_masks, global Start *c_starts,
                          global uint *sizes, local uint *scratch)
{
    const uint tile = get_global_id(0) >> TILE_SHIFT;
    const uint start = tile < tile_count ? pair_offsets[tile << share_shift] : 0;
    const uint end = tile < tile_count ? pair_offsets[(tile + 1) << share_shift] : 0;
    uint mask = 0;
    for (uint index = start; index < end; index++) {
        const uint2 pair = pairs[index];
        uint inner = a_masks[row_place(pair.x, ITEM % tile_width)];
#if tile_width == 8 && defined __ENDIAN_LITTLE__
        /* All of B's rows fit two words: spread each bit of `inner` over a byte, to select among them. */
        const uint2 rows = ((global const uint2 *)b_masks)[pair.y];
        mask |= (rows.x & ((inner & 15) * 0x204081 & 0x1010101) * 255) |
                (rows.y & ((inner >> 4) * 0x204081 & 0x1010101) * 255);
#else
        for (; inner; inner &= inner - 1)
            mask |= b_masks[row_place(pair.y, lowest_bit(inner))];
#endif
    }
#if tile_width == 8
    mask |= mask >> 16;
    mask = (mask | mask >> 8) & 255;
#endif
    store_masks(tile, tile_count, mask, c_masks, c_starts, sizes, scratch);
}

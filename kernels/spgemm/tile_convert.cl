/* Conversions between compressed rows and tiles. */

/* The pattern of tiles is a product of patterns: one that gathers the rows of each row of tiles, times the
 * matrix with each column replaced by its column of tiles. */
kernel void coarsen(uint rows, uint entries, global const uint *columns, global uint *gather_offsets,
                    global uint *gather_columns, global uint *coarse_columns)
{
    const uint index = get_global_id(0);
    if (index <= (rows + tile_width - 1) >> TILE_SHIFT)
        gather_offsets[index] = min(index << TILE_SHIFT, rows);
    if (index < rows)
        gather_columns[index] = index;
    if (index < entries)
        coarse_columns[index] = columns[index] >> TILE_SHIFT;
}

/* An item for each row of each tile. `sources` gets the row's first entry in the matrix. */
kernel void mask_tiles(uint rows, global const uint *offsets, global const uint *columns, uint tile_count,
                       global const uint *tile_offsets, global const uint *tile_columns, global Mask *masks,
                       global Start *starts, global uint *sizes, global uint *sources, local uint *scratch)
{
    const uint tile = get_global_id(0) >> TILE_SHIFT, tile_rows = (rows + tile_width - 1) >> TILE_SHIFT;
    const uint row = tile < tile_count
                         ? find_tile_row(tile_offsets, tile_rows, tile) * tile_width + ITEM % tile_width
                         : rows;
    uint mask = 0;
    if (row < rows) {
        const uint first = tile_columns[tile] << TILE_SHIFT, end = offsets[row + 1];
        uint entry = sources[get_global_id(0)] = lower_bound(columns, offsets[row], end, first);
        for (; entry < end && columns[entry] - first < tile_width; entry++)
            mask |= 1u << (columns[entry] - first);
    }
    store_masks(tile, tile_count, mask, masks, starts, sizes, scratch);
}

/* An item for each row of each tile. A tile's outline is the masks of its used rows and of its used columns.
 */
kernel void fill_tiles(uint tile_count, global const real *restrict source_values, global const uint *sources,
                       TILES(tile, ), global uint2 *outlines)
{
    const size_t place = get_global_id(0);
    const uint tile = place >> TILE_SHIFT;
    if (tile >= tile_count)
        return;
    const uint target = tile_entry_offsets[tile] + tile_starts[place], length = popcount(tile_masks[place]);
    for (uint entry = 0; entry < length; entry++)
        tile_values[target + entry] = source_values[sources[place] + entry];
    if (place % tile_width)
        return;
    uint2 outline = 0;
    for (uint row = 0; row < tile_width; row++)
        outline |= (uint2)((uint)(tile_masks[place + row] != 0) << row, tile_masks[place + row]);
    outlines[tile] = outline;
}

/* Listing the tiles by column takes two passes, between which the counts are summed. */
kernel void count_tile_columns(uint tile_count, global const uint *tile_columns, global uint *counts,
                               global uint *places)
{
    const uint tile = get_global_id(0);
    if (tile < tile_count)
        places[tile] = atomic_inc(counts + tile_columns[tile]);
}

/* A column lists the row and the number of each of its tiles, in no order. */
kernel void list_tile_columns(uint tile_count, uint tile_rows, global const uint *tile_offsets,
                              global const uint *tile_columns, global const uint *places,
                              global const uint *column_offsets, global uint2 *column_tiles)
{
    const uint tile = get_global_id(0);
    if (tile < tile_count)
        column_tiles[column_offsets[tile_columns[tile]] + places[tile]] =
            (uint2)(find_tile_row(tile_offsets, tile_rows, tile), tile);
}

/* An item for each row of the matrix. `places` gets where each tile's part starts within that row. */
kernel void measure_rows(uint rows, global const uint *restrict tile_offsets,
                         global const Mask *restrict masks, global uint *restrict places,
                         global uint *restrict counts)
{
    const uint row = get_global_id(0);
    if (row >= rows)
        return;
    uint count = 0;
#pragma unroll 8
    for (uint tile = tile_offsets[row >> TILE_SHIFT]; tile < tile_offsets[(row >> TILE_SHIFT) + 1]; tile++) {
        places[row_place(tile, row % tile_width)] = count;
        count += popcount(masks[row_place(tile, row % tile_width)]);
    }
    counts[row] = count;
}

/* UNTILE_LANES items for each row of each tile. */
#define UNTILE_LANES (device_is_processor ? 1 : 4)
kernel void untile(uint tile_count, global const uint *restrict rows_of_tiles,
                   global const uint *restrict tile_columns, TILES(tile, const),
                   global const uint *restrict places, global const uint *restrict offsets,
                   global uint *restrict columns, global real *restrict values)
{
    const size_t place = get_global_id(0) / UNTILE_LANES;
    const uint tile = place >> TILE_SHIFT, lane = ITEM % UNTILE_LANES;
    uint mask = tile < tile_count ? tile_masks[place] : 0;
    if (mask == 0)
        return;
    const uint source = tile_entry_offsets[tile] + tile_starts[place],
               first = tile_columns[tile] << TILE_SHIFT;
    const uint target = offsets[rows_of_tiles[tile] * tile_width + place % tile_width] + places[place];
    for (uint entry = 0; mask; entry += UNTILE_LANES) {
        uint own = 0;
#pragma unroll
        for (uint step = 0; step < UNTILE_LANES; step++, mask &= mask - 1)
            own = step == lane ? mask : own;
        if (own) {
            columns[target + entry + lane] = first + lowest_bit(own);
            values[target + entry + lane] = tile_values[source + entry + lane];
        }
    }
}

/* Sparse tiles. The tiles of a matrix form a compressed-row pattern. A tile has an offset into the values,
 * which it holds row by row, and each of its rows has a mask of its columns and its start within the tile. */
#if tile_width == 8
typedef uchar Mask, Start;
#define TILE_SHIFT 3
#elif tile_width == 16
typedef ushort Mask;
typedef uchar Start;
#define TILE_SHIFT 4
#else
typedef uint Mask;
typedef ushort Start;
#define TILE_SHIFT 5
#endif

/* The arguments for one tiled matrix, and the record that holds them. */
#define TILES(name, access)                                                                       \
    global access uint *restrict name##_entry_offsets, global access Mask *restrict name##_masks, \
        global access Start *restrict name##_starts, global access real *restrict name##_values
#define TILES_OF(name)                                                   \
    {                                                                    \
        name##_entry_offsets, name##_masks, name##_starts, name##_values \
    }

typedef struct {
    global const uint *entry_offsets;
    global const Mask *masks;
    global const Start *starts;
    global const real *values;
} Tiles;

INLINE size_t row_place(uint tile, uint row)
{
    return (size_t)tile * tile_width + row;
}

/* The row of tiles that holds a tile. */
INLINE uint find_tile_row(global const uint *tile_offsets, uint tile_rows, uint tile)
{
    return lower_bound(tile_offsets, 1, tile_rows, tile + 1) - 1;
}

/* Stores the masks of tiles that have an item for each row, with their starts and sizes. The whole group
 * calls it. */
INLINE void store_masks(uint tile, uint tile_count, uint mask, global Mask *masks, global Start *starts,
                        global uint *sizes, local uint *scratch)
{
    uint size;
    const uint start = team_scan(popcount(mask), tile_width, scratch, &size);
    if (tile < tile_count) {
        masks[get_global_id(0)] = mask;
        starts[get_global_id(0)] = start;
        if (ITEM % tile_width == 0)
            sizes[tile] = size;
    }
}

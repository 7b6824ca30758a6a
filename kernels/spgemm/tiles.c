#include "kernels/spgemm/tiles.h"

#define LAUNCH(program, name, items, ...) \
    SWT_SPGEMM_LAUNCH(host, program, name, items, host->integer(host, "tile_group_size"), __VA_ARGS__)
#define SCAN_SCRATCH SWT_LOCAL_ARGUMENT(2 * sizeof(cl_uint) * host->integer(host, "tile_group_size"))
#define TILES(tiles)                                                                                   \
    SWT_ARGUMENT((tiles)->entry_offsets), SWT_ARGUMENT((tiles)->masks), SWT_ARGUMENT((tiles)->starts), \
        SWT_ARGUMENT((tiles)->values)

enum { WARP_SIZE = 32 };

/* The rows of all tiles together. */
static size_t row_count(SwtHost *host, const SwtTiles *tiles)
{
    return tiles->pattern.entries * host->integer(host, "tile_width");
}

static void acquire_masks(SwtHost *host, SwtTiles *tiles)
{
    size_t width = host->integer(host, "tile_width");
    if (row_count(host, tiles) > UINT32_MAX) /* such a product has failed on an H200 */
        host->fail(host, SWT_FAULT_LIMIT,
                   "the tiles have more than %u rows in all, which is the limit; choose another method",
                   UINT32_MAX);
    tiles->masks = host->acquire(host, row_count(host, tiles) * width / CHAR_BIT);
    tiles->starts = host->acquire(host, row_count(host, tiles) * (width > 16 ? sizeof(cl_ushort) : 1));
}

void swt_tiles_release(SwtHost *host, SwtTiles *tiles)
{
    swt_device_matrix_release(host, &tiles->pattern);
    swt_packed_rows_release(host, &tiles->packed_pattern);
    SWT_SPGEMM_RELEASE(host, tiles->entry_offsets, tiles->masks, tiles->starts, tiles->values,
                       tiles->outlines, tiles->column_offsets, tiles->column_tiles, tiles->rows_of_tiles);
    *tiles = (SwtTiles){0};
}

static SwtDeviceMatrix find_tiles(SwtHost *host, const SwtDeviceMatrix *matrix)
{
    cl_uint width = host->integer(host, "tile_width"), tile_rows = (matrix->rows + width - 1) / width;
    SwtDeviceMatrix gather = {tile_rows,
                              matrix->rows,
                              matrix->rows,
                              swt_spgemm_words(host, tile_rows + 1),
                              swt_spgemm_words(host, matrix->rows),
                              NULL};
    SwtDeviceMatrix coarse = {matrix->rows,    (matrix->width + width - 1) / width,     matrix->entries,
                              matrix->offsets, swt_spgemm_words(host, matrix->entries), NULL};
    LAUNCH("tiles", "coarsen", MAX(matrix->rows + 1, matrix->entries), SWT_ARGUMENT(matrix->rows),
           SWT_ARGUMENT(matrix->entries), SWT_ARGUMENT(matrix->columns), SWT_ARGUMENT(gather.offsets),
           SWT_ARGUMENT(gather.columns), SWT_ARGUMENT(coarse.columns));
    SwtDeviceMatrix pattern = swt_spgemm_binned(host, &gather, &coarse);
    SWT_SPGEMM_RELEASE(host, gather.offsets, gather.columns, coarse.columns);
    return pattern;
}

static SwtTiles make_tiles(SwtHost *host, const SwtDeviceMatrix *matrix)
{
    SwtTiles tiles = {matrix->rows, matrix->width, matrix->entries, .pattern = find_tiles(host, matrix)};
    cl_uint count = tiles.pattern.entries;
    cl_mem sizes = swt_spgemm_words(host, count), sources = swt_spgemm_words(host, row_count(host, &tiles));
    acquire_masks(host, &tiles);
    LAUNCH("tiles", "mask_tiles", row_count(host, &tiles), SWT_ARGUMENT(matrix->rows),
           SWT_ARGUMENT(matrix->offsets), SWT_ARGUMENT(matrix->columns), SWT_ARGUMENT(count),
           SWT_ARGUMENT(tiles.pattern.offsets), SWT_ARGUMENT(tiles.pattern.columns),
           SWT_ARGUMENT(tiles.masks), SWT_ARGUMENT(tiles.starts), SWT_ARGUMENT(sizes), SWT_ARGUMENT(sources),
           SCAN_SCRATCH);
    tiles.entry_offsets = swt_spgemm_scan(host, sizes, count);
    tiles.values = host->acquire(host, matrix->entries * swt_spgemm_value_bytes(host));
    tiles.outlines = host->acquire(host, count * sizeof(cl_uint2));
    LAUNCH("tiles", "fill_tiles", row_count(host, &tiles), SWT_ARGUMENT(count), SWT_ARGUMENT(matrix->values),
           SWT_ARGUMENT(sources), TILES(&tiles), SWT_ARGUMENT(tiles.outlines));
    SWT_SPGEMM_RELEASE(host, sizes, sources);
    return tiles;
}

static void list_by_column(SwtHost *host, SwtTiles *tiles)
{
    const SwtDeviceMatrix *pattern = &tiles->pattern;
    cl_mem counts = swt_spgemm_words(host, pattern->width), places = swt_spgemm_words(host, pattern->entries);
    host->fill(host, counts, 0, pattern->width * sizeof(cl_uint), 0);
    LAUNCH("tiles", "count_tile_columns", pattern->entries, SWT_ARGUMENT(pattern->entries),
           SWT_ARGUMENT(pattern->columns), SWT_ARGUMENT(counts), SWT_ARGUMENT(places));
    tiles->column_offsets = swt_spgemm_scan(host, counts, pattern->width);
    tiles->column_tiles = host->acquire(host, pattern->entries * sizeof(cl_uint2));
    LAUNCH("tiles", "list_tile_columns", pattern->entries, SWT_ARGUMENT(pattern->entries),
           SWT_ARGUMENT(pattern->rows), SWT_ARGUMENT(pattern->offsets), SWT_ARGUMENT(pattern->columns),
           SWT_ARGUMENT(places), SWT_ARGUMENT(tiles->column_offsets), SWT_ARGUMENT(tiles->column_tiles));
    SWT_SPGEMM_RELEASE(host, counts, places);
}

SwtTiledOperands swt_tiled_operands(SwtHost *host, const SwtDeviceMatrix *a, const SwtDeviceMatrix *b)
{
    SwtTiledOperands operands = {.b = make_tiles(host, b)};
    list_by_column(host, &operands.b);
    operands.b.packed_pattern = swt_packed_rows(host, &operands.b.pattern);
    operands.a = a->offsets == b->offsets ? operands.b : make_tiles(host, a);
    return operands;
}

void swt_tiled_operands_release(SwtHost *host, SwtTiledOperands *operands)
{
    if (operands->a.pattern.offsets != operands->b.pattern.offsets)
        swt_tiles_release(host, &operands->a);
    swt_tiles_release(host, &operands->b);
    operands->a = operands->b;
}

/* The tiles of A and B that meet in each tile of C. */
typedef struct {
    cl_uint share_shift, lists; /* each tile has 2^share_shift lists */
    cl_mem counts, offsets, pairs;
} Matches;

static void match_tiles(SwtHost *host, const SwtTiledOperands *operands, const SwtTiles *c,
                        const Matches *matches)
{
    const SwtTiles *a = &operands->a, *b = &operands->b;
    LAUNCH("tiles", "match_tiles", matches->lists, SWT_ARGUMENT(c->pattern.entries),
           SWT_ARGUMENT(matches->share_shift), SWT_ARGUMENT(c->pattern.rows),
           SWT_ARGUMENT(c->pattern.offsets), SWT_ARGUMENT(c->pattern.columns),
           SWT_ARGUMENT(a->pattern.offsets), SWT_ARGUMENT(a->pattern.columns), SWT_ARGUMENT(a->outlines),
           SWT_ARGUMENT(b->pattern.offsets), SWT_ARGUMENT(b->pattern.columns), SWT_ARGUMENT(b->outlines),
           SWT_ARGUMENT(b->column_offsets), SWT_ARGUMENT(b->column_tiles), SWT_ARGUMENT(c->rows_of_tiles),
           SWT_ARGUMENT(matches->counts), SWT_ARGUMENT(matches->offsets), SWT_ARGUMENT(matches->pairs));
}

SwtTiles swt_tiles_multiply(SwtHost *host, const SwtTiledOperands *operands)
{
    const SwtTiles *a = &operands->a, *b = &operands->b;
    SwtTiles c = {a->rows, b->width,
                  .pattern = swt_spgemm_packed(host, &a->pattern, &b->pattern, b->packed_pattern)};
    cl_uint count = c.pattern.entries;

    c.rows_of_tiles = swt_spgemm_words(host, count);
    Matches matches = {.share_shift = g_bit_storage(host->integer(host, "match_items")) - 1};
    while ((uint64_t)count << matches.share_shift > SWT_MATRIX_MAX_ENTRIES)
        matches.share_shift--;
    matches.lists = count << matches.share_shift;
    matches.counts = swt_spgemm_words(host, matches.lists);
    match_tiles(host, operands, &c, &matches);
    matches.offsets = swt_spgemm_scan(host, matches.counts, matches.lists);
    matches.pairs = host->acquire(
        host, swt_spgemm_total(host, matches.offsets, matches.lists, "pairs of tiles") * sizeof(cl_uint2));
    match_tiles(host, operands, &c, &matches);

    cl_mem sizes = matches.counts;
    acquire_masks(host, &c);
    LAUNCH("tiles", "combine_masks", row_count(host, &c), SWT_ARGUMENT(count),
           SWT_ARGUMENT(matches.share_shift), SWT_ARGUMENT(matches.offsets), SWT_ARGUMENT(matches.pairs),
           SWT_ARGUMENT(a->masks), SWT_ARGUMENT(b->masks), SWT_ARGUMENT(c.masks), SWT_ARGUMENT(c.starts),
           SWT_ARGUMENT(sizes), SCAN_SCRATCH);
    c.entry_offsets = swt_spgemm_scan(host, sizes, count);
    c.entries = swt_spgemm_total(host, c.entry_offsets, count, "entries");

    size_t width = host->integer(host, "tile_width");
    size_t items =
        host->integer(host, "matrix_instructions") ? WARP_SIZE : width * host->integer(host, "row_items");
    cl_uint sparse_limit = width * width * host->integer(host, "sparse_percent") / 100;
    c.values = host->acquire(host, c.entries * swt_spgemm_value_bytes(host));
    LAUNCH("tile_values", "multiply_tiles", count * items, SWT_ARGUMENT(count),
           SWT_ARGUMENT(matches.share_shift), SWT_ARGUMENT(sparse_limit), SWT_ARGUMENT(matches.offsets),
           SWT_ARGUMENT(matches.pairs), TILES(a), TILES(b), TILES(&c));
    SWT_SPGEMM_RELEASE(host, matches.counts, matches.offsets, matches.pairs);
    return c;
}

SwtDeviceMatrix swt_tiles_to_rows(SwtHost *host, const SwtTiles *product)
{
    size_t lanes = host->integer(host, "device_is_processor") ? 1 : 4;
    cl_mem places = swt_spgemm_words(host, row_count(host, product)),
           counts = swt_spgemm_words(host, product->rows);
    LAUNCH("tiles", "measure_rows", product->rows, SWT_ARGUMENT(product->rows),
           SWT_ARGUMENT(product->pattern.offsets), SWT_ARGUMENT(product->masks), SWT_ARGUMENT(places),
           SWT_ARGUMENT(counts));
    SwtDeviceMatrix c = {product->rows, product->width,
                         .offsets = swt_spgemm_scan(host, counts, product->rows)};
    swt_device_matrix_allocate(host, &c, product->entries, true);
    LAUNCH("tiles", "untile", row_count(host, product) * lanes, SWT_ARGUMENT(product->pattern.entries),
           SWT_ARGUMENT(product->rows_of_tiles), SWT_ARGUMENT(product->pattern.columns), TILES(product),
           SWT_ARGUMENT(places), SWT_ARGUMENT(c.offsets), SWT_ARGUMENT(c.columns), SWT_ARGUMENT(c.values));
    SWT_SPGEMM_RELEASE(host, places, counts);
    return c;
}

SwtDeviceMatrix swt_spgemm_tiled(SwtHost *host, const SwtDeviceMatrix *a, const SwtDeviceMatrix *b)
{
    SwtTiledOperands operands = swt_tiled_operands(host, a, b);
    SwtTiles product = swt_tiles_multiply(host, &operands);
    swt_tiled_operands_release(host, &operands);
    SwtDeviceMatrix c = swt_tiles_to_rows(host, &product);
    swt_tiles_release(host, &product);
    return c;
}

/* TileSpGEMM: matrices of sparse tiles on the device, as tile_format.cl describes them. All tiles have the
 * present configuration's width. */
#pragma once

#include "kernels/spgemm/methods.h"

typedef struct {
    cl_uint rows, width, entries;
    SwtDeviceMatrix pattern; /* of the tiles */
    cl_mem entry_offsets, masks, starts, values;
    cl_mem outlines;                     /* of an operand */
    cl_mem column_offsets, column_tiles; /* of a right operand */
    SwtPackedRows packed_pattern;        /* likewise */
    cl_mem rows_of_tiles;                /* of a product */
} SwtTiles;

/* The operands of a product. They share their buffers if they are one matrix. */
typedef struct {
    SwtTiles a, b;
} SwtTiledOperands;

SwtTiledOperands swt_tiled_operands(SwtHost *host, const SwtDeviceMatrix *a, const SwtDeviceMatrix *b);
void swt_tiled_operands_release(SwtHost *host, SwtTiledOperands *operands);

/* Some of the product's tiles may be empty. */
SwtTiles swt_tiles_multiply(SwtHost *host, const SwtTiledOperands *operands);

SwtDeviceMatrix swt_tiles_to_rows(SwtHost *host, const SwtTiles *product);
void swt_tiles_release(SwtHost *host, SwtTiles *tiles);

/* Expressions of the input's features and the device: what each method allows, and when it is the default. */
#pragma once

/* The zeros that pad a tile would turn an infinity into NaN. */
#define HAS_MATRIX_INSTRUCTIONS "(device_nvidia_major >= 8 and double_precision and all_finite)"

#define FITS_INTERLEAVED "(b_longest_row <= 64 and (inner + 32) * (b_longest_row + 1) < 2**31)"

/* A group sorts 8 products or 4 of A's entries for each item, in a power of two of slots, whose number shares
 * 32 bits with a column. */
#define SLOTS "max(most_row_products, 2 * a_longest_row, 16)"
#define FITS_SORTED(items) "(" SLOTS " <= 8 * " items " and 2 * " SLOTS " * columns < 2**32)"

/* Neighbouring rows of A select neighbouring rows of B, so items side by side load the same lines of the
 * cache. */
#define IS_LOCAL "a_entries_per_tile >= 2"

/* Merging visits each entry of A's longest row for each entry of C, and six visits cost what binning spends
 * on a product. One item merges the heaviest row, which must end by the time that the full device has done
 * the rest, or that binning's further launches take: 32 entries. */
#define REPAYS_MERGING                                                        \
    "(" IS_LOCAL " and a_longest_row <= min(32, 6 * products_per_entry) and " \
    "most_row_products <= products_per_entry * (32 + products / (1024 * device_compute_units)))"

/* Up to what one warp can sort, trees do not repay the packing of B and the binning. */
#define REPAYS_SORTING \
    "(mean_row_products <= 256 and device_max_group_size >= 128 and " FITS_SORTED("128") ")"

/* Tiles cost as much as rows at 50 entries each, and less in proportion as they are fuller. What they save
 * must repay their many launches, or half as many when prepared. Even rows keep the pairs of tiles within
 * their limit. */
#define REPAYS_TILING                                                                                    \
    "(" HAS_MATRIX_INSTRUCTIONS " and row_products_variation < 1 and products < 4 * 10**9 and "          \
    "products * (1 - 50 / max(min(a_entries_per_tile, b_entries_per_tile), 1)) * (1 + prepared) >= 5 * " \
    "10**7)"

/* A table is at most 70% full, since a warp waits for its longest search. */
#define USUAL_SLOTS \
    "min([s for s in [16, 32, 64, 128, 256, 512] if 0.7 * s >= longest_row_estimate] + [1024])"

/* A team covers most of a usual row of B, and has an item for 16 slots. Where the rows are too few to fill
 * the device, it grows until an item has 8 products. */
#define USUAL_TEAM                                                                                  \
    "min([t for t in [2, 4, 8, 16] if 5 * t * a_entries >= 3 * products and 16 * t >= " USUAL_SLOTS \
    " and (t * rows >= 2048 * device_compute_units or 8 * t >= mean_row_products)] + [32])"

/* A slot's number shares 32 bits with a column, and a team has at least four slots for each item. */
#define FITS_KEYS(slots, team) "max(" slots ", 4 * " team ") * columns < 2**32"

/* The device holds all tables in two turns, so launches and waits take most of the time. */
#define HAS_FEW_SLOTS "rows * " USUAL_SLOTS " <= 32768 * device_compute_units"

/* Slots cost whether they are used or not, a team of many items idles on short rows of B, and all groups wait
 * for an earlier one with a heavy row. Where no products meet, only the smallest tables beat sorting. Rows of
 * one length, as in stencils, merge faster. */
#define USES_SLOTS                                                                                          \
    "(" USUAL_SLOTS " <= min(4 * mean_row_products, 32 * products / max(a_entries, 1)) and "                \
    "most_row_products <= 8 * mean_row_products and (products_per_entry >= 1.15 or " USUAL_SLOTS " <= 32) " \
    "and not (" REPAYS_MERGING " and a_mean_row >= 0.9 * a_longest_row) and not " REPAYS_TILING ")"

/* One team takes the heaviest row step by step, and as in merging that must end in time. */
#define HASHES_IN_TIME \
    "max(a_longest_row, most_row_products / 32) <= 256 + products / (256 * device_compute_units)"

/* Larger tables leave room for too few warps. */
#define FITS_HASHED "device_nvidia_major >= 6 and " USUAL_SLOTS " <= 512 and " FITS_KEYS(USUAL_SLOTS, "32")
#define REPAYS_HASHING "(" FITS_HASHED " and " HASHES_IN_TIME " and (" HAS_FEW_SLOTS " or " USES_SLOTS "))"

/* The dense method clears memory for each column and worker, a twentieth as much with ranks as with sums. */
#define REPAYS_CLEARING(share) \
    "(columns * device_compute_units <= " share " * min(16 * products + 10**6, 10**8))"
#define FITS_DENSE REPAYS_CLEARING("20")

/* A processor merges well only what it keeps in registers, and where it foresees the branches. */
#define PROCESSOR_METHOD                                                                                   \
    "'merge' if a_longest_row <= 8 and b_longest_row <= 32 and (" IS_LOCAL " or not " FITS_DENSE ") else " \
    "'dense' if " FITS_DENSE " else 'binned'"
#define GPU_METHOD                                                                                       \
    "'hashed' if " REPAYS_HASHING " else 'merge' if " REPAYS_MERGING " else 'sorted' if " REPAYS_SORTING \
    " else 'tiled' if " REPAYS_TILING " else 'binned'"

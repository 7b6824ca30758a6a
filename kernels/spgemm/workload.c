/* The spgemm workload's space, defaults and programs. */
#include "kernels/spgemm/job.h"

static const char common[] = {
#include "kernels/spgemm/common.inc"
};
static const char scan[] = {
#include "kernels/spgemm/scan.inc"
};
static const char binned_plan[] = {
#include "kernels/spgemm/binned_plan.inc"
};
static const char binned_rows[] = {
#include "kernels/spgemm/binned_rows.inc"
};
static const char binned_tree[] = {
#include "kernels/spgemm/binned_tree.inc"
};
static const char binned_short[] = {
#include "kernels/spgemm/binned_short.inc"
};
static const char binned_team[] = {
#include "kernels/spgemm/binned_team.inc"
};
static const char binned[] = {
#include "kernels/spgemm/binned.inc"
};
static const char sort[] = {
#include "kernels/spgemm/sort.inc"
};
static const char hashed[] = {
#include "kernels/spgemm/hashed.inc"
};
static const char sorted[] = {
#include "kernels/spgemm/sorted.inc"
};
static const char merge[] = {
#include "kernels/spgemm/merge.inc"
};
static const char dense[] = {
#include "kernels/spgemm/dense.inc"
};
static const char tile_format[] = {
#include "kernels/spgemm/tile_format.inc"
};
static const char tile_convert[] = {
#include "kernels/spgemm/tile_convert.inc"
};
static const char tile_structure[] = {
#include "kernels/spgemm/tile_structure.inc"
};
static const char tile_values[] = {
#include "kernels/spgemm/tile_values.inc"
};

#define IS_BINNED "method == 'binned'"
#define IS_SORTED "method == 'sorted'"
#define IS_HASHED "method == 'hashed'"
#define IS_MERGE "method == 'merge'"
#define IS_DENSE "method == 'dense'"
#define IS_TILED "method == 'tiled'"
#define HAS_TEAMS "method in ['binned', 'sorted']"
#define GROUP_SIZES(list) "[size for size in " list " if size <= device_max_group_size]"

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

/* Slots cost whether they are used or not, and a team of many items idles on short rows of B. Where no
 * products meet, only the smallest tables beat sorting. Rows of one length, as in stencils, merge faster. */
#define USES_SLOTS                                                                           \
    "(" USUAL_SLOTS " <= min(4 * mean_row_products, 32 * products / max(a_entries, 1)) and " \
    "(products_per_entry >= 1.15 or " USUAL_SLOTS " <= 32) and "                             \
    "not (" REPAYS_MERGING " and a_mean_row >= 0.9 * a_longest_row) and not " REPAYS_TILING ")"

/* Larger tables leave room for too few warps. */
#define REPAYS_HASHING                           \
    "(device_nvidia_major >= 6 and " USUAL_SLOTS \
    " <= 512 and " FITS_KEYS(USUAL_SLOTS, "32") " and (" HAS_FEW_SLOTS " or " USES_SLOTS "))"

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
    " else "                                                                                             \
    "'tiled' if " REPAYS_TILING " else 'binned'"

static const SwtWorkloadParameter parameters[] = {
    {"method", "['binned', 'sorted', 'hashed', 'merge', 'dense', 'tiled']",
     .default_value = "(" PROCESSOR_METHOD ") if device_is_processor else " GPU_METHOD},
    {"inline_ptx", "[0, 1]", "1 if device_nvidia_major >= 6 else 0",
     .when = "method in ['binned', 'sorted', 'hashed', 'tiled']"},
    /* A guess goes by mean rows, and would fail where B's differ widely. */
    {"guesses_size", "[0, 1]", "1 if b_longest_row <= 16 * b_mean_row and not device_is_processor else 0",
     .when = "method in ['binned', 'sorted', 'merge']"},
    {"register_limit",
     "[''] + (['-cl-nv-maxrregcount=40', '-cl-nv-maxrregcount=48', '-cl-nv-maxrregcount=64'] if "
     "device_is_nvidia else [])",
     "'-cl-nv-maxrregcount=64' if device_is_nvidia else ''",
     .when = "method in ['binned', 'sorted', 'hashed']", .is_flag = true},
    {"unit_groups", "[8, 16, 32, 64, 256]", "32", .when = HAS_TEAMS},

    /* Heavy rows gain more from a large group and its memory than light ones lose. */
    {"group_size", GROUP_SIZES("[32, 64, 128, 256, 512]"),
     "32 if device_is_processor or device_max_group_size < 256 else 256 if device_local_memory_bytes >= "
     "48000 else 128",
     .when = IS_BINNED, .sets_group_size = true},
    {"item_bytes", "[24, 72, 96, 128, 160, 256, 512]", "512 if device_is_processor else 160",
     .when = IS_BINNED},
    {"batch_size", "[1, 2, 4]", "1 if device_is_processor else 4", .when = "method in ['binned', 'hashed']"},
    {"window_length", "[0, 4, 16, 64, 256, 1024]", "64", .when = IS_BINNED},

    {"sorted_group_size", GROUP_SIZES("[32, 64, 128, 256]"), "min(128, device_max_group_size)",
     .when = IS_SORTED, .sets_group_size = true},

    {"team_size", "[2, 4, 8, 16, 32]", USUAL_TEAM, .when = IS_HASHED},
    {"table_slots", "[16, 32, 64, 128, 256, 512, 1024]", USUAL_SLOTS, .when = IS_HASHED},
    {"hashed_group_size", GROUP_SIZES("[32, 64, 128, 256]"),
     "32 if device_nvidia_major < 6 else 128 if " USUAL_SLOTS " <= 512 else 64", .when = IS_HASHED,
     .sets_group_size = true},

    {"merge_group_size", GROUP_SIZES("[32, 64, 128, 256]"),
     "min(128 if device_is_processor else 64, device_max_group_size)", .when = IS_MERGE,
     .sets_group_size = true},
    /* The copy, which is padded to B's longest row, pays if each word of it is read three times. */
    {"merge_interleaves", "[0, 1]",
     "1 if not device_is_processor and " FITS_INTERLEAVED
     " and products >= 3 * inner * (b_longest_row + 1) else 0",
     .when = IS_MERGE},

    /* Ranks cost more for each product, and sums for each entry that has no neighbour, as when a tile has
       less than one for each row. They meet at about four products. */
    {"dense_ranks", "[0, 1]",
     "1 if (products_per_entry < 4 and b_entries_per_tile < 16) or not " REPAYS_CLEARING("1") " else 0",
     .when = IS_DENSE},

    {"tile_width", "[8, 16, 32]", "16 if device_is_processor else 8", .when = IS_TILED},
    {"tile_group_size", GROUP_SIZES("[32, 64, 128, 256, 512]"), "min(128, device_max_group_size)",
     .when = IS_TILED, .sets_group_size = true},
    {"match_items", "[1, 2, 4, 8, 16]", "1 if device_is_processor else 4", .when = IS_TILED},
    {"matrix_instructions", "[0, 1]", "1 if " HAS_MATRIX_INSTRUCTIONS " else 0", .when = IS_TILED},
    {"row_items", "[1, 2, 4]", "1", .when = IS_TILED " and not matrix_instructions"},
    {"sparse_percent", "[0, 12, 25, 50, 75, 100]", "75 if device_is_processor else 12",
     .when = IS_TILED " and not matrix_instructions"},
    {0},
};

static const char *const conditions[] = {
    "method != 'merge' or a_longest_row <= 32",
    (FITS_INTERLEAVED " or not merge_interleaves"),
    "merge_group_size * 212 + 64 <= device_local_memory_bytes",
    "method != 'dense' or device_is_processor",
    "group_size * (item_bytes + (16 if inline_ptx else 24)) + 256 <= device_local_memory_bytes",
    /* PoCL 3.1 miscompiles barriers in several arms of a branch. */
    ("method != 'sorted' or (not device_is_processor and " FITS_SORTED("sorted_group_size") ")"),
    ("method != 'hashed' or (not device_is_processor and (inline_ptx or hashed_group_size == 32) "
     "and " FITS_KEYS("table_slots", "team_size") ")"),
    "method != 'hashed' or longest_row_estimate <= min(table_slots, 16 * team_size)",
    ("method != 'hashed' or hashed_group_size * (12 * max(table_slots / team_size, 4) + 48) + 2304 <= "
     "device_local_memory_bytes"),
    "tile_width * row_items <= tile_group_size",
    "device_nvidia_major >= 6 or not inline_ptx",
    (HAS_MATRIX_INSTRUCTIONS " or not matrix_instructions"),
    NULL,
};

/* PoCL prints a line when it cannot unroll a loop, unless warnings are off. */
#define SOURCES(...) .sources = (const char *const[]){common, __VA_ARGS__, NULL}, .options = "-w"

#define BINNED(prelude)                                                                               \
    SOURCES(prelude, binned_plan, binned_rows, binned_team, binned_tree, sort, binned_short, binned), \
        .reads = "double_precision device_is_processor inline_ptx group_size register_limit batch_size"

static const SwtWorkloadProgram programs[] = {
    {"scan", SOURCES(scan), .reads = "device_is_processor"},
    {"binned", BINNED("#define HAS_VALUES 1\n"), .when = IS_BINNED},
    {"binned_patterns", BINNED("#define HAS_VALUES 0\n"), .when = IS_TILED},
    {"sorted",
     SOURCES("#define HAS_VALUES 1\n#define group_size sorted_group_size\n", binned_plan, binned_team, sort,
             binned_short, sorted),
     .reads = "double_precision device_is_processor inline_ptx sorted_group_size register_limit",
     .when = IS_SORTED},
    {"hashed", SOURCES(sort, hashed),
     .reads = "double_precision inline_ptx team_size table_slots batch_size register_limit",
     .when = IS_HASHED},
    {"merge", SOURCES(merge), .reads = "double_precision device_is_processor a_longest_row merge_interleaves",
     .when = IS_MERGE},
    {"dense", SOURCES(dense), .reads = "double_precision dense_ranks", .when = IS_DENSE},
    {"tiles", SOURCES(tile_format, tile_convert, tile_structure),
     .reads = "double_precision device_is_processor inline_ptx tile_width", .when = IS_TILED},
    {"tile_values", SOURCES(tile_format, tile_values),
     .reads = "double_precision tile_width row_items matrix_instructions", .when = IS_TILED},
    {0},
};

const SwtWorkload swt_spgemm_workload = {
    .version = SWT_WORKLOAD_VERSION,
    .name = "spgemm",
    .settings = (const char *const[]){"transpose", "precision", "prepared", NULL},
    .parameters = parameters,
    .conditions = conditions,
    .programs = programs,
    .load = swt_spgemm_load,
    .upload = swt_spgemm_upload,
    .reset = swt_spgemm_reset,
    .run = swt_spgemm_run,
    .verify = swt_spgemm_verify,
    .unload = swt_spgemm_unload,
};

/* The spgemm workload's space and programs. */
#include "kernels/spgemm/job.h"
#include "kernels/spgemm/rules.h"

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

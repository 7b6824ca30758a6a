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
static const char binned_held[] = {
#include "kernels/spgemm/binned_held.inc"
};
static const char binned_team[] = {
#include "kernels/spgemm/binned_team.inc"
};
static const char binned[] = {
#include "kernels/spgemm/binned.inc"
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
#define IS_MERGE "method == 'merge'"
#define IS_DENSE "method == 'dense'"
#define IS_TILED "method == 'tiled'"
#define USES_BINS "method in ['binned', 'tiled']"
#define GROUP_SIZES(list) "[size for size in " list " if size <= device_max_group_size]"

/* The zeros that pad a tile would turn an infinity into NaN. */
#define HAS_MATRIX_INSTRUCTIONS "(device_nvidia_major >= 8 and double_precision and all_finite)"

/* Interleaving pads B's rows to the longest. It pays if neighbouring rows of A select neighbouring rows of B,
 * and there are enough of them to fill the device. */
#define FITS_INTERLEAVED "(b_longest_row <= 64 and (inner + 32) * (b_longest_row + 1) < 2**31)"
#define REPAYS_INTERLEAVING                                                                        \
    "(" FITS_INTERLEAVED " and not device_is_processor and b_longest_row <= 1.5 * b_mean_row and " \
    "a_entries_per_tile >= 8 and rows >= 256 * device_compute_units)"

/* The dense method clears memory for each column and worker, a twentieth as much with ranks as with sums, and
 * tiles take many launches: the products must repay them. */
#define REPAYS_CLEARING(share) \
    "(columns * device_compute_units <= " share " * min(16 * products + 10**6, 10**8))"
#define DEFAULT_METHOD                                                                                       \
    "'merge' if a_longest_row <= 8 and b_longest_row <= 32 else "                                            \
    "'dense' if device_is_processor and " REPAYS_CLEARING(                                                   \
        "20") " else "                                                                                       \
              "'merge' if a_longest_row <= 32 and " REPAYS_INTERLEAVING " and products_per_entry >= 2 else " \
              "'tiled' if " HAS_MATRIX_INSTRUCTIONS                                                          \
              " and min(a_entries_per_tile, b_entries_per_tile) >= 48 and "                                  \
              "row_products_variation < 1 and (5 * 10**7 if prepared else 2 * 10**8) <= products < 4 * "     \
              "10**9 "                                                                                       \
              "else 'binned'"

/* Rows of C that are small and alike get small groups. If they are also light, more groups repay fewer
 * registers. */
#define HAS_EVEN_ROWS \
    "(max(a_longest_row, b_longest_row) <= 256 and most_row_products < 20000 and mean_row_span < 10**5)"
#define HAS_LIGHT_ROWS "(" HAS_EVEN_ROWS " and mean_row_products < 2000)"

#define DEFAULT_GROUP_SIZE                                           \
    "32 if device_is_processor or device_max_group_size < 256 else " \
    "128 if device_local_memory_bytes < 48000 or " HAS_EVEN_ROWS " else 256"

static const SwtWorkloadParameter parameters[] = {
    {"method", "['binned', 'merge', 'dense', 'tiled']", .default_value = DEFAULT_METHOD},
    {"inline_ptx", "[0, 1]", "1 if device_nvidia_major >= 6 else 0", .when = USES_BINS},

    {"group_size", GROUP_SIZES("[32, 64, 128, 256, 512]"), DEFAULT_GROUP_SIZE, .when = IS_BINNED,
     .sets_group_size = true},
    {"register_limit",
     "[''] + (['-cl-nv-maxrregcount=48', '-cl-nv-maxrregcount=64'] if device_is_nvidia else [])",
     "'' if not device_is_nvidia else '-cl-nv-maxrregcount=48' if " HAS_LIGHT_ROWS
     " else '-cl-nv-maxrregcount=64'",
     .when = IS_BINNED, .is_flag = true},
    {"item_bytes", "[24, 48, 64, 72, 96, 128, 160, 256, 352, 512]",
     "512 if device_is_processor else 128 if " HAS_EVEN_ROWS " else 160", .when = IS_BINNED},
    {"item_products", "[4, 8, 16, 32, 64, 128, 256, 1024]",
     "1024 if device_is_processor else 64 if products < 10**8 else 128", .when = IS_BINNED},
    {"batch_size", "[1, 2, 4]", "1 if device_is_processor else 2 if " HAS_LIGHT_ROWS " else 4",
     .when = IS_BINNED},
    {"held_products", "[0, 4, 8]",
     "8 if mean_row_span > 10**5 and products_per_entry < 2 and not device_is_processor else 0",
     .when = IS_BINNED},
    {"window_length", "[0, 4, 16, 64, 256, 1024]", "64 if products < 10**8 else 16", .when = IS_BINNED},
    {"unit_groups", "[8, 16, 32, 64, 256, 1024]",
     "32 if products < 2 * 10**7 else 64 if products < 10**8 else 256", .when = IS_BINNED},
    {"guesses_size", "[0, 1]", "1 if b_longest_row <= 16 * b_mean_row and not device_is_processor else 0",
     .when = IS_BINNED},
    {"private_length", "[0, 16, 32]", "16", .when = IS_BINNED " and inline_ptx"},

    {"merge_group_size", GROUP_SIZES("[32, 64, 128, 256]"),
     "min(128 if device_is_processor else 64, device_max_group_size)", .when = IS_MERGE,
     .sets_group_size = true},
    {"merge_interleaves", "[0, 1]", "1 if " REPAYS_INTERLEAVING " else 0", .when = IS_MERGE},
    {"merge_stages", "[0, 1]", "0 if device_is_processor else 1", .when = IS_MERGE},

    {"dense_ranks", "[0, 1]",
     "1 if (products_per_entry < 3 and mean_row_span > 10**4) or not " REPAYS_CLEARING("1") " else 0",
     .when = IS_DENSE},
    {"worker_chunks", "[4, 16, 64, 256]", "64", .when = IS_DENSE},

    {"tile_width", "[8, 16, 32]", "16 if device_is_processor else 8", .when = IS_TILED},
    {"tile_group_size", GROUP_SIZES("[32, 64, 128, 256, 512]"), "min(128, device_max_group_size)",
     .when = IS_TILED, .sets_group_size = true},
    {"match_items", "[1, 2, 4, 8, 16]", "1 if device_is_processor else 8 if products < 10**8 else 2",
     .when = IS_TILED},
    {"matrix_instructions", "[0, 1]", "1 if " HAS_MATRIX_INSTRUCTIONS " else 0", .when = IS_TILED},
    {"row_items", "[1, 2, 4]", "1", .when = IS_TILED " and not matrix_instructions"},
    {"sparse_percent", "[0, 12, 25, 50, 75, 100]", "75 if device_is_processor else 12",
     .when = IS_TILED " and not matrix_instructions"},
    {0},
};

static const char *const conditions[] = {
    "method != 'merge' or a_longest_row <= 32",
    (FITS_INTERLEAVED " or not merge_interleaves"),
    "merge_group_size * 212 * merge_stages + 64 <= device_local_memory_bytes",
    "method != 'dense' or device_is_processor",
    "group_size * (item_bytes + (16 if inline_ptx else 24)) + 256 <= device_local_memory_bytes",
    "not (device_is_processor and held_products)", /* PoCL 3.1 miscompiles barriers in both arms of a branch
                                                    */
    "tile_width * row_items <= tile_group_size",
    "device_nvidia_major >= 6 or not inline_ptx",
    (HAS_MATRIX_INSTRUCTIONS " or not matrix_instructions"),
    NULL,
};

/* PoCL prints a line when it cannot unroll a loop, unless warnings are off. */
#define SOURCES(...) .sources = (const char *const[]){common, __VA_ARGS__, NULL}, .options = "-w"

#define BINNED(prelude, more)                                                                  \
    SOURCES(prelude, binned_plan, binned_rows, binned_team, binned_tree, binned_held, binned), \
        .reads =                                                                               \
            "double_precision device_is_processor inline_ptx group_size register_limit batch_size " more

static const SwtWorkloadProgram programs[] = {
    {"scan", SOURCES(scan), .reads = "device_is_processor"},
    {"binned", BINNED("#define HAS_VALUES 1\n", "held_products"), .when = IS_BINNED},
    {"binned_patterns", BINNED("#define HAS_VALUES 0\n#define held_products 0\n", ""), .when = IS_TILED},
    {"merge", SOURCES(merge), .reads = "double_precision a_longest_row merge_interleaves merge_stages",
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

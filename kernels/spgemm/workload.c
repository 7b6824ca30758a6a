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

/* The dense method clears a sum for each column and worker, and tiles take many launches: the products must
 * repay them. */
#define DEFAULT_METHOD                                                                                  \
    "'merge' if a_longest_row <= 8 and b_longest_row <= 32 else "                                       \
    "'dense' if device_is_processor and "                                                               \
    "columns * device_compute_units <= min(16 * products + 10**6, 10**8) else "                         \
    "'tiled' if " HAS_MATRIX_INSTRUCTIONS " and min(a_entries_per_tile, b_entries_per_tile) >= 48 and " \
    "row_products_variation < 1 and (3 * 10**7 if prepared else 2 * 10**8) <= products < 4 * 10**9 "    \
    "else 'binned'"

#define DEFAULT_GROUP_SIZE                                                                               \
    "32 if device_is_processor or device_max_group_size < 256 else "                                     \
    "128 if device_local_memory_bytes < 36000 or (most_row_products < 20000 and mean_row_span < 10**5) " \
    "else 256"

static const SwtWorkloadParameter parameters[] = {
    {"method", "['binned', 'merge', 'dense', 'tiled']", .default_value = DEFAULT_METHOD},
    {"inline_ptx", "[0, 1]", "1 if device_nvidia_major >= 6 else 0", .when = USES_BINS},

    {"group_size", GROUP_SIZES("[32, 64, 128, 256, 512, 1024]"), DEFAULT_GROUP_SIZE, .when = IS_BINNED,
     .sets_group_size = true},
    {"register_limit",
     "[''] + (['-cl-nv-maxrregcount=40', '-cl-nv-maxrregcount=48', '-cl-nv-maxrregcount=64'] "
     "if device_is_nvidia else [])",
     "'-cl-nv-maxrregcount=48' if device_is_nvidia else ''", .when = IS_BINNED, .is_flag = true},
    {"item_bytes", "[32, 48, 64, 80, 96, 128, 176, 256, 360, 512]", "512 if device_is_processor else 128",
     .when = IS_BINNED},
    {"item_products", "[2, 4, 8, 16, 32, 64, 128, 256, 1024]",
     "1024 if device_is_processor else 8 if products < 10**7 else 32 if products < 10**8 else 128",
     .when = IS_BINNED},
    {"lane_percent", "[25, 50, 100, 200]", "25 if device_is_processor else 50", .when = IS_BINNED},
    {"hash_cost", "[1, 2, 4, 8, 16]", "4", .when = IS_BINNED},
    {"interleaves", "[0, 1]", "1", .when = IS_BINNED},
    {"private_length", "[0, 16, 32]", "16", .when = IS_BINNED " and inline_ptx"},

    {"merge_group_size", GROUP_SIZES("[32, 64, 128, 256]"), "min(128, device_max_group_size)",
     .when = IS_MERGE, .sets_group_size = true},
    {"merge_staged_percent", "[0, 50, 100, 150]", "0 if device_is_processor else 100", .when = IS_MERGE},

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
    "method != 'dense' or device_is_processor",
    "group_size * (item_bytes + 12) + 64 <= device_local_memory_bytes",
    "tile_width * row_items <= tile_group_size",
    "device_nvidia_major >= 6 or not inline_ptx",
    (HAS_MATRIX_INSTRUCTIONS " or not matrix_instructions"),
    NULL,
};

/* PoCL prints a line when it cannot unroll a loop, unless warnings are off. */
#define SOURCES(...) .sources = (const char *const[]){common, __VA_ARGS__, NULL}, .options = "-w"

static const SwtWorkloadProgram programs[] = {
    {"scan", SOURCES(scan), .reads = "device_is_processor"},
    {"binned", SOURCES(binned_plan, binned_team, binned),
     .reads = "double_precision inline_ptx register_limit", .when = USES_BINS},
    {"merge", SOURCES(merge), .reads = "double_precision a_longest_row", .when = IS_MERGE},
    {"dense", SOURCES(dense), .reads = "double_precision", .when = IS_DENSE},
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

#include "kernels/logreg/space.h"

#include <glib.h>

static const char lanes[] = {
#include "kernels/lanes.cl.inc"
};
static const char common[] = {
#include "kernels/logreg/common.cl.inc"
};
static const char logistic[] = {
#include "kernels/logreg/logistic.cl.inc"
};
static const char by_rows[] = {
#include "kernels/logreg/by_rows.cl.inc"
};
static const char by_features[] = {
#include "kernels/logreg/by_features.cl.inc"
};
static const char descend[] = {
#include "kernels/logreg/descend.cl.inc"
};

static const char softmax[] = {
#include "kernels/logreg/softmax.cl.inc"
};

#define SHARE(name) "#define " #name " " G_STRINGIFY(SWT_LOGREG_##name) "\n"
static const char constants[] =
    SHARE(UPDATE_COLUMNS) SHARE(PROCESSOR_TILE_ROWS) SHARE(GPU_TILE_ROWS) SHARE(COUNTER_PITCH);
static const char softmax_constants[] =
    SHARE(SOFTMAX_TURNS) "#define SCHEME_rows 1\n#define TEAM_SIZE 1\n#define GROUPS 2\n";

#define POWERS "[1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024]"
#define IS_SMALL "(batch_rows <= 256)"
#define BY_ROWS                                                                                       \
    "(features <= 64 and batch_rows >= 8 if device_is_processor else features <= 48 if not " IS_SMALL \
    " else features <= 32 and batch_rows >= 64)"

/* A large batch is bound by the memory's speed, and wants many groups. A small one is bound by the cost of a
 * step, which a lone group avoids, and which grows with the groups whose sums it gathers. */
#define IS_LARGE "(batch_rows * features >= 12000000)"
#define WORK "(batch_rows * (features + 8))"
#define GROUPS_PER_UNIT \
    "((16 if " IS_LARGE " else 1) if device_is_processor else 2 if " IS_LARGE " or features > 64 else 1)"
#define MOST_GROUPS \
    "min(device_compute_units * " GROUPS_PER_UNIT ", 64 if " WORK " < 1000000 else batch_rows)"
#define WANTED_GROUPS                                                                       \
    "(1 if " WORK " < (80000 if device_is_processor else 30000) else min(batch_rows, " WORK \
    " // (40000 if device_is_processor else 2700), " MOST_GROUPS "))"
#define GROUP_COUNTS       \
    "([g for g in " POWERS \
    " if g < device_compute_units] + [device_compute_units * k for k in [1, 2, 3, 4, 6, 8, 16]])"

/* A team's items hold about 16 features each, and 32 in a small batch, or fewer where that has no other work
 * for 64 items. */
#define DEFAULT_TEAM                                                                             \
    "(1 if device_is_processor or " BY_ROWS " else min([t for t in " POWERS " if t >= min(256, " \
    "device_max_group_size, max(features * value_bytes / (128 if " IS_SMALL                      \
    " else 64), min(features, 64 / batch_rows)))]))"
#define ROWS_VECTOR                                                               \
    "(1 if " IS_SMALL " else 4 if features * value_bytes <= 96 and not " IS_LARGE \
    " and (512 < batch_rows <= 1024 or batch_rows >= 50000) else 2)"
#define FEATURES_VECTOR \
    "(16 // value_bytes if not " IS_SMALL " or features >= max(8, 2 * " DEFAULT_TEAM ") else 1)"

/* For the sums of a group's teams. The groups of a larger batch share their compute units. */
#define LOCAL_BYTES \
    "(device_local_memory_bytes - 2 * g * value_bytes - (features + 32) * 8 if " IS_SMALL " else 30000)"
#define DEFAULT_GROUP_SIZE                                                                  \
    "(1 if device_is_processor else max([g for g in " POWERS " if g <= min(128 if " BY_ROWS \
    " and 8192 < batch_rows < 20000 else 256, device_max_group_size, "                      \
    "batch_rows * " DEFAULT_TEAM ") and (g == " DEFAULT_TEAM " or g / " DEFAULT_TEAM        \
    " * (features + 8) * value_bytes <= " LOCAL_BYTES ")]))"

/* A GPU gathers the sums of many features in a launch of their own, unless a few chained groups have them. */
#define CHAINS_FEW "(features <= 256 and device_nvidia_major >= 7 and 30000 <= " WORK " < 1000000)"

const SwtWorkloadParameter swt_logreg_parameters[] = {
    {.name = "SCHEME",
     .values = "['rows', 'features'] if features <= 64 else ['features']",
     .default_value = "'rows' if " BY_ROWS " else 'features'",
     .when = "classes == 2"},
    {.name = "VECTOR",
     .values = "[1, 4, 8, 16] if device_is_processor else [1, 2, 4]",
     .default_value = "64 // value_bytes if device_is_processor else " ROWS_VECTOR " if " BY_ROWS
                      " else " FEATURES_VECTOR},
    {.name = "GROUP_SIZE",
     .values =
         "[g for g in ([1, 4, 32] if device_is_processor else " POWERS ") if g <= device_max_group_size]",
     .default_value = DEFAULT_GROUP_SIZE,
     .sets_group_size = true},
    {.name = "TEAM_SIZE",
     .values = "[1, 4, 32] if device_is_processor else " POWERS,
     .default_value = DEFAULT_TEAM,
     .when = "classes == 2"},
    {.name = "GROUPS",
     .values = "[g for g in " GROUP_COUNTS " if g <= batch_rows]",
     .default_value = "max([g for g in " GROUP_COUNTS " if g <= " WANTED_GROUPS "])",
     .when = "classes == 2"},
    {.name = "LAUNCHES",
     .values =
         "['split', 'fused'] + (['chained'] if device_nvidia_major >= 7 or device_is_processor else [])",
     .default_value =
         "'split' if features > 64 and not (device_is_processor or " CHAINS_FEW ") else 'chained' if "
         "(device_nvidia_major >= 7 or device_is_processor) and not " IS_LARGE " else 'fused'",
     .when = "GROUPS > 1 and classes == 2"},
    {0},
};

const char *const swt_logreg_conditions[] = {
    "TEAM_SIZE <= GROUP_SIZE and (SCHEME == 'features' or TEAM_SIZE == 1)",
    "TEAM_SIZE == 1 or TEAM_SIZE * VECTOR <= 2 * (features + 1)",
    "device_is_processor or features <= 128 * TEAM_SIZE",
    ("((0 if GROUP_SIZE == TEAM_SIZE else GROUP_SIZE // TEAM_SIZE) * (features + VECTOR + 3) + 2 * "
     "GROUP_SIZE) * value_bytes + (features + 32) * 8 <= device_local_memory_bytes"),
    NULL,
};

const SwtWorkloadProgram swt_logreg_programs[] = {
    {.name = "descent",
     .sources =
         (const char *const[]){constants, lanes, common, logistic, by_rows, by_features, descend, NULL},
     .options = "-w",
     .reads = "SCHEME VECTOR GROUP_SIZE TEAM_SIZE GROUPS LAUNCHES features value_bytes is_full_batch "
              "device_is_processor device_nvidia_major",
     .when = "classes == 2"},
    {.name = "softmax",
     .sources = (const char *const[]){constants, softmax_constants, lanes, common, logistic, softmax, NULL},
     .options = "-w",
     .reads = "VECTOR GROUP_SIZE features classes value_bytes device_is_processor",
     .when = "classes > 2"},
    {0},
};

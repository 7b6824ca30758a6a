#include "kernels/swarm/space.h"

#include <glib.h>

enum { MAX_BANDS = 8, LANES_OF_A_GPU = 1 << 18 };

static const char lanes[] = {
#include "kernels/lanes.cl.inc"
};
static const char common[] = {
#include "kernels/swarm/common.cl.inc"
};
static const char functions[] = {
#include "kernels/swarm/functions.cl.inc"
};
static const char folds[] = {
#include "kernels/swarm/folds.cl.inc"
};
static const char coupled[] = {
#include "kernels/swarm/coupled.cl.inc"
};
static const char own_function[] = {
#include "kernels/swarm/own_function.cl.inc"
};
static const char psso[] = {
#include "kernels/swarm/psso.cl.inc"
};
static const char gsoa[] = {
#include "kernels/swarm/gsoa.cl.inc"
};
static const char generations[] = {
#include "kernels/swarm/generations.cl.inc"
};

#define SHARE(name) "#define " #name " " G_STRINGIFY(SWT_SWARM_##name) "\n"
static const char constants[] = SHARE(FIRST_STEP) SHARE(NOISE) SHARE(SEARCH_POINTS) SHARE(STALL_LIMIT);

#define POWERS "[1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024]"
#define GROUP_COUNTS                                                                                       \
    "(" POWERS " + [device_compute_units * k for k in [1, 2, 3, 4, 6, 8, 12] if k * device_compute_units " \
    "not in " POWERS "])"
#define WORK "(particles * (dimension_count + 16) * (4 if is_gsoa else 1))"

/* While a generation is short, its launch costs more than its work. Chained groups save the launch, and so
 * does a lone group. */
#define PREFERS_CHAIN "(device_nvidia_major >= 7 and value_bytes == 4)"
#define IS_SMALL "(" WORK " <= (60000 if device_is_processor else 4000 if " PREFERS_CHAIN " else 10000))"
#define IS_CHAINED "(" PREFERS_CHAIN " and not " IS_SMALL ")"

#define LANES "(16 if device_is_processor else 16 * row_bands)"
#define ALL_LANES "(" LANES " * particles)"
#define DEFAULT_VECTOR                                                \
    "(16 if device_is_processor else 4 if " IS_SMALL " or " ALL_LANES \
    " > (65536 if is_gsoa else 131072) else 2 if " ALL_LANES " > 4096 else 1)"
#define ITEMS "(" ALL_LANES " / " DEFAULT_VECTOR ")"
#define DEFAULT_GROUP_SIZE                                                       \
    "(1 if device_is_processor else min(device_max_group_size, 512 if " IS_SMALL \
    " else 128 if not " IS_CHAINED " or " ITEMS " <= 4096 else 256 if " ITEMS    \
    " <= 256 * device_compute_units else 512))"
#define WANTED_GROUPS                                                                                    \
    "(1 if " IS_SMALL " else min(device_compute_units * (3 if device_is_processor else 1 if " IS_CHAINED \
    " else 6), " ITEMS " / " DEFAULT_GROUP_SIZE "))"

const SwtWorkloadParameter swt_swarm_parameters[] = {
    {.name = "VECTOR",
     .values = "[4, 8, 16] if device_is_processor else [1, 2, 4, 8, 16]",
     .default_value = DEFAULT_VECTOR},
    {.name = "GROUP_SIZE",
     .values = "[g for g in ([1, 4, 16] if device_is_processor else [32, 64, 128, 256, 512, 1024]) if g <= "
               "device_max_group_size]",
     .default_value = DEFAULT_GROUP_SIZE,
     .sets_group_size = true},
    {.name = "GROUPS",
     .values = "[g for g in " GROUP_COUNTS " if g < 2 * particles and g <= 12 * device_compute_units]",
     .default_value = "min([g for g in " GROUP_COUNTS " if g >= " WANTED_GROUPS "])"},
    {.name = "CHAINED",
     .values = "[0, 1] if value_bytes == 4 and (device_nvidia_major >= 7 or device_is_processor) else [0]",
     .default_value = "1 if " IS_CHAINED " and " WANTED_GROUPS " > 1 else 0"},
    {0},
};

const char *const swt_swarm_conditions[] = {
    "GROUP_SIZE * VECTOR >= " LANES,
    "GROUPS > 1 or CHAINED == 0",
    /* PoCL 7 builds a wait between barriers that never ends. */
    "CHAINED == 0 or GROUP_SIZE == 1 or not device_is_processor",
    "GROUPS == 1 or GROUPS * GROUP_SIZE * VECTOR < 2 * " ALL_LANES,
    "GROUP_SIZE * 3 * value_bytes < device_local_memory_bytes",
    NULL,
};

const SwtWorkloadProgram swt_swarm_programs[] = {
    {.name = "swarm",
     .sources = (const char *const[]){constants, lanes, common, functions, folds, coupled, own_function, psso,
                                      gsoa, generations, NULL},
     .options = "-w",
     .reads = "VECTOR GROUP_SIZE CHAINED function_number dimension_count is_gsoa has_gradient value_bytes "
              "row_bands device_is_processor device_nvidia_major device_has_double",
     .when = "not is_own_function"},
    {0},
};

/* Bands shorten a generation while the device has lanes to spare. Beyond that, they keep rows in the cache
 * for a method or function that reads them again. One item computes a user's function, so that gains nothing.
 */
size_t swt_swarm_row_bands(const SwtSwarmTask *task)
{
    if (!task->function)
        return 1;
    bool is_gsoa = task->method == SWT_SWARM_GSOA;
    bool reads_again = is_gsoa || task->function >= swt_swarm_functions + SWT_SWARM_FOLD_COUNT;
    size_t bands = 1;
    for (; bands < MAX_BANDS; bands *= 2) {
        bool has_lanes = 16 * bands * task->particles < LANES_OF_A_GPU;
        size_t least_share = is_gsoa && has_lanes ? 16 : 64; /* variables for each band */
        if (bands * least_share >= task->dimensions || !(has_lanes || reads_again))
            break;
    }
    return bands;
}

/* The user's text comes last, so that its macros cannot reach the kernels. */
static char *join_source(SwtHost *host, const SwtSwarmTask *task)
{
    GString *source = g_string_new(NULL);
    g_auto(GStrv) names = g_strsplit(swt_swarm_programs->reads, " ", -1);
    for (char **name = names; *name; name++)
        g_string_append_printf(source, "#define %s %ld\n", *name, host->integer(host, *name));
    for (const char *const *text = swt_swarm_programs->sources; *text; text++)
        g_string_append(source, *text);
    g_autofree char *path = g_strescape(task->path, NULL);
    g_string_append_printf(source, "#line 1 \"%s\"\n%s\n", path, task->source);
    return g_string_free(source, false);
}

cl_program swt_swarm_build_own(SwtHost *host, const SwtSwarmTask *task)
{
    g_autofree char *source = join_source(host, task);
    char log[2000];
    cl_program program = host->build(host, source, swt_swarm_programs->options, log, sizeof log);
    if (!program)
        host->fail(host, SWT_FAULT_INPUT, "%s does not build:\n%s%s", task->path, log,
                   strstr(log, "conflicting types")
                       ? "\nDefine real objective(__global const real *x, int dimensions), and perhaps\nvoid "
                         "gradient(__global const real *x, int dimensions, __global real *slope).\n'real' is "
                         "float, or double with --precision fp64."
                       : "");
    return program;
}

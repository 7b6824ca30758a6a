#include "kernels/apriori/apriori.h"

#include "kernels/apriori/reference.h"

static const char constants[] = "#define SEARCH_RATIO " G_STRINGIFY(SWT_APRIORI_SEARCH_RATIO);
static const char search_source[] = {
#include "kernels/apriori/search.cl.inc"
};
static const char layout_source[] = {
#include "kernels/apriori/layout.cl.inc"
};
static const char jobs_source[] = {
#include "kernels/apriori/jobs.cl.inc"
};
static const char bitmaps_source[] = {
#include "kernels/apriori/bitmaps.cl.inc"
};
static const char walk_source[] = {
#include "kernels/apriori/walk.cl.inc"
};
static const char scan_source[] = {
#include "kernels/apriori/scan.cl.inc"
};
static const char intersect_source[] = {
#include "kernels/apriori/intersect.cl.inc"
};
static const char descent_source[] = {
#include "kernels/apriori/descent.cl.inc"
};

/* Short, dense bitmaps are counted sooner than subsets are looked up. A GPU then waits for the host to write
 * the jobs, which is quickest while they are short and stay in its cache. */
#define IS_CHEAP "(transactions <= 20000 and density >= 0.1)"
#define WAITS_FOR_JOBS "(" IS_CHEAP " and not device_is_processor)"

#define SCANS "(METHOD == 'list' and SEARCH == 'scan')"

static const SwtWorkloadParameter parameters[] = {
    {"ORDER", "['levels', 'depth'] if device_is_processor else ['levels']",
     .default_value = "'depth' if device_is_processor else 'levels'"},
    {"METHOD", "['bitmap', 'list']",
     .default_value = "'list' if density < 0.0001 and not bitmaps_fit else 'bitmap'"},
    {"PAIRS", "['table', 'intersect', 'rows'] if device_is_processor else ['table', 'intersect']",
     .default_value = "'intersect' if pair_density >= 0.002 else 'rows' if device_is_processor and "
                      "pair_density * transactions < 4 else 'table'"},
    {"PRUNE", "[0, 1]", .default_value = "0 if " IS_CHEAP " else 1", .when = "ORDER == 'levels'"},
    {"ACCESS", "['coalesced', 'blocked']", "'coalesced'", .when = "THREADS > 1"},
    {"SEARCH", "['scan', 'gallop', 'binary']", "'scan' if density >= 0.001 else 'gallop'",
     .when = "METHOD == 'list'"},
    {"THREADS", "[1, 4, 8, 16, 32, 64, 128, 256]",
     .default_value = "1 if device_is_processor else 32 if transactions > 16384 else 8"},
    {"GROUP_SIZE", "[size for size in [1, 8, 16, 32, 64, 128, 256, 512] if size <= device_max_group_size]",
     "16 if device_is_processor else 128", .sets_group_size = true},
    {"EXTENSIONS", "[1, 2, 4, 8, 16, 32]", .default_value = "4 if " WAITS_FOR_JOBS " else 8"},
    {"WIDTH", "[1, 2, 4]", "4 if device_is_processor else 2", .when = "METHOD == 'bitmap'"},
    {"UNROLL", "[1, 2, 4, 8]", "8 if device_is_processor else 4", .when = "METHOD == 'bitmap' or " SCANS},
    {"WINDOW", "[4096, 8192, 16384, 32768, 65536, 131072]",
     "32768 if device_is_processor else 16384 if transactions > 16384 else 4096", .when = SCANS},
    {"ROUNDS", "[1, 4, 16, 64, 256, 4096]", "64 if device_is_processor else 4", .when = "not " SCANS},
    {"BATCH", "[256, 4096, 16384, 65536, 262144, 1048576]",
     .default_value = "16384 if bitmaps_fit and " WAITS_FOR_JOBS
                      " else 65536 if bitmaps_fit and (device_is_processor or density >= 0.1) else 1048576"},
    {0},
};

static const char *const conditions[] = {
    "THREADS <= GROUP_SIZE",
    ("not " SCANS " or GROUP_SIZE // THREADS * WINDOW // 4 <= device_local_memory_bytes"),
    (SCANS " or THREADS == 1 or 4 * EXTENSIONS * (GROUP_SIZE + 1) <= device_local_memory_bytes"),
    NULL,
};

static const SwtWorkloadProgram programs[] = {
    {"layout", (const char *const[]){search_source, layout_source, NULL}, .reads = "device_is_processor"},
    {"intersect",
     (const char *const[]){constants, search_source, jobs_source, bitmaps_source, walk_source, scan_source,
                           intersect_source, NULL},
     .reads = "METHOD ACCESS SEARCH THREADS GROUP_SIZE EXTENSIONS WIDTH UNROLL WINDOW"},
    {"descent", (const char *const[]){descent_source, NULL}, .when = "ORDER == 'depth'"},
    {0},
};

static void *load(SwtHost *host, const char *const *inputs)
{
    SwtApriori *apriori = g_new0(SwtApriori, 1);
    if (inputs[0] && !inputs[1])
        swt_apriori_task_load(host, inputs[0], &apriori->task);
    else
        host->fail(host, SWT_FAULT_INPUT, "apriori takes one file of transactions");
    return apriori;
}

static void upload(SwtHost *host, void *state)
{
    SwtApriori *apriori = state;
    gint64 start = g_get_monotonic_time();
    swt_layout_upload(host, &apriori->layout, &apriori->task);
    apriori->task.prepare_ms += (double)(g_get_monotonic_time() - start) / 1000;
}

static void reset(SwtHost *host, void *state)
{
    (void)host;
    SwtApriori *apriori = state;
    swt_itemsets_clear(&apriori->mined.condensed);
    apriori->mined = (SwtMined){0};
}

static void run(SwtHost *host, void *state)
{
    SwtApriori *apriori = state;
    swt_apriori_mine(host, &apriori->layout, &apriori->mined);
}

static double verify(SwtHost *host, void *state)
{
    SwtApriori *apriori = state;
    if (!apriori->reference.levels[0].count)
        swt_apriori_reference(&apriori->task, &apriori->reference);
    g_auto(SwtItemsets) listed = {0};
    swt_condensed_list(&apriori->mined.condensed, apriori->task.max_size, &listed);
    for (unsigned size = 1; size < SWT_ITEMSET_LEVELS; size++) {
        const SwtItemsetLevel *found = &listed.levels[size], *expected = &apriori->reference.levels[size];
        bool is_same =
            found->count == expected->count && apriori->mined.tally.counts[size] == (double)found->count;
        for (size_t index = 0; is_same && index < found->count; index++) {
            const SwtItemset *left = &found->sets[index], *right = &expected->sets[index];
            is_same =
                left->parent == right->parent && left->item == right->item && left->support == right->support;
        }
        if (!is_same)
            host->fail(host, SWT_FAULT_RESULT, "the %zu itemsets of %u items differ from the reference's %zu",
                       found->count, size, expected->count);
    }
    return 0;
}

static void unload(void *state)
{
    SwtApriori *apriori = state;
    swt_apriori_task_clear(&apriori->task);
    swt_itemsets_clear(&apriori->mined.condensed);
    swt_itemsets_clear(&apriori->reference);
    g_free(apriori);
}

const SwtWorkload swt_apriori_workload = {
    .version = SWT_WORKLOAD_VERSION,
    .name = "apriori",
    .settings = swt_apriori_settings,
    .parameters = parameters,
    .conditions = conditions,
    .programs = programs,
    .load = load,
    .upload = upload,
    .reset = reset,
    .run = run,
    .verify = verify,
    .unload = unload,
};

/* The host's side of binned_plan.cl and binned.cl: six or seven launches, and one read. */
#include "kernels/spgemm/methods.h"

enum { BINS = 9, LEAST_TEAM_SHIFT = 2, GROUPS_PER_UNIT = 64 };

typedef struct {
    cl_uint group_shift, item_words, item_products, sort_share, lane_percent;
} Tuning;

typedef struct {
    cl_uint entries, count_sizes[BINS], fill_sizes[BINS];
} Report;

typedef struct {
    SwtHost *host;
    const SwtDeviceMatrix *a, *b;
    Tuning tuning;
    size_t group_size, local_bytes;
    cl_mem report, b_rows, b_packed, profiles, bins, counts, block_counts;
} Work;

/* How many items, as a shift, share a row of the usual length: two or more entries for each. A small matrix
 * has items to spare, and gets more. */
static cl_uint lane_shift(const Work *work, const SwtDeviceMatrix *matrix)
{
    bool is_small = matrix->entries < 2048 * work->host->integer(work->host, "device_compute_units");
    cl_uint lanes = matrix->entries / MAX(matrix->rows, 1) / (is_small ? 1 : 2);
    return MIN(g_bit_storage(lanes) - 1, work->tuning.group_shift);
}

static void profile_rows(const Work *work)
{
    const SwtDeviceMatrix *a = work->a, *b = work->b;
    size_t local_bytes = (5 * work->group_size + 1 + BINS) * sizeof(cl_uint);
    cl_uint shift = lane_shift(work, b);
    SWT_SPGEMM_LAUNCH(work->host, "binned", "pack_rows", (size_t)MAX(b->rows, 1) << shift, work->group_size,
                      SWT_ARGUMENT(b->rows), SWT_ARGUMENT(b->offsets), SWT_ARGUMENT(b->columns),
                      SWT_ARGUMENT(shift), SWT_ARGUMENT(work->b_rows), SWT_ARGUMENT(work->b_packed),
                      SWT_ARGUMENT(work->report), SWT_LOCAL_ARGUMENT(local_bytes));
    shift = lane_shift(work, a);
    SWT_SPGEMM_LAUNCH(work->host, "binned", "profile_rows", (size_t)a->rows << shift, work->group_size,
                      SWT_ARGUMENT(a->rows), SWT_ARGUMENT(a->offsets), SWT_ARGUMENT(a->columns),
                      SWT_ARGUMENT(work->b_rows), SWT_ARGUMENT(b->columns), SWT_ARGUMENT(shift),
                      SWT_ARGUMENT(work->tuning), SWT_ARGUMENT(work->profiles), SWT_ARGUMENT(work->counts),
                      SWT_ARGUMENT(work->report), SWT_ARGUMENT(work->bins), SWT_LOCAL_ARGUMENT(local_bytes));
}

/* The groups share the tasks, whose number the host does not wait to learn. */
static void count_rows(const Work *work)
{
    const SwtDeviceMatrix *a = work->a;
    size_t groups = MIN(a->rows, GROUPS_PER_UNIT * work->host->integer(work->host, "device_compute_units"));
    SWT_SPGEMM_LAUNCH(
        work->host, "binned", "count_rows", groups * work->group_size, work->group_size,
        SWT_ARGUMENT(a->rows), SWT_ARGUMENT(a->offsets), SWT_ARGUMENT(a->columns), SWT_ARGUMENT(work->b_rows),
        SWT_ARGUMENT(work->b_packed), SWT_ARGUMENT(work->b->columns), SWT_ARGUMENT(work->profiles),
        SWT_ARGUMENT(work->report), SWT_ARGUMENT(work->bins), SWT_ARGUMENT(work->tuning),
        SWT_ARGUMENT(work->counts), SWT_ARGUMENT(work->block_counts), SWT_LOCAL_ARGUMENT(work->local_bytes));
    SWT_SPGEMM_LAUNCH(work->host, "binned", "bin_rows", a->rows, work->group_size, SWT_ARGUMENT(a->rows),
                      SWT_ARGUMENT(work->profiles), SWT_ARGUMENT(work->counts),
                      SWT_ARGUMENT(work->block_counts), SWT_ARGUMENT(work->tuning),
                      SWT_ARGUMENT(work->report), SWT_ARGUMENT(work->bins));
}

static void fill_rows(const Work *work, const Report *report, const SwtDeviceMatrix *c)
{
    const SwtDeviceMatrix *a = work->a, *b = work->b;
    size_t tasks = 0;
    for (unsigned bin = 0; bin < BINS; bin++)
        tasks += (report->fill_sizes[bin] + (1u << bin) - 1) >> bin;
    SWT_SPGEMM_LAUNCH(work->host, "binned", "fill_rows", tasks * work->group_size, work->group_size,
                      SWT_ARGUMENT(a->rows), SWT_ARGUMENT(a->offsets), SWT_ARGUMENT(a->columns),
                      SWT_ARGUMENT(a->values), SWT_ARGUMENT(work->b_rows), SWT_ARGUMENT(work->b_packed),
                      SWT_ARGUMENT(b->columns), SWT_ARGUMENT(b->values), SWT_ARGUMENT(work->profiles),
                      SWT_ARGUMENT(work->report), SWT_ARGUMENT(work->bins), SWT_ARGUMENT(work->tuning),
                      SWT_ARGUMENT(work->block_counts), SWT_ARGUMENT(c->offsets), SWT_ARGUMENT(c->columns),
                      SWT_ARGUMENT(c->values), SWT_LOCAL_ARGUMENT(work->local_bytes));
}

SwtDeviceMatrix swt_spgemm_binned(SwtHost *host, const SwtDeviceMatrix *a, const SwtDeviceMatrix *b)
{
    size_t group_size = host->integer(host, "group_size"), rows = a->rows;
    Tuning tuning = {g_bit_storage(group_size) - 1, host->integer(host, "item_bytes") / sizeof(cl_uint),
                     host->integer(host, "item_products"), host->integer(host, "sort_share"),
                     host->integer(host, "lane_percent")};
    Work work = {
        .host = host,
        .a = a,
        .b = b,
        .tuning = tuning,
        .group_size = group_size,
        .local_bytes = group_size * (3 + tuning.item_words) * sizeof(cl_uint),
        .report = host->acquire(host, sizeof(Report)),
        .b_rows = host->acquire(host, b->rows * sizeof(cl_uint4)),
        .b_packed = host->acquire(host, b->entries * sizeof(cl_uint2)),
        .profiles = host->acquire(host, rows * sizeof(cl_uint4)),
        .bins = swt_spgemm_words(host, rows * (tuning.group_shift - LEAST_TEAM_SHIFT + 1)),
        .counts = swt_spgemm_words(host, rows),
        .block_counts = swt_spgemm_words(host, rows),
    };
    profile_rows(&work);
    count_rows(&work);
    SwtDeviceMatrix c = {a->rows, b->width,
                         .offsets = swt_spgemm_scan(host, work.counts, a->rows, work.report)};
    Report report;
    host->read(host, work.report, 0, sizeof report, &report);
    swt_device_matrix_allocate(host, &c, report.entries, a->values);
    fill_rows(&work, &report, &c);
    SWT_SPGEMM_RELEASE(host, work.report, work.b_rows, work.b_packed, work.profiles, work.bins, work.counts,
                       work.block_counts);
    return c;
}

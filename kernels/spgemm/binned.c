/* The host's side of the binned*.cl files: six or seven launches, and one read. */
#include "kernels/spgemm/methods.h"

enum { BINS = 9, LEAST_TEAM_SHIFT = 2, GROUPS_PER_UNIT = 64 };

typedef struct {
    cl_uint group_shift, item_words, item_products, hash_cost, lane_percent, private_length, interleaves;
} Tuning;

typedef struct {
    cl_uint entries, count_sizes[BINS], fill_sizes[BINS];
} Report;

typedef struct {
    SwtHost *host;
    const SwtDeviceMatrix *a, *b;
    Tuning tuning;
    size_t group_size, local_bytes;
    SwtPackedRows packed;
    cl_mem profiles, bins, counts, block_counts;
} Work;

/* How many items, as a shift, share a row of the usual length: two or more entries for each. A small matrix
 * has items to spare, and gets more. */
static cl_uint lane_shift(SwtHost *host, const SwtDeviceMatrix *matrix)
{
    bool is_small = matrix->entries < 2048 * host->integer(host, "device_compute_units");
    cl_uint lanes = matrix->entries / MAX(matrix->rows, 1) / (is_small ? 1 : 2);
    return g_bit_storage(MIN(lanes, host->integer(host, "group_size"))) - 1;
}

SwtPackedRows swt_packed_rows(SwtHost *host, const SwtDeviceMatrix *b)
{
    SwtPackedRows packed = {host->acquire(host, b->rows * sizeof(cl_uint4)),
                            host->acquire(host, b->entries * sizeof(cl_uint2)),
                            host->acquire(host, sizeof(Report))};
    size_t group_size = host->integer(host, "group_size");
    cl_uint shift = lane_shift(host, b);
    SWT_SPGEMM_LAUNCH(host, "binned", "pack_rows", (size_t)MAX(b->rows, 1) << shift, group_size,
                      SWT_ARGUMENT(b->rows), SWT_ARGUMENT(b->offsets), SWT_ARGUMENT(b->columns),
                      SWT_ARGUMENT(shift), SWT_ARGUMENT(packed.rows), SWT_ARGUMENT(packed.blocks),
                      SWT_ARGUMENT(packed.report),
                      SWT_LOCAL_ARGUMENT((2 * group_size + 1) * sizeof(cl_uint)));
    return packed;
}

void swt_packed_rows_release(SwtHost *host, SwtPackedRows *packed)
{
    SWT_SPGEMM_RELEASE(host, packed->rows, packed->blocks, packed->report);
    *packed = (SwtPackedRows){0};
}

static void profile_rows(const Work *work)
{
    const SwtDeviceMatrix *a = work->a, *b = work->b;
    size_t local_bytes = (5 * work->group_size + 1 + BINS) * sizeof(cl_uint);
    cl_uint shift = lane_shift(work->host, a);
    SWT_SPGEMM_LAUNCH(work->host, "binned", "profile_rows", (size_t)a->rows << shift, work->group_size,
                      SWT_ARGUMENT(a->rows), SWT_ARGUMENT(a->offsets), SWT_ARGUMENT(a->columns),
                      SWT_ARGUMENT(work->packed.rows), SWT_ARGUMENT(b->columns), SWT_ARGUMENT(shift),
                      SWT_ARGUMENT(work->tuning), SWT_ARGUMENT(work->profiles), SWT_ARGUMENT(work->counts),
                      SWT_ARGUMENT(work->packed.report), SWT_ARGUMENT(work->bins),
                      SWT_LOCAL_ARGUMENT(local_bytes));
}

/* The groups share the tasks, whose number the host does not wait to learn. */
static void count_rows(const Work *work)
{
    const SwtDeviceMatrix *a = work->a;
    size_t groups = MIN(a->rows, GROUPS_PER_UNIT * work->host->integer(work->host, "device_compute_units"));
    SWT_SPGEMM_LAUNCH(work->host, "binned", "count_rows", groups * work->group_size, work->group_size,
                      SWT_ARGUMENT(a->rows), SWT_ARGUMENT(a->offsets), SWT_ARGUMENT(a->columns),
                      SWT_ARGUMENT(work->packed.rows), SWT_ARGUMENT(work->packed.blocks),
                      SWT_ARGUMENT(work->b->columns), SWT_ARGUMENT(work->profiles),
                      SWT_ARGUMENT(work->packed.report), SWT_ARGUMENT(work->bins), SWT_ARGUMENT(work->tuning),
                      SWT_ARGUMENT(work->counts), SWT_ARGUMENT(work->block_counts),
                      SWT_LOCAL_ARGUMENT(work->local_bytes));
    SWT_SPGEMM_LAUNCH(work->host, "binned", "bin_rows", a->rows, work->group_size, SWT_ARGUMENT(a->rows),
                      SWT_ARGUMENT(work->profiles), SWT_ARGUMENT(work->counts),
                      SWT_ARGUMENT(work->block_counts), SWT_ARGUMENT(work->tuning),
                      SWT_ARGUMENT(work->packed.report), SWT_ARGUMENT(work->bins));
}

static void fill_rows(const Work *work, const Report *report, const SwtDeviceMatrix *c)
{
    const SwtDeviceMatrix *a = work->a, *b = work->b;
    size_t tasks = 0;
    for (unsigned bin = 0; bin < BINS; bin++)
        tasks += (report->fill_sizes[bin] + (1u << bin) - 1) >> bin;
    SWT_SPGEMM_LAUNCH(work->host, "binned", "fill_rows", tasks * work->group_size, work->group_size,
                      SWT_ARGUMENT(a->rows), SWT_ARGUMENT(a->offsets), SWT_ARGUMENT(a->columns),
                      SWT_ARGUMENT(a->values), SWT_ARGUMENT(work->packed.rows),
                      SWT_ARGUMENT(work->packed.blocks), SWT_ARGUMENT(b->columns), SWT_ARGUMENT(b->values),
                      SWT_ARGUMENT(work->profiles), SWT_ARGUMENT(work->packed.report),
                      SWT_ARGUMENT(work->bins), SWT_ARGUMENT(work->tuning), SWT_ARGUMENT(work->block_counts),
                      SWT_ARGUMENT(c->offsets), SWT_ARGUMENT(c->columns), SWT_ARGUMENT(c->values),
                      SWT_LOCAL_ARGUMENT(work->local_bytes));
}

SwtDeviceMatrix swt_spgemm_packed(SwtHost *host, const SwtDeviceMatrix *a, const SwtDeviceMatrix *b,
                                  SwtPackedRows packed)
{
    size_t group_size = host->integer(host, "group_size"), rows = a->rows;
    Tuning tuning = {
        g_bit_storage(group_size) - 1,        host->integer(host, "item_bytes") / sizeof(cl_uint),
        host->integer(host, "item_products"), host->integer(host, "hash_cost"),
        host->integer(host, "lane_percent"),  host->integer(host, "private_length"),
        host->integer(host, "interleaves")};
    Work work = {
        .host = host,
        .a = a,
        .b = b,
        .tuning = tuning,
        .group_size = group_size,
        .local_bytes = group_size * (3 + tuning.item_words) * sizeof(cl_uint),
        .packed = packed,
        .profiles = host->acquire(host, rows * sizeof(cl_uint4)),
        .bins = swt_spgemm_words(host, rows * (tuning.group_shift - LEAST_TEAM_SHIFT + 1)),
        .counts = swt_spgemm_words(host, rows),
        .block_counts = swt_spgemm_words(host, rows),
    };
    profile_rows(&work);
    count_rows(&work);
    SwtDeviceMatrix c = {a->rows, b->width,
                         .offsets = swt_spgemm_scan(host, work.counts, a->rows, packed.report)};
    Report report;
    host->read(host, packed.report, 0, sizeof report, &report);
    swt_device_matrix_allocate(host, &c, report.entries, a->values);
    fill_rows(&work, &report, &c);
    SWT_SPGEMM_RELEASE(host, work.profiles, work.bins, work.counts, work.block_counts);
    return c;
}

SwtDeviceMatrix swt_spgemm_binned(SwtHost *host, const SwtDeviceMatrix *a, const SwtDeviceMatrix *b)
{
    SwtPackedRows packed = swt_packed_rows(host, b);
    SwtDeviceMatrix c = swt_spgemm_packed(host, a, b, packed);
    swt_packed_rows_release(host, &packed);
    return c;
}

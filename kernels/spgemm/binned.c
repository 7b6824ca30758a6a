/* The host's side of the binned*.cl files: five launches, and one read. */
#include "kernels/spgemm/methods.h"

enum {
    HEAVY_BINS = 4,
    LEAST_TEAM_SHIFT = 1,
    LIST_WORDS = 4, /* for each item: its piece and its factor */
    USUAL_CHUNKS = 2048,
    MOST_CHUNK_SHIFT = 16, /* see count_row */
};

typedef struct {
    cl_uint chunk_shift, item_words, window_length;
} Tuning;

typedef struct {
    SwtHost *host;
    const SwtDeviceMatrix *a, *b;
    Tuning tuning;
    size_t group_size, local_bytes, chunks;
    SwtPackedRows packed;
    cl_mem profiles, bins, counts, chunk_sums;
} Work;

static size_t count_bins(SwtHost *host)
{
    return HEAVY_BINS + 2 * (g_bit_storage(host->integer(host, "group_size")) - LEAST_TEAM_SHIFT);
}

static const char *program_for(const SwtDeviceMatrix *matrix)
{
    return matrix->values ? "binned" : "binned_patterns";
}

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
                            swt_spgemm_words(host, 4 * count_bins(host))};
    size_t group_size = host->integer(host, "group_size");
    cl_uint shift = lane_shift(host, b);
    SWT_SPGEMM_LAUNCH(host, program_for(b), "pack_rows", (size_t)MAX(b->rows, 1) << shift, group_size,
                      SWT_ARGUMENT(b->rows), SWT_ARGUMENT(b->offsets), SWT_ARGUMENT(b->columns),
                      SWT_ARGUMENT(shift), SWT_ARGUMENT(packed.rows), SWT_ARGUMENT(packed.blocks),
                      SWT_ARGUMENT(packed.report));
    return packed;
}

void swt_packed_rows_release(SwtHost *host, SwtPackedRows *packed)
{
    SWT_SPGEMM_RELEASE(host, packed->rows, packed->blocks, packed->report);
    *packed = (SwtPackedRows){0};
}

static void profile_rows(const Work *work)
{
    const SwtDeviceMatrix *a = work->a;
    cl_uint shift = lane_shift(work->host, a);
    SWT_SPGEMM_LAUNCH(work->host, program_for(work->a), "profile_rows", (size_t)MAX(a->rows, 1) << shift,
                      work->group_size, SWT_ARGUMENT(a->rows), SWT_ARGUMENT(a->offsets),
                      SWT_ARGUMENT(a->columns), SWT_ARGUMENT(work->packed.rows), SWT_ARGUMENT(shift),
                      SWT_ARGUMENT(work->tuning), SWT_ARGUMENT(work->profiles), SWT_ARGUMENT(work->counts),
                      SWT_ARGUMENT(work->chunk_sums), SWT_ARGUMENT(work->packed.report),
                      SWT_ARGUMENT(work->bins));
}

/* The groups share a pass's tasks, whose number the host does not wait to learn. */
static size_t pass_items(const Work *work)
{
    size_t groups = work->host->integer(work->host, "unit_groups") *
                    work->host->integer(work->host, "device_compute_units");
    return MIN(work->a->rows, groups) * work->group_size;
}

#define PASS_ARGUMENTS(work)                                                                             \
    SWT_ARGUMENT((work)->a->rows), SWT_ARGUMENT((work)->a->offsets), SWT_ARGUMENT((work)->a->columns),   \
        SWT_ARGUMENT((work)->b->offsets), SWT_ARGUMENT((work)->b->columns),                              \
        SWT_ARGUMENT((work)->packed.rows), SWT_ARGUMENT((work)->packed.blocks),                          \
        SWT_ARGUMENT((work)->profiles), SWT_ARGUMENT((work)->packed.report), SWT_ARGUMENT((work)->bins), \
        SWT_ARGUMENT((work)->tuning), SWT_ARGUMENT((work)->counts)

/* Returns C's offsets. */
static cl_mem count_rows(const Work *work)
{
    const SwtDeviceMatrix *a = work->a;
    SWT_SPGEMM_LAUNCH(work->host, program_for(work->a), "count_rows", pass_items(work), work->group_size,
                      PASS_ARGUMENTS(work), SWT_ARGUMENT(work->chunk_sums),
                      SWT_LOCAL_ARGUMENT(work->local_bytes));
    cl_mem offsets = swt_spgemm_words(work->host, (size_t)a->rows + 1);
    SWT_SPGEMM_LAUNCH(work->host, program_for(work->a), "place_rows", (work->chunks + 1) * work->group_size,
                      work->group_size, SWT_ARGUMENT(a->rows), SWT_ARGUMENT(a->offsets),
                      SWT_ARGUMENT(work->profiles), SWT_ARGUMENT(work->counts),
                      SWT_ARGUMENT(work->chunk_sums), SWT_ARGUMENT(work->tuning),
                      SWT_ARGUMENT(work->packed.report), SWT_ARGUMENT(work->bins), SWT_ARGUMENT(offsets));
    return offsets;
}

static void fill_rows(const Work *work, const SwtDeviceMatrix *c)
{
    SWT_SPGEMM_LAUNCH(work->host, program_for(work->a), "fill_rows", pass_items(work), work->group_size,
                      PASS_ARGUMENTS(work), SWT_ARGUMENT(work->a->values), SWT_ARGUMENT(work->b->values),
                      SWT_ARGUMENT(c->entries), SWT_ARGUMENT(c->offsets), SWT_ARGUMENT(c->columns),
                      SWT_ARGUMENT(c->values), SWT_LOCAL_ARGUMENT(work->local_bytes));
}

/* The entries that C may be expected to stay under, from the operands' sizes alone; 0 if they are so large
 * that waiting for the count costs little. */
static cl_uint guess_entries(SwtHost *host, const SwtDeviceMatrix *a, const SwtDeviceMatrix *b)
{
    uint64_t products = (uint64_t)a->entries * b->entries / MAX(b->rows, 1),
             cells = (uint64_t)a->rows * b->width;
    uint64_t most = swt_spgemm_most_guessed(host);
    return a->entries <= most / 4 ? MIN(MIN(2 * products, cells), most) : 0;
}

/* Fills again only if the guess was too small. */
static void allocate_and_fill(const Work *work, SwtDeviceMatrix *c)
{
    SwtHost *host = work->host;
    cl_uint guess = guess_entries(host, work->a, work->b);
    if (guess) {
        swt_device_matrix_allocate(host, c, guess, work->a->values);
        fill_rows(work, c);
    }
    c->entries = swt_spgemm_total(host, c->offsets, c->rows, "entries");
    if (guess && c->entries <= guess)
        return;
    SWT_SPGEMM_RELEASE(host, c->columns, c->values);
    swt_device_matrix_allocate(host, c, c->entries, work->a->values);
    fill_rows(work, c);
}

static Tuning read_tuning(SwtHost *host, cl_uint rows)
{
    cl_uint group_shift = g_bit_storage(host->integer(host, "group_size")) - 1;
    return (Tuning){CLAMP(g_bit_storage(rows / USUAL_CHUNKS), group_shift, MOST_CHUNK_SHIFT),
                    host->integer(host, "item_bytes") / sizeof(cl_uint),
                    host->integer(host, "window_length")};
}

SwtDeviceMatrix swt_spgemm_packed(SwtHost *host, const SwtDeviceMatrix *a, const SwtDeviceMatrix *b,
                                  SwtPackedRows packed)
{
    Tuning tuning = read_tuning(host, a->rows);
    size_t group_size = host->integer(host, "group_size"), rows = a->rows,
           chunks = (rows >> tuning.chunk_shift) + 1;
    size_t scratch_words = host->integer(host, "inline_ptx") ? group_size / 32 : 2 * group_size;
    Work work = {
        .host = host,
        .a = a,
        .b = b,
        .tuning = tuning,
        .group_size = group_size,
        .local_bytes = (group_size * (LIST_WORDS + tuning.item_words) + scratch_words) * sizeof(cl_uint),
        .chunks = chunks,
        .packed = packed,
        .profiles = host->acquire(host, rows * sizeof(cl_uint4)),
        .bins = swt_spgemm_words(host, rows * count_bins(host) / 2),
        .counts = host->acquire(host, rows * sizeof(cl_uint2)),
        .chunk_sums = host->acquire(host, chunks * sizeof(cl_uint2)),
    };
    profile_rows(&work);
    SwtDeviceMatrix c = {a->rows, b->width, .offsets = count_rows(&work)};
    allocate_and_fill(&work, &c);
    SWT_SPGEMM_RELEASE(host, work.profiles, work.bins, work.counts, work.chunk_sums);
    return c;
}

SwtDeviceMatrix swt_spgemm_binned(SwtHost *host, const SwtDeviceMatrix *a, const SwtDeviceMatrix *b)
{
    SwtPackedRows packed = swt_packed_rows(host, b);
    SwtDeviceMatrix c = swt_spgemm_packed(host, a, b, packed);
    swt_packed_rows_release(host, &packed);
    return c;
}

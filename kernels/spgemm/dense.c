/* The host's side of dense.cl. */
#include "kernels/spgemm/methods.h"

/* More groups start than there are workers, since a driver may give one thread several groups in a row. */
enum { GROUPS_PER_WORKER = 4, CHUNKS_PER_WORKER = 64, BLOCK_WIDTH = 64 };

SwtDeviceMatrix swt_spgemm_dense(SwtHost *host, const SwtDeviceMatrix *a, const SwtDeviceMatrix *b)
{
    cl_uint workers = host->integer(host, "device_compute_units"), groups = GROUPS_PER_WORKER * workers;
    cl_uint chunk_rows = a->rows / (workers * CHUNKS_PER_WORKER) + 1;
    cl_uint packed_rows = b->rows / groups + 1;
    cl_uint block_count = (b->width / BLOCK_WIDTH / 8 + 1) * 8; /* whole cache lines for each worker */
    size_t block_bytes =
        2 * sizeof(cl_ulong) +
        (host->integer(host, "dense_ranks") ? sizeof(cl_ulong) : BLOCK_WIDTH * swt_spgemm_value_bytes(host));
    cl_mem ranges = host->acquire(host, b->rows * sizeof(cl_uint2)),
           blocks = swt_spgemm_words(host, b->entries);
    cl_mem masks = host->acquire(host, b->entries * sizeof(cl_ulong)), counters = swt_spgemm_words(host, 4);
    cl_mem memory = host->acquire(host, block_bytes * block_count * workers);
    cl_mem counts = swt_spgemm_words(host, a->rows);

    SWT_SPGEMM_LAUNCH(host, "dense", "pack_blocks", groups, 1, SWT_ARGUMENT(b->rows),
                      SWT_ARGUMENT(packed_rows), SWT_ARGUMENT(b->offsets), SWT_ARGUMENT(b->columns),
                      SWT_ARGUMENT(ranges), SWT_ARGUMENT(blocks), SWT_ARGUMENT(masks),
                      SWT_ARGUMENT(counters));
#define BOTH_PASSES                                                                                     \
    SWT_ARGUMENT(a->rows), SWT_ARGUMENT(chunk_rows), SWT_ARGUMENT(workers), SWT_ARGUMENT(block_count),  \
        SWT_ARGUMENT(a->offsets), SWT_ARGUMENT(a->columns), SWT_ARGUMENT(ranges), SWT_ARGUMENT(blocks), \
        SWT_ARGUMENT(masks), SWT_ARGUMENT(counters), SWT_ARGUMENT(memory)
    SWT_SPGEMM_LAUNCH(host, "dense", "count_dense", groups, 1, BOTH_PASSES, SWT_ARGUMENT(counts));
    SwtDeviceMatrix c = {a->rows, b->width, .offsets = swt_spgemm_scan(host, counts, a->rows)};
    swt_device_matrix_allocate(host, &c, swt_spgemm_total(host, c.offsets, c.rows, "entries"), true);
    SWT_SPGEMM_LAUNCH(host, "dense", "fill_dense", groups, 1, BOTH_PASSES, SWT_ARGUMENT(a->values),
                      SWT_ARGUMENT(b->offsets), SWT_ARGUMENT(b->columns), SWT_ARGUMENT(b->values),
                      SWT_ARGUMENT(c.offsets), SWT_ARGUMENT(c.columns), SWT_ARGUMENT(c.values));
    SWT_SPGEMM_RELEASE(host, ranges, blocks, masks, counters, memory, counts);
    return c;
}

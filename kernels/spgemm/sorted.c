/* The host's side of sorted.cl. */
#include "kernels/spgemm/methods.h"

enum { HELD = 8 };

/* A power of two: enough to give each item its products, and more once the device is full. */
static cl_uint rows_per_group(SwtHost *host, const SwtDeviceMatrix *a, size_t group_size)
{
    size_t groups = host->integer(host, "unit_groups") * host->integer(host, "device_compute_units");
    size_t least = HELD * group_size / 2 / (host->integer(host, "mean_row_products") + 1);
    return MIN(group_size, (size_t)1 << g_bit_storage(MAX(a->rows / groups, least)));
}

SwtDeviceMatrix swt_spgemm_sorted(SwtHost *host, const SwtDeviceMatrix *a, const SwtDeviceMatrix *b)
{
    size_t group_size = host->integer(host, "sorted_group_size");
    cl_uint group_rows = rows_per_group(host, a, group_size);
    size_t items = (a->rows + group_rows - 1) / group_rows * group_size;
    cl_mem counts = swt_spgemm_words(host, a->rows);
#define BOTH_PASSES                                                                                      \
    SWT_ARGUMENT(a->rows), SWT_ARGUMENT(group_rows), SWT_ARGUMENT(a->offsets), SWT_ARGUMENT(a->columns), \
        SWT_ARGUMENT(b->offsets), SWT_ARGUMENT(b->columns)
    SWT_SPGEMM_LAUNCH(host, "sorted", "count_sorted", items, group_size, BOTH_PASSES, SWT_ARGUMENT(counts));
    SwtDeviceMatrix c = swt_spgemm_start_product(host, a, b, counts);
    SWT_SPGEMM_LAUNCH(host, "sorted", "fill_sorted", items, group_size, BOTH_PASSES, SWT_ARGUMENT(a->values),
                      SWT_ARGUMENT(b->values), SWT_ARGUMENT(c.offsets), SWT_ARGUMENT(c.columns),
                      SWT_ARGUMENT(c.values));
    swt_spgemm_end_product(host, a, &c);
    return c;
}

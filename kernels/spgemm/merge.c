/* The host's side of merge.cl. */
#include "kernels/spgemm/methods.h"

SwtDeviceMatrix swt_spgemm_merge(SwtHost *host, const SwtDeviceMatrix *a, const SwtDeviceMatrix *b)
{
    size_t group_size = host->integer(host, "merge_group_size");
    cl_mem counts = swt_spgemm_words(host, a->rows);
    SWT_SPGEMM_LAUNCH(host, "merge", "count_merged", a->rows, group_size, SWT_ARGUMENT(a->rows),
                      SWT_ARGUMENT(a->offsets), SWT_ARGUMENT(a->columns), SWT_ARGUMENT(b->offsets),
                      SWT_ARGUMENT(b->columns), SWT_ARGUMENT(counts));
    SwtDeviceMatrix c = {a->rows, b->width, .offsets = swt_spgemm_scan(host, counts, a->rows, NULL)};
    host->release(host, counts);
    swt_device_matrix_allocate(host, &c, swt_spgemm_total(host, c.offsets, c.rows, "entries"), true);

    size_t entry_bytes = swt_spgemm_value_bytes(host) + sizeof(cl_uint);
    size_t wanted =
        (c.entries / MAX(c.rows, 1) + 1) * group_size * host->integer(host, "merge_staged_percent") / 100;
    cl_uint room = MIN(wanted, host->integer(host, "device_local_memory_bytes") / entry_bytes - 8);
    SWT_SPGEMM_LAUNCH(host, "merge", "fill_merged", a->rows, group_size, SWT_ARGUMENT(a->rows),
                      SWT_ARGUMENT(a->offsets), SWT_ARGUMENT(a->columns), SWT_ARGUMENT(a->values),
                      SWT_ARGUMENT(b->offsets), SWT_ARGUMENT(b->columns), SWT_ARGUMENT(b->values),
                      SWT_ARGUMENT(c.offsets), SWT_ARGUMENT(c.columns), SWT_ARGUMENT(c.values),
                      SWT_ARGUMENT(room), SWT_LOCAL_ARGUMENT((room + 1) * entry_bytes));
    return c;
}

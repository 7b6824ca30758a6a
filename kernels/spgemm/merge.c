/* The host's side of merge.cl. */
#include "kernels/spgemm/methods.h"

enum { SLICE = 32, PITCH = 17, MOST_STAGED = 40 };

SwtInterleavedRows swt_interleaved_rows(SwtHost *host, const SwtDeviceMatrix *b)
{
    if (!host->integer(host, "merge_interleaves"))
        return (SwtInterleavedRows){0};
    cl_uint depth = host->integer(host, "b_longest_row") + 1;
    size_t words = (size_t)(b->rows + SLICE - 1) / SLICE * SLICE * depth;
    SwtInterleavedRows result = {depth, swt_spgemm_words(host, words),
                                 host->acquire(host, words * swt_spgemm_value_bytes(host))};
    SWT_SPGEMM_LAUNCH(host, "merge", "interleave_rows", words,
                      MIN(256, host->integer(host, "device_max_group_size")), SWT_ARGUMENT(b->rows),
                      SWT_ARGUMENT(depth), SWT_ARGUMENT(b->offsets), SWT_ARGUMENT(b->columns),
                      SWT_ARGUMENT(b->values), SWT_ARGUMENT(result.columns), SWT_ARGUMENT(result.values));
    return result;
}

void swt_interleaved_rows_release(SwtHost *host, SwtInterleavedRows *interleaved)
{
    SWT_SPGEMM_RELEASE(host, interleaved->columns, interleaved->values);
    *interleaved = (SwtInterleavedRows){0};
}

/* The entries that each item has room for in local memory: its usual row, if that is short. */
static size_t staged_entries(SwtHost *host, const SwtDeviceMatrix *c)
{
    size_t item_bytes =
        (host->integer(host, "device_local_memory_bytes") - 64) / host->integer(host, "merge_group_size");
    size_t most = (item_bytes - sizeof(cl_uint2)) / (swt_spgemm_value_bytes(host) + sizeof(cl_uint));
    size_t usual = c->entries / MAX(c->rows, 1) + 1;
    return host->integer(host, "device_is_processor") ? 0
           : usual <= MIN(most, MOST_STAGED)          ? MAX(usual, PITCH)
                                                      : PITCH;
}

SwtDeviceMatrix swt_spgemm_interleaved(SwtHost *host, const SwtDeviceMatrix *a, const SwtDeviceMatrix *b,
                                       SwtInterleavedRows interleaved)
{
    size_t group_size = host->integer(host, "merge_group_size");
    cl_mem b_columns = interleaved.columns ?: b->columns, b_values = interleaved.values ?: b->values;
    cl_mem counts = swt_spgemm_words(host, a->rows);
    SWT_SPGEMM_LAUNCH(host, "merge", "count_merged", a->rows, group_size, SWT_ARGUMENT(a->rows),
                      SWT_ARGUMENT(a->offsets), SWT_ARGUMENT(a->columns), SWT_ARGUMENT(interleaved.depth),
                      SWT_ARGUMENT(b->offsets), SWT_ARGUMENT(b_columns), SWT_ARGUMENT(counts));
    SwtDeviceMatrix c = swt_spgemm_start_product(host, a, b, counts);

    size_t entry_bytes = swt_spgemm_value_bytes(host) + sizeof(cl_uint);
    cl_uint room = group_size * staged_entries(host, &c);
    SWT_SPGEMM_LAUNCH(host, "merge", "fill_merged", a->rows, group_size, SWT_ARGUMENT(a->rows),
                      SWT_ARGUMENT(a->offsets), SWT_ARGUMENT(a->columns), SWT_ARGUMENT(interleaved.depth),
                      SWT_ARGUMENT(b->offsets), SWT_ARGUMENT(b_columns), SWT_ARGUMENT(a->values),
                      SWT_ARGUMENT(b_values), SWT_ARGUMENT(c.offsets), SWT_ARGUMENT(c.columns),
                      SWT_ARGUMENT(c.values), SWT_ARGUMENT(room),
                      SWT_LOCAL_ARGUMENT(group_size * sizeof(cl_uint2) + room * entry_bytes));
    swt_spgemm_end_product(host, a, &c);
    return c;
}

SwtDeviceMatrix swt_spgemm_merge(SwtHost *host, const SwtDeviceMatrix *a, const SwtDeviceMatrix *b)
{
    SwtInterleavedRows interleaved = swt_interleaved_rows(host, b);
    SwtDeviceMatrix c = swt_spgemm_interleaved(host, a, b, interleaved);
    swt_interleaved_rows_release(host, &interleaved);
    return c;
}

/* The host's side of hashed.cl: one launch, and one read. */
#include "kernels/spgemm/methods.h"

enum { FAILED = 1 << 30, PIECE_BYTES = 16, LEAST_PIECES = 4, SPARE_PIECES = 2 };

/* At most. Spare room must not use up memory that C itself would fit in. */
static cl_uint expected_entries(SwtHost *host, const SwtDeviceMatrix *a)
{
    size_t bound =
        MIN(a->rows * host->integer(host, "longest_row_estimate"), host->integer(host, "products"));
    return MIN(bound, MIN(host->max_buffer_bytes / 16, FAILED - 1));
}

SwtDeviceMatrix swt_spgemm_hashed(SwtHost *host, const SwtDeviceMatrix *a, const SwtDeviceMatrix *b)
{
    size_t team_size = host->integer(host, "team_size"),
           group_size = host->integer(host, "hashed_group_size");
    size_t slots = MAX((size_t)host->integer(host, "table_slots"), 4 * team_size);
    size_t table_bytes = PIECE_BYTES * (MAX(team_size, LEAST_PIECES) + SPARE_PIECES) +
                         slots * (swt_spgemm_value_bytes(host) + sizeof(cl_uint));
    size_t groups = a->rows * team_size / group_size + 1;
    cl_uint capacity = expected_entries(host, a);
    cl_mem states = swt_spgemm_words(host, groups + 1);
    host->fill(host, states, 0, (groups + 1) * sizeof(cl_uint), 0);
    SwtDeviceMatrix c = {a->rows, b->width, .offsets = swt_spgemm_words(host, (size_t)a->rows + 1)};
    swt_device_matrix_allocate(host, &c, capacity, true);
    SWT_SPGEMM_LAUNCH(host, "hashed", "multiply_hashed", groups * group_size, group_size,
                      SWT_ARGUMENT(a->rows), SWT_ARGUMENT(a->offsets), SWT_ARGUMENT(a->columns),
                      SWT_ARGUMENT(a->values), SWT_ARGUMENT(b->offsets), SWT_ARGUMENT(b->columns),
                      SWT_ARGUMENT(b->values), SWT_ARGUMENT(capacity), SWT_ARGUMENT(states),
                      SWT_ARGUMENT(c.offsets), SWT_ARGUMENT(c.columns), SWT_ARGUMENT(c.values),
                      SWT_LOCAL_ARGUMENT(group_size / team_size * table_bytes));
    c.entries = swt_spgemm_total(host, states, groups, "entries");
    host->release(host, states);
    if (c.entries < FAILED)
        return c;
    swt_device_matrix_release(host, &c);
    return swt_spgemm_binned(host, a, b);
}

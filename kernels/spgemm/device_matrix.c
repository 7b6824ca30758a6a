#include "kernels/spgemm/device_matrix.h"

size_t swt_spgemm_value_bytes(SwtHost *host)
{
    return host->integer(host, "double_precision") ? sizeof(double) : sizeof(float);
}

void swt_spgemm_release(SwtHost *host, const cl_mem *buffers, size_t count)
{
    for (size_t index = 0; index < count; index++)
        host->release(host, buffers[index]);
}

static cl_uint check_total(SwtHost *host, cl_uint total, const char *what)
{
    if (total > SWT_MATRIX_MAX_ENTRIES)
        host->fail(host, SWT_FAULT_LIMIT,
                   "the product has more than %d %s, which is the limit; multiply parts of A's rows in turn",
                   SWT_MATRIX_MAX_ENTRIES, what);
    return host->failed ? 0 : total;
}

cl_uint swt_spgemm_total(SwtHost *host, cl_mem offsets, cl_uint length, const char *what)
{
    cl_uint total;
    host->read(host, offsets, length * sizeof total, sizeof total, &total);
    return check_total(host, total, what);
}

void swt_device_matrix_allocate(SwtHost *host, SwtDeviceMatrix *matrix, cl_uint entries, bool has_values)
{
    matrix->entries = check_total(host, entries, "entries");
    matrix->columns = swt_spgemm_words(host, matrix->entries);
    matrix->values = has_values ? host->acquire(host, matrix->entries * swt_spgemm_value_bytes(host)) : NULL;
}

void swt_device_matrix_release(SwtHost *host, SwtDeviceMatrix *matrix)
{
    SWT_SPGEMM_RELEASE(host, matrix->offsets, matrix->columns, matrix->values);
    *matrix = (SwtDeviceMatrix){0};
}

SwtDeviceMatrix swt_device_matrix_upload(SwtHost *host, const SwtSparseMatrix *matrix)
{
    size_t offset_count = (size_t)matrix->rows + 1, value_bytes = swt_spgemm_value_bytes(host);
    SwtDeviceMatrix result = {matrix->rows, matrix->width, .offsets = swt_spgemm_words(host, offset_count)};
    swt_device_matrix_allocate(host, &result, swt_matrix_entries(matrix), true);
    g_autofree float *singles = value_bytes == sizeof(float) ? g_new(float, result.entries) : NULL;
    for (size_t entry = 0; singles && entry < result.entries; entry++)
        singles[entry] = (float)matrix->values[entry];
    host->write(host, result.offsets, 0, offset_count * sizeof(cl_uint), matrix->offsets);
    host->write(host, result.columns, 0, result.entries * sizeof(cl_uint), matrix->columns);
    host->write(host, result.values, 0, result.entries * value_bytes, singles ?: (void *)matrix->values);
    return result;
}

SwtSparseMatrix *swt_device_matrix_download(SwtHost *host, const SwtDeviceMatrix *matrix)
{
    g_autoptr(SwtSparseMatrix) result = swt_matrix_new(matrix->rows, matrix->width, matrix->entries);
    if (!result) {
        host->fail(host, SWT_FAULT_INPUT, "the product's %u entries do not fit in memory", matrix->entries);
        return NULL;
    }
    size_t value_bytes = swt_spgemm_value_bytes(host);
    host->read(host, matrix->offsets, 0, ((size_t)matrix->rows + 1) * sizeof(cl_uint), result->offsets);
    host->read(host, matrix->columns, 0, matrix->entries * sizeof(cl_uint), result->columns);
    host->read(host, matrix->values, 0, matrix->entries * value_bytes, result->values);
    for (size_t entry = matrix->entries;
         value_bytes == sizeof(float) && entry-- > 0;) { /* widened in place */
        float single;
        memcpy(&single, (char *)result->values + entry * sizeof single, sizeof single);
        result->values[entry] = single;
    }
    return host->failed ? NULL : g_steal_pointer(&result);
}

cl_mem swt_spgemm_scan(SwtHost *host, cl_mem counts, cl_uint length)
{
    enum { LEAST_CHUNK = 1024, MOST_CHUNKS = 1024, ONE_LAUNCH_LENGTH = 6 * 1024 };
    bool is_processor = host->integer(host, "device_is_processor");
    size_t group_size = is_processor ? 1 : host->integer(host, "device_max_group_size") >= 256 ? 256 : 32;
    cl_uint least = is_processor ? 256 * LEAST_CHUNK : LEAST_CHUNK;
    cl_uint chunk = (length / least / MOST_CHUNKS + 1) * least, chunks = length / chunk + 1;
    size_t scratch_bytes = group_size * sizeof(cl_ulong);
    cl_mem offsets = swt_spgemm_words(host, (size_t)length + 1), sums = counts;
    cl_uint sums_per_chunk = chunk;
    if (chunks > 1 && length > ONE_LAUNCH_LENGTH) {
        sums = swt_spgemm_words(host, chunks);
        sums_per_chunk = 1;
        SWT_SPGEMM_LAUNCH(host, "scan", "sum_chunks", chunks * group_size, group_size, SWT_ARGUMENT(counts),
                          SWT_ARGUMENT(length), SWT_ARGUMENT(chunk), SWT_ARGUMENT(sums),
                          SWT_LOCAL_ARGUMENT(scratch_bytes));
    }
    SWT_SPGEMM_LAUNCH(host, "scan", "scan_chunks", chunks * group_size, group_size, SWT_ARGUMENT(counts),
                      SWT_ARGUMENT(length), SWT_ARGUMENT(chunk), SWT_ARGUMENT(sums),
                      SWT_ARGUMENT(sums_per_chunk), SWT_ARGUMENT(offsets), SWT_LOCAL_ARGUMENT(scratch_bytes));
    if (sums != counts)
        host->release(host, sums);
    return offsets;
}

/* 0 if the bound is too large. */
static cl_uint small_bound(SwtHost *host, const SwtDeviceMatrix *a)
{
    uint64_t bound = (uint64_t)a->entries * host->integer(host, "b_longest_row");
    return bound < swt_spgemm_most_guessed(host) ? bound : 0;
}

SwtDeviceMatrix swt_spgemm_start_product(SwtHost *host, const SwtDeviceMatrix *a, const SwtDeviceMatrix *b,
                                         cl_mem counts)
{
    SwtDeviceMatrix c = {a->rows, b->width, .offsets = swt_spgemm_scan(host, counts, a->rows)};
    host->release(host, counts);
    swt_device_matrix_allocate(
        host, &c, small_bound(host, a) ?: swt_spgemm_total(host, c.offsets, c.rows, "entries"), true);
    return c;
}

void swt_spgemm_end_product(SwtHost *host, const SwtDeviceMatrix *a, SwtDeviceMatrix *c)
{
    if (small_bound(host, a))
        c->entries = swt_spgemm_total(host, c->offsets, c->rows, "entries");
}

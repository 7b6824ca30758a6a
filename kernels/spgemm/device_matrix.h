/* Compressed rows on the device, and the steps that all methods share. */
#pragma once

#include "kernels/spgemm/matrix.h"
#include "swarmtune/workload.h"

/* As SwtSparseMatrix. A pattern has no values. */
typedef struct {
    cl_uint rows, width, entries;
    cl_mem offsets, columns, values;
} SwtDeviceMatrix;

SwtDeviceMatrix swt_device_matrix_upload(SwtHost *host, const SwtSparseMatrix *matrix);
/* NULL after a failure. */
SwtSparseMatrix *swt_device_matrix_download(SwtHost *host, const SwtDeviceMatrix *matrix);
void swt_device_matrix_release(SwtHost *host, SwtDeviceMatrix *matrix);

/* Gives a matrix with offsets its `entries`, and room for them. Fails if they are too many. */
void swt_device_matrix_allocate(SwtHost *host, SwtDeviceMatrix *matrix, cl_uint entries, bool has_values);

/* The most entries that C is given before they are counted, so that the device need not wait for the host. */
static inline uint64_t swt_spgemm_most_guessed(SwtHost *host)
{
    return host->integer(host, "guesses_size") ? MIN(1 << 22, host->max_buffer_bytes / 64) : 0;
}

/* The bytes of one value. */
size_t swt_spgemm_value_bytes(SwtHost *host);

static inline cl_mem swt_spgemm_words(SwtHost *host, size_t count)
{
    return host->acquire(host, count * sizeof(cl_uint));
}

#define SWT_SPGEMM_RELEASE(host, ...) \
    swt_spgemm_release(host, (cl_mem[]){__VA_ARGS__}, sizeof((cl_mem[]){__VA_ARGS__}) / sizeof(cl_mem))
void swt_spgemm_release(SwtHost *host, const cl_mem *buffers, size_t count);

/* Launches `items` work-items in groups of `group_size`, with the arguments that follow. */
#define SWT_SPGEMM_LAUNCH(host, program, name, items, group_size, ...)                              \
    (host)->launch(host, (host)->kernel(host, program, name), (SwtRange){1, {items}, {group_size}}, \
                   SWT_ARGUMENTS(__VA_ARGS__))

/* Returns the `length` + 1 prefix sums of `counts`. The last saturates. */
cl_mem swt_spgemm_scan(SwtHost *host, cl_mem counts, cl_uint length);

/* Waits for the last of `length` + 1 prefix sums, and fails if it is too large to count `what`. */
cl_uint swt_spgemm_total(SwtHost *host, cl_mem offsets, cl_uint length, const char *what);

/* Around the launch that fills C, whose rows have `counts` entries; that buffer is released. If a bound on
 * the entries is small, C gets room for that many, and their number is read only at the end. */
SwtDeviceMatrix swt_spgemm_start_product(SwtHost *host, const SwtDeviceMatrix *a, const SwtDeviceMatrix *b,
                                         cl_mem counts);
void swt_spgemm_end_product(SwtHost *host, const SwtDeviceMatrix *a, SwtDeviceMatrix *c);

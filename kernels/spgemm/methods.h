/* The ways to multiply compressed rows on the device. Each gives C = A B with ascending columns, using the
 * present configuration. After a failure C is fit only to be released. */
#pragma once

#include "kernels/spgemm/device_matrix.h"

/* If A and B are patterns, so is C, and B's columns may then repeat. */
SwtDeviceMatrix swt_spgemm_binned(SwtHost *host, const SwtDeviceMatrix *a, const SwtDeviceMatrix *b);

/* The same in two steps: B's rows as masks of columns, with counters that each product leaves clear, and a
 * product. */
typedef struct {
    cl_mem rows, blocks, report;
} SwtPackedRows;

SwtPackedRows swt_packed_rows(SwtHost *host, const SwtDeviceMatrix *b);
void swt_packed_rows_release(SwtHost *host, SwtPackedRows *packed);
SwtDeviceMatrix swt_spgemm_packed(SwtHost *host, const SwtDeviceMatrix *a, const SwtDeviceMatrix *b,
                                  SwtPackedRows packed);

SwtDeviceMatrix swt_spgemm_sorted(SwtHost *host, const SwtDeviceMatrix *a, const SwtDeviceMatrix *b);

/* C's buffers may be longer than its entries. If C outgrows the estimates, the binned method makes it anew.
 */
SwtDeviceMatrix swt_spgemm_hashed(SwtHost *host, const SwtDeviceMatrix *a, const SwtDeviceMatrix *b);

SwtDeviceMatrix swt_spgemm_merge(SwtHost *host, const SwtDeviceMatrix *a, const SwtDeviceMatrix *b);

/* The same in two steps: B's rows interleaved, or all zeros if the configuration leaves them as they are, and
 * the product. */
typedef struct {
    cl_uint depth;
    cl_mem columns, values;
} SwtInterleavedRows;

SwtInterleavedRows swt_interleaved_rows(SwtHost *host, const SwtDeviceMatrix *b);
void swt_interleaved_rows_release(SwtHost *host, SwtInterleavedRows *interleaved);
SwtDeviceMatrix swt_spgemm_interleaved(SwtHost *host, const SwtDeviceMatrix *a, const SwtDeviceMatrix *b,
                                       SwtInterleavedRows interleaved);

SwtDeviceMatrix swt_spgemm_dense(SwtHost *host, const SwtDeviceMatrix *a, const SwtDeviceMatrix *b);

/* With the conversions to tiles and back. */
SwtDeviceMatrix swt_spgemm_tiled(SwtHost *host, const SwtDeviceMatrix *a, const SwtDeviceMatrix *b);

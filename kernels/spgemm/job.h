/* The spgemm workload: its state, and the calls that its declaration lists. */
#pragma once

#include "kernels/spgemm/methods.h"
#include "kernels/spgemm/reference.h"
#include "kernels/spgemm/tiles.h"

extern const SwtWorkload swt_spgemm_workload;

typedef struct {
    SwtSparseMatrix *a, *b; /* one matrix, if they are equal */
    bool is_single;
    bool is_prepared; /* conversions to the method's own format and back are not timed */
    SwtReferenceProduct reference;

    SwtDeviceMatrix device_a, device_b, c;
    SwtPackedRows packed_b; /* from here on, only with `is_prepared` */
    SwtInterleavedRows interleaved_b;
    SwtTiledOperands tiled_operands;
    SwtTiles tiled_c;
} SwtSpgemm;

/* In place of `load`, for operands that are already in memory. It takes them over; `b` may be `a`. */
SwtSpgemm *swt_spgemm_new(SwtHost *host, SwtSparseMatrix *a, SwtSparseMatrix *b);

/* The number of entries in the last run's product. */
uint32_t swt_spgemm_entries(const SwtSpgemm *job);

/* The last run's product, or NULL after a failure. */
SwtSparseMatrix *swt_spgemm_download(SwtHost *host, SwtSpgemm *job);

void *swt_spgemm_load(SwtHost *host, const char *const *inputs);
void swt_spgemm_upload(SwtHost *host, void *state);
void swt_spgemm_reset(SwtHost *host, void *state);
void swt_spgemm_run(SwtHost *host, void *state);
double swt_spgemm_verify(SwtHost *host, void *state);
void swt_spgemm_unload(void *state);

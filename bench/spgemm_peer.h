/* The library that bench/spgemm.c races against. It exits on failure. */
#pragma once

#include "kernels/spgemm/matrix.h"

typedef struct {
    double ms; /* the median time of its fastest algorithm; infinite if none could run */
    char algorithm[32];
    size_t peak_bytes; /* of that algorithm, operands included; 0 if unknown */
    size_t entries;
    SwtSparseMatrix *product; /* if it was asked for */
} PeerResult;

/* Its name and version. */
const char *peer_start(void);

/* Times C = A B, with sorted columns, from operands that are already in the peer's memory. As on our side,
 * memory is kept from the first, untimed run. */
PeerResult peer_multiply(const SwtSparseMatrix *a, const SwtSparseMatrix *b, bool wants_product);

/* For both sides: the median of the times that `run` returns, after one to warm up. */
double median_ms(double (*run)(void *state), void *state);
double now_ms(void);

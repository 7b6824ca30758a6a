/* The product in plain C, and the comparison with it. */
#pragma once

#include "kernels/spgemm/matrix.h"

typedef struct {
    SwtSparseMatrix *product;
    double *magnitudes; /* for each entry, the sum of its terms' absolute values */
} SwtReferenceProduct;

/* Returns false if the product has too many entries, or memory runs out. Clear it in either case. */
bool swt_reference_multiply(SwtReferenceProduct *reference, const SwtSparseMatrix *a,
                            const SwtSparseMatrix *b);
void swt_reference_clear(SwtReferenceProduct *reference);

/* Returns what is wrong with `c`, to be freed with g_free, or NULL if it has the same entries and each value
 * is within the rounding error of its sum, in any order. `error` gets the largest difference, relative to its
 * entry's magnitude. */
char *swt_reference_compare(const SwtReferenceProduct *reference, const SwtSparseMatrix *a,
                            const SwtSparseMatrix *c, bool is_single, double *error);

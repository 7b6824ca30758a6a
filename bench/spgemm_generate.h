/* Large matrices for benchmarks, with seeded random values. */
#pragma once

#include "kernels/spgemm/matrix.h"

/* NULL unless `name` is one of these:
 *   stencil7:N, stencil27:N   a stencil on N x N x N points
 *   fem:N                     the 27-point stencil, with three unknowns at each point
 *   rmat:SCALE:DEGREE:SKEW    a power-law graph of 2^SCALE shuffled vertices; SKEW% of the edges fall in the
 * first quadrant, which is 57 in Graph500 */
SwtSparseMatrix *generate_matrix(const char *name);

/* Matrix Market files. */
#pragma once

#include "base/error.h"
#include "kernels/spgemm/matrix.h"

#include <stdio.h>

/* Reads a coordinate file, plain or compressed: real, integer or pattern; general, symmetric or
 * skew-symmetric. An error names the line. */
SwtSparseMatrix *swt_market_read(const char *path, GError **error);

/* Writes a real, general file whose values read back exactly, as doubles or, with `is_single`, as floats. */
void swt_market_write(const SwtSparseMatrix *matrix, bool is_single, FILE *stream);

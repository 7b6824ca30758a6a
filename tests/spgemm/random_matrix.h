/* Seeded matrices of many shapes. */
#pragma once

#include "kernels/spgemm/matrix.h"

/* Scattered, banded or blocked, with empty rows, explicit zeros and a few rows that reach `longest_row`. */
SwtSparseMatrix *random_matrix(GRand *random, uint32_t rows, uint32_t width, uint32_t longest_row);

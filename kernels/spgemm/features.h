/* What decides the best way to multiply two matrices. */
#pragma once

#include "kernels/spgemm/matrix.h"
#include "swarmtune/workload.h"

/* Takes time in proportion to the operands, not to their product. */
void swt_spgemm_declare_features(SwtHost *host, const SwtSparseMatrix *a, const SwtSparseMatrix *b);

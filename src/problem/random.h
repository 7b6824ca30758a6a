/* Random data. Each number depends only on the seed and its position, so threads cannot change it. */
#pragma once

#include "problem/type.h"

#include <stdint.h>

/* Writes numbers `first` to `end` - 1 of the seed's sequence to their places in `memory`. They are uniform
 * from 0 up to but excluding `bound`, or standard normal where a real type's `bound` is 0. */
void swt_random_fill(const SwtScalarType *scalar, uint64_t seed, long double bound, size_t first, size_t end,
                     void *memory);

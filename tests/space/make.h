#pragma once

#include "problem/space/space.h"

/* A space whose parameters are named a, b, c... `values` has an expression for each, and `conditions` any
 * number, both separated by semicolons. N is the constant 24. NULL when a condition is refused. */
SwtSpace *test_space(const char *values, const char *conditions, GError **error);

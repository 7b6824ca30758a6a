#pragma once

#include "base/expression/expression.h"

/* The result as Python's repr writes it, or "error: COLUMN: MESSAGE". A is 6, B is -4, X is 2.5, Z is 0,
 * MODE is 'fast' and ProblemSize is [100, 30]. */
char *test_evaluate(const char *text);

/* The same variables, as Python statements. */
extern const char test_variables[];

/* Spaces and made-up kernels for tests of the search. */
#pragma once

#include "search/search.h"

enum { TEST_MAX_WIDTH = 32 };

extern const char *const test_strategies[5];

/* Parameters p0, p1, ... with the values 1 to `value_count`, then `flag_count` device flags of four values.
 * `condition` may be NULL. */
SwtSpace *test_space(size_t width, size_t value_count, size_t flag_count, const char *condition);

/* Fills in one objective, time, unless the options say otherwise. */
SwtSearch *test_search(SwtSpace *space, SwtSearchOptions options);

/* A time that is 1 at the choices 5, 2, 5, 2, ... of the first `width` parameters, and grows away from there.
 */
double test_bowl(const SwtChoice *config, size_t width);

typedef SwtOutcome TestKernel(const SwtChoice *config);

/* Asks and tells `budget` times, one at a time, and returns the outcomes as an array of SwtOutcome. */
GArray *test_measure(SwtSearch *search, TestKernel *kernel, size_t budget);

/* The least first objective within the limits. */
double test_best(const GArray *outcomes);

/* Dominance among outcomes. */
#pragma once

#include "search/search.h"

/* Marks the outcomes that succeeded within the limits and that no other such outcome dominates.
 * Returns how many there are. */
size_t swt_pareto_front(const SwtOutcome *outcomes, size_t count, size_t objective_count, bool *on_front);

/* Fills the database with results whose times are known, as if a problem had been tuned. */
#pragma once

#include "model/device.h"
#include "problem/problem.h"
#include "tests/support/command.h"

/* Writes s.json, s.cl and its header s.h. The problem "sample" has two sizes, the parameters TILE, GROUP and
 * STYLE, a flag, a scalar that follows the size, and macros for its grid. `condition` is added to its own. */
void stored_write_problem(const char *condition);

/* The TILE that is fastest at a width. */
unsigned stored_best_tile(unsigned width);

/* Records a search of all that is valid at this size. Configurations with `failing_tile` give wrong results.
 */
void stored_tune(const SwtDeviceInfo *device, unsigned width, unsigned height, unsigned failing_tile);

SwtProblem *stored_load(size_t width, size_t height);

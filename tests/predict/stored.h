/* Fills the database with results whose times are known, as if a problem had been tuned. */
#pragma once

#include "backend/workload/plan.h"
#include "db/database.h"
#include "problem/problem.h"
#include "tests/support/command.h"

/* Writes s.json, s.cl and its header s.h. The problem "sample" has two sizes, the parameters TILE, GROUP and
 * STYLE, a flag, a scalar that follows the size, and macros for its grid. `condition` is added to its own. */
void stored_write_problem(const char *condition);

/* The TILE that is fastest at a width. */
unsigned stored_best_tile(unsigned width);

/* Records a search of all that is valid at this size. Configurations with `failing_tile` give wrong results.
 * The others count as right on all sizes.
 */
void stored_tune(const SwtDeviceInfo *device, unsigned width, unsigned height, unsigned failing_tile);

/* A workload "sum" of the one feature "rows". Its GROUPS is 4 by default, or 32 from 1000 rows on. Its STYLE
 * is another from 5000 on. */
typedef struct {
    SwtPlan *plan;
    SwtProblem problem;
    SwtSubject subject;
} StoredWorkload;

/* The result lasts until the test ends. */
const StoredWorkload *stored_workload(const SwtDeviceInfo *device, unsigned rows);

/* Records a search in which the default GROUPS is fastest after so many `doublings`. */
void stored_tune_workload(const StoredWorkload *workload, double doublings);

SwtProblem *stored_load(size_t width, size_t height);

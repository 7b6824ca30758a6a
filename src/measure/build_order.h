/* Builds can differ fiftyfold in length. Where all must be done, the long ones go first, so that none is left
 * to run alone at the end. */
#pragma once

#include "measure/jobs.h"

/* The first waiting job among those whose code is unbuilt and is expected to take longest, or NULL. */
const GList *swt_longest_build(const SwtJobs *jobs);

/* Takes a swarm's best point to the bottom of its valley, by L-BFGS within the bounds. */
#pragma once

#include "kernels/swarm/reference.h"

/* Also starts from a few random points, since a swarm gathers in one valley before any is followed to its
 * end. Each start takes at most the task's `refinement` steps. The result never gets worse. */
void swt_swarm_refine(const SwtSwarmReference *reference, SwtSwarmResult *result);

/* The tuning space and the program of the swarm workload. */
#pragma once

#include "kernels/swarm/task.h"

extern const SwtWorkloadParameter swt_swarm_parameters[];
extern const char *const swt_swarm_conditions[];
extern const SwtWorkloadProgram swt_swarm_programs[];

/* The same program for the present configuration, with the user's function behind it. The caller releases it.
 * NULL after a failure. */
cl_program swt_swarm_build_own(SwtHost *host, const SwtSwarmTask *task);

/* The bands of 16 lanes that share a row on a GPU. They fix the order of sums, so they are not tuned. */
size_t swt_swarm_row_bands(const SwtSwarmTask *task);

/* Swarm optimisation, as a workload. */
#pragma once

#include "kernels/swarm/task.h"

extern const SwtWorkload swt_swarm_workload;

/* These take the workload's state, which owns what they return. */
const SwtSwarmTask *swt_swarm_task(const void *state);

/* The last run's best point. The value of a test function is computed anew, in double precision. */
const SwtSwarmResult *swt_swarm_fetch(void *data);

/* The same after the refinement, which no parameter changes, and which is therefore no part of a run. */
const SwtSwarmResult *swt_swarm_finish(void *data);

/* For workloads whose number of launches the user chooses. */
#pragma once

#include "swarmtune/workload.h"

/* Call it with the count of launches so far. It waits now and then, since a driver may hold memory for every
 * launch that is queued. */
static inline void swt_bound_queue(SwtHost *host, size_t launches)
{
    if (launches % 4096 == 0)
        clFinish(host->queue);
}

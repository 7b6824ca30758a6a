/* A launch's arguments and memory. Memory is copied on the device, in the application's queue, so nothing
 * waits and buffers that the host may not read are no exception. */
#pragma once

#include "capture/layer/tally.h"

typedef struct SwtMemorySnapshot SwtMemorySnapshot;

/* Queues the copies after all that the request waits for. Gives up the sample and returns NULL on failure. */
SwtMemorySnapshot *swt_snapshot_begin(const SwtRequest *request, const SwtNDRange *range,
                                      const SwtLayerKernel *kernel, SwtTally tally);

/* Makes the request wait for the copies. */
void swt_snapshot_precede(const SwtMemorySnapshot *snapshot, SwtRequest *request);

/* Stores the sample of a launch that has ended, and frees the snapshot. With `is_untouched`, the application
 * has not run since, so the memory holds the launch's results. */
void swt_snapshot_store(SwtMemorySnapshot *snapshot, double time_ms, bool is_untouched);

/* Gives up the sample, and frees the snapshot. */
void swt_snapshot_abandon(SwtMemorySnapshot *snapshot, SwtObstacle obstacle);

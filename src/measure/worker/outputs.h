/* Shows what a launch has written to whoever started the run. The worker reads its writable buffers into a
 * file in memory, which the coordinator maps while the worker waits. */
#pragma once

#include "measure/evaluator.h"
#include "measure/worker/buffers.h"
#include "measure/worker/timing.h"

/* In a worker. An objection fails the trial. */
bool swt_outputs_show(const SwtBuffers *buffers, SwtBench *bench, SwtTrial *trial, GError **error);

/* In the coordinator: answers a SWT_NOTICE_OUTPUTS. */
void swt_outputs_inspect(const SwtMessage *notice, int socket, SwtInspector inspector,
                         const SwtChoice *config);

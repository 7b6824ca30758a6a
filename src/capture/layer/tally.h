/* The layer's side of the ledger: counting launches, choosing which to sample, and keeping to the disk bound.
 */
#pragma once

#include "capture/layer/kernels.h"
#include "capture/layer/ledger.h"

/* A launch's place in the ledger. */
typedef struct {
    SwtLedgerKernel *kernel;
    SwtLaunchClass *class;
} SwtTally;

/* For swt_kernel_routine. */
void swt_tally_bind(const SwtLayerKernel *kernel, SwtRoutine *routine);

/* Counts a launch that is about to be made. True if it should be sampled; then swt_tally_store or
 * swt_tally_abandon must follow. `tally->class` is NULL for a kernel that the ledger has no room for. */
bool swt_tally_count(const SwtRoutine *routine, const SwtLayerKernel *kernel, const SwtNDRange *range,
                     SwtTally *tally);

/* Takes back the count of a launch that the driver refused. */
void swt_tally_retract(SwtTally tally, const SwtNDRange *range);

/* The host's time of a class's first launch stands only until another is timed. */
void swt_tally_time(SwtTally tally, double time_ms, bool is_by_host);

typedef struct {
    char name[SWT_FILE_NAME_SIZE];
    const void *data;
    size_t bytes;
} SwtSampleFile;

/* Writes a sample, which is `files[0]` and is named here, and the files that it refers to. Samples that stand
 * for less time make way for it. */
void swt_tally_store(SwtTally tally, SwtSampleFile *files, size_t count, double time_ms, bool is_idle);
void swt_tally_abandon(SwtTally tally, SwtObstacle obstacle);

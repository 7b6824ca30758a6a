/* A workload in a worker. */
#pragma once

#include "backend/workload/job.h"
#include "backend/workload/runner.h"
#include "measure/worker/timing.h"

typedef struct {
    SwtWorkloadJob *job;
    SwtPlan *plan;
    SwtRunner *runner; /* NULL until the input is needed */
} SwtWorkloadRig;

void swt_workload_rig_clear(SwtWorkloadRig *rig);

/* Reads the input, unless that is done. Fails when it is no longer what the job names. */
bool swt_workload_rig_load(SwtWorkloadRig *rig, GError **error);

/* Builds a configuration; a failure goes into the trial. */
void swt_workload_rig_build(const SwtWorkloadRig *rig, SwtPrograms *programs, const SwtChoice *config,
                            SwtTrial *trial);

/* Serves a SWT_REQUEST_ATTEMPT. `timing` needs only its data. Fails for bad input, or trouble with the
 * machine. */
bool swt_workload_attempt(SwtWorkloadRig *rig, SwtTiming timing, const SwtChoice *config, GError **error);

/* Runs a workload in this process, on a device, with its stored or default configuration. */
#pragma once

#include "backend/workload/runner.h"
#include "measure/scratch.h"

typedef struct {
    const SwtWorkload *workload;
    const char *const *inputs, *const *settings;
    const char *database_path;
    const char *device; /* an index or part of a name; NULL for the first GPU */
    const char *config; /* "A=1,B=2" in place of what is stored, or NULL */
    size_t repeats;     /* further runs, whose median leaves out a driver's work at a first launch */
    bool verifies;
} SwtWorkloadRunOptions;

typedef struct {
    SwtWorkloadRunOptions options; /* the caller sets these, and zeros the rest */
    SwtRunner *runner;             /* holds the result */
    SwtScratchFolder scratch;      /* holds the drivers' caches */
    SwtDevice device;
    SwtPrograms *programs;
    SwtPlan *plan;
    SwtChoice *config;
    const char *source;        /* of the configuration: "given", "measured", "predicted" or "default" */
    GError *failed_prediction; /* why the default took a predicted configuration's place, or NULL */
    double time_ms;
} SwtWorkloadRun;

/* Loads the inputs and runs. It sets variables of the environment, so call it before any thread starts. */
bool swt_workload_run(SwtWorkloadRun *run, GError **error);
void swt_workload_run_clear(SwtWorkloadRun *run);

/* What the `run` commands share: a workload in this process, on a device, with its stored or default
 * settings. */
#pragma once

#include "backend/workload/runner.h"
#include "cli/command.h"
#include "measure/scratch.h"

typedef struct {
    SwtInvocation *invocation;
    char *device_word, *config_text, *repeat_text;
    gboolean verifies;

    SwtRunner *runner;        /* after swt_execution_run: holds the result */
    SwtScratchFolder scratch; /* holds the drivers' caches */
    SwtDevice device;
    SwtPrograms *programs;
    SwtPlan *plan;
    SwtChoice *config;
    const char *source; /* of the configuration: "given", "measured", "predicted" or "default" */
    double time_ms;
} SwtExecution;

/* Parses the command's `own` options together with --device, --config, --repeat and --verify. */
bool swt_execution_parse(SwtExecution *execution, SwtInvocation *invocation, const GOptionEntry *own,
                         GError **error);

/* Loads the inputs and runs. It adds `time_ms`, `device`, `config`, `source` and `peak_bytes` to the JSON.
 * After --repeat N, `time_ms` is the median of N more runs, which leaves out a driver's work at a first
 * launch. */
bool swt_execution_run(SwtExecution *execution, const SwtWorkload *workload, const char *const *inputs,
                       const char *const *settings, GError **error);

/* One line for people: the time, the device and where the configuration came from. */
void swt_execution_print(const SwtExecution *execution, FILE *stream);

void swt_execution_clear(SwtExecution *execution);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SwtExecution, swt_execution_clear)

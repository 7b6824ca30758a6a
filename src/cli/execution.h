/* What the `run` commands share: their common options and output. */
#pragma once

#include "cli/command.h"
#include "tune/workload_run.h"

typedef struct {
    SwtInvocation *invocation;
    char *device_word, *config_text, *repeat_text;
    gboolean verifies;
    SwtWorkloadRun run; /* after swt_execution_run */
} SwtExecution;

/* Parses the command's `own` options together with --device, --config, --repeat and --verify. */
bool swt_execution_parse(SwtExecution *execution, SwtInvocation *invocation, const GOptionEntry *own,
                         GError **error);

/* Loads the inputs and runs. It adds `time_ms`, `device`, `config`, `source` and `peak_bytes` to the JSON. */
bool swt_execution_run(SwtExecution *execution, const SwtWorkload *workload, const char *const *inputs,
                       const char *const *settings, GError **error);

/* One line for people: the time, the device and where the configuration came from. */
void swt_execution_print(const SwtExecution *execution, FILE *stream);

void swt_execution_clear(SwtExecution *execution);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SwtExecution, swt_execution_clear)

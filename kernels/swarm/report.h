/* What a run gives its user: `json`, and text for people unless `stream` is NULL. `name` is the function's.
 */
#pragma once

#include "base/json.h"
#include "kernels/swarm/task.h"

#include <stdio.h>

/* Fails where the result has no finite value. */
bool swt_swarm_report(const SwtSwarmTask *task, const SwtSwarmResult *result, const char *name, cJSON *json,
                      FILE *stream, GError **error);

/* Runs and times the plain C reference, and reports. */
bool swt_swarm_run_on_host(const SwtSwarmTask *task, const char *name, cJSON *json, FILE *stream,
                           GError **error);

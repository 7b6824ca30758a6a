#include "kernels/swarm/report.h"

#include "base/text_table.h"
#include "kernels/swarm/refine.h"

#include <math.h>

enum { SHOWN_VARIABLES = 100 };

bool swt_swarm_report(const SwtSwarmTask *task, const SwtSwarmResult *result, const char *name, cJSON *json,
                      FILE *stream, GError **error)
{
    if (!isfinite(result->value))
        return swt_fail(error, SWT_ERROR_NO_ANSWER,
                        "%s: the function has no finite value at any point tried%s", name,
                        task->is_double ? "" : "; if it overflows, try --precision fp64");
    swt_json_add_number(json, "value", result->value);
    cJSON *position = cJSON_AddArrayToObject(json, "position");
    for (size_t i = 0; i < task->dimensions; i++)
        cJSON_AddItemToArray(position, swt_json_number(result->position[i]));
    swt_json_add_number(json, "evaluations", result->evaluations);
    swt_json_add_number(json, "refinement_ms", result->refinement_ms);
    if (!stream)
        return true;
    int digits = task->is_double ? 15 : 7;
    fprintf(stream, "value %.*g after %" G_GUINT64_FORMAT " evaluations, at\n", digits, result->value,
            result->evaluations);
    for (size_t i = 0; i < MIN(task->dimensions, SHOWN_VARIABLES); i++)
        fprintf(stream, "  x[%zu] = %-*.*g in %g..%g\n", i, digits + 7, digits, result->position[i],
                task->lower[i], task->upper[i]);
    if (task->dimensions > SHOWN_VARIABLES)
        fprintf(stream, "  and %zu more, which --json gives\n", task->dimensions - SHOWN_VARIABLES);
    return true;
}

bool swt_swarm_run_on_host(const SwtSwarmTask *task, const char *name, cJSON *json, FILE *stream,
                           GError **error)
{
    if (!task->function)
        return swt_fail(
            error, SWT_ERROR_INPUT,
            "sso and --serial run on the host, which takes no .cl file; use psso or gsoa on a device");
    g_autofree double *position = g_new(double, task->dimensions);
    SwtSwarmResult result = {.position = position};
    gint64 start = g_get_monotonic_time();
    SwtSwarmReference reference = {.task = task};
    if (!swt_swarm_minimise(&reference, &result))
        return swt_fail(error, SWT_ERROR_MACHINE, "out of memory");
    double ms = (g_get_monotonic_time() - start) / 1e3;
    swt_json_add_number(json, "time_ms", ms);
    swt_swarm_refine(&reference, &result);
    if (!swt_swarm_report(task, &result, name, json, stream, error))
        return false;
    if (stream)
        fprintf(stream, "%s ms on the host\n", swt_time_text(ms).text);
    return true;
}

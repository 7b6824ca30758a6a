#include "cli/execution.h"

#include "base/text_table.h"
#include "problem/space/config.h"

enum { MAX_REPEATS = 100000 };

bool swt_execution_parse(SwtExecution *execution, SwtInvocation *invocation, const GOptionEntry *own,
                         GError **error)
{
    execution->invocation = invocation;
    const GOptionEntry common[] = {
        {"device", 0, 0, G_OPTION_ARG_FILENAME, &execution->device_word,
         "An index or part of a name (default: the first GPU)", "DEVICE"},
        {"config", 0, 0, G_OPTION_ARG_FILENAME, &execution->config_text,
         "These parameters, and the defaults of the others, instead of the stored ones", "A=1,B=2"},
        {"repeat", 0, 0, G_OPTION_ARG_FILENAME, &execution->repeat_text,
         "Run N more times, and give their median time", "N"},
        {"verify", 0, 0, G_OPTION_ARG_NONE, &execution->verifies,
         "Check the result against the plain reference", NULL},
        G_OPTION_ENTRY_NULL,
    };
    return swt_command_parse_both(invocation, own, common, error);
}

bool swt_execution_run(SwtExecution *execution, const SwtWorkload *workload, const char *const *inputs,
                       const char *const *settings, GError **error)
{
    guint64 repeats = 0;
    if (!swt_option_integer("--repeat", execution->repeat_text, 1, MAX_REPEATS, &repeats, error))
        return false;
    SwtWorkloadRun *run = &execution->run;
    run->options = (SwtWorkloadRunOptions){workload,
                                           inputs,
                                           settings,
                                           execution->invocation->database_path,
                                           execution->device_word,
                                           execution->config_text,
                                           repeats,
                                           execution->verifies};
    bool done = swt_workload_run(run, error);
    if (run->failed_prediction)
        swt_command_note("the predicted configuration fails, so the default is used: %s",
                         run->failed_prediction->message);
    if (!done)
        return false;

    cJSON *json = execution->invocation->json;
    swt_json_add_number(json, "time_ms", run->time_ms);
    swt_json_add_text(json, "device", run->device.info.name);
    cJSON_AddItemToObject(json, "config", swt_config_json(swt_plan_space(run->plan), run->config));
    swt_json_add_text(json, "source", run->source);
    swt_json_add_number(json, "peak_bytes", (double)swt_runner_peak_bytes(run->runner));
    return true;
}

void swt_execution_print(const SwtExecution *execution, FILE *stream)
{
    fprintf(stream, "%s ms on %s, with the %s configuration\n", swt_time_text(execution->run.time_ms).text,
            execution->run.device.info.name, execution->run.source);
}

void swt_execution_clear(SwtExecution *execution)
{
    swt_workload_run_clear(&execution->run);
    g_free(execution->device_word);
    g_free(execution->config_text);
    g_free(execution->repeat_text);
}

#include "cli/execution.h"

#include "backend/caches.h"
#include "backend/workload/equal_jobs.h"
#include "base/flags.h"
#include "base/text_table.h"
#include "db/database.h"
#include "measure/worker/cores.h"
#include "predict/advice.h"
#include "problem/space/config.h"
#include "tune/device_choice.h"

enum { MAX_REPEATS = 100000, TRUSTED_INPUTS = 3 };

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

/* A workload's defaults follow the input, so they beat what one or two unlike inputs suggest. */
static bool recall_config(SwtExecution *execution, const SwtWorkloadJob *job, GError **error)
{
    SwtSubject subject = {job->workload->name,
                          job->workload->name,
                          job->problem_key,
                          job->input_label,
                          job->input_key,
                          SWT_WORKLOAD_METHOD,
                          .device = &execution->device.info};
    SwtProblem problem = {.space = swt_plan_space(execution->plan),
                          .start = swt_plan_default(execution->plan)};
    g_autoptr(SwtDatabase) database =
        swt_database_open(execution->invocation->database_path, SWT_DATABASE_READ, error);
    g_auto(SwtAdvice) advice = {0};
    if (!database || !swt_subject_join_equals(&subject, job, database, error) ||
        !swt_advice_make(
            &advice, &(SwtAdviceRequest){database, &subject, &problem, execution->plan, .count = 1}, error))
        return false;
    if (advice.suggestions->len == 0 ||
        (advice.source == SWT_PREDICTED && advice.is_far && advice.model->input_count < TRUSTED_INPUTS))
        return true;
    memcpy(execution->config, swt_advice_at(&advice, 0)->config,
           swt_space_parameter_count(problem.space) * sizeof(SwtChoice));
    execution->source = swt_origin_names[advice.source];
    return true;
}

static bool choose_config(SwtExecution *execution, const SwtWorkloadJob *job, GError **error)
{
    SwtSpace *space = swt_plan_space(execution->plan);
    execution->config = swt_config_copy(space, swt_plan_default(execution->plan));
    execution->source = execution->config_text ? "given" : "default";
    if (execution->config_text ? !swt_config_parse(space, execution->config_text, execution->config, error)
                               : !recall_config(execution, job, error))
        return false;
    const char *broken = swt_space_broken_condition(space, execution->config);
    return !broken || swt_fail(error, SWT_ERROR_INPUT, "the configuration breaks the condition '%s'", broken);
}

/* A processor's threads get a core each, as they had when the configuration was tuned. */
static bool time_runs(SwtExecution *execution, guint64 repeats, GError **error)
{
    g_autoptr(GArray) threads = execution->device.info.is_processor ? swt_cores_find_threads() : NULL;
    if (threads)
        swt_cores_pin(threads, true);
    SwtTrial trial = swt_trial_empty();
    bool done = swt_runner_run(execution->runner, &execution->time_ms, error);
    for (double ms = 0; done && trial.sample_count < repeats;
         execution->time_ms = trial.metrics[SWT_METRIC_TIME]) {
        done = swt_runner_run(execution->runner, &ms, error);
        swt_trial_add_sample(&trial, ms);
    }
    swt_trial_clear(&trial);
    return done;
}

/* A prediction was never run on this input, and may ask too much of the device. */
static bool run_config(SwtExecution *execution, guint64 repeats, GError **error)
{
    bool is_predicted = execution->source == swt_origin_names[SWT_PREDICTED];
    g_autoptr(GError) cause = NULL;
    GError **failure = is_predicted ? &cause : error;
    bool done = swt_runner_configure(execution->runner, execution->config, failure) &&
                time_runs(execution, repeats, failure);
    if (done || !is_predicted)
        return done;
    swt_command_note("the predicted configuration fails, so the default is used: %s", cause->message);
    g_free(execution->config);
    execution->config = swt_config_copy(swt_plan_space(execution->plan), swt_plan_default(execution->plan));
    execution->source = swt_origin_names[SWT_DEFAULT];
    return run_config(execution, repeats, error);
}

/* Opening the device and hashing the input need nothing from the workload, and so go on while that reads. */
typedef struct {
    SwtExecution *execution;
    const SwtWorkload *workload;
    const char *const *inputs, *const *settings;
} Preparation;

/* Returns the error, or NULL. */
static void *open_device(void *data)
{
    SwtExecution *execution = data;
    GError *error = NULL;
    g_autoptr(GArray) devices = swt_device_survey(&error);
    const char *words[] = {execution->device_word, NULL};
    g_autoptr(GArray) chosen = devices ? swt_devices_choose(devices, words, NULL, &error) : NULL;
    if (chosen)
        swt_device_open(&execution->device, &g_array_index(chosen, SwtDeviceInfo, 0), &error);
    return error;
}

static void *make_job(void *data)
{
    const Preparation *preparation = data;
    return swt_workload_job_new(preparation->workload, NULL, preparation->inputs, preparation->settings);
}

static SwtWorkloadJob *load_job(Preparation preparation, GError **error)
{
    SwtExecution *execution = preparation.execution;
    /* Most drivers need no cache, so the lack of one is told only where the device fails. */
    g_autoptr(GError) no_cache = NULL;
    if (swt_scratch_create(&execution->scratch, &no_cache))
        swt_caches_take(execution->scratch.path);
    GThread *opening = g_thread_new("device", open_device, execution),
            *hashing = g_thread_new("hash", make_job, &preparation);
    execution->runner = swt_runner_new(preparation.workload, preparation.inputs, preparation.settings, error);
    g_autoptr(SwtWorkloadJob) job = g_thread_join(hashing);
    GError *failure = g_thread_join(opening);
    if (no_cache && g_error_matches(failure, SWT_ERROR, SWT_ERROR_MACHINE))
        g_prefix_error(&failure, "%s, and ", no_cache->message);
    if (failure)
        g_propagate_error(execution->runner ? error : NULL, failure);
    if (!execution->runner || failure)
        return NULL;
    swt_workload_job_identify(job, swt_runner_features(execution->runner));
    return g_steal_pointer(&job);
}

bool swt_execution_run(SwtExecution *execution, const SwtWorkload *workload, const char *const *inputs,
                       const char *const *settings, GError **error)
{
    guint64 repeats = 0;
    if (!swt_option_integer("--repeat", execution->repeat_text, 1, MAX_REPEATS, &repeats, error))
        return false;
    g_autoptr(SwtWorkloadJob) job = load_job((Preparation){execution, workload, inputs, settings}, error);
    if (!job)
        return false;
    SwtRunner *runner = execution->runner;
    execution->programs = swt_programs_new_lasting(&execution->device);
    SwtFlagList flags =
        swt_flags_offered(&execution->device.info, SWT_FLAGS_FAST); /* any that `tune` may have stored */
    execution->plan =
        swt_plan_new(workload, swt_runner_features(runner), &execution->device.info, flags.items, error);
    double relative_error = 0;
    if (!execution->plan || !choose_config(execution, job, error) ||
        !swt_runner_attach(runner, &execution->device, execution->programs, execution->plan, error) ||
        !run_config(execution, repeats, error) ||
        (execution->verifies && !swt_runner_verify(runner, &relative_error, error)))
        return false;

    cJSON *json = execution->invocation->json;
    swt_json_add_number(json, "time_ms", execution->time_ms);
    swt_json_add_text(json, "device", execution->device.info.name);
    cJSON_AddItemToObject(json, "config",
                          swt_config_json(swt_plan_space(execution->plan), execution->config));
    swt_json_add_text(json, "source", execution->source);
    swt_json_add_number(json, "peak_bytes", (double)swt_runner_peak_bytes(runner));
    return true;
}

void swt_execution_print(const SwtExecution *execution, FILE *stream)
{
    fprintf(stream, "%s ms on %s, with the %s configuration\n", swt_time_text(execution->time_ms).text,
            execution->device.info.name, execution->source);
}

void swt_execution_clear(SwtExecution *execution)
{
    g_clear_pointer(&execution->runner, swt_runner_free);
    if (execution->programs)
        swt_programs_save(execution->programs);
    g_clear_pointer(&execution->programs, swt_programs_free);
    if (execution->scratch.path)
        swt_caches_keep(execution->scratch.path);
    swt_scratch_remove(&execution->scratch);
    g_clear_pointer(&execution->plan, swt_plan_free);
    g_free(execution->config);
    g_free(execution->device_word);
    g_free(execution->config_text);
    g_free(execution->repeat_text);
}

#include "tune/workload_run.h"

#include "backend/caches.h"
#include "backend/workload/equal_jobs.h"
#include "db/database.h"
#include "measure/worker/cores.h"
#include "predict/advice.h"
#include "problem/flags.h"
#include "problem/space/config.h"
#include "tune/device_choice.h"

enum { TRUSTED_INPUTS = 3 };

/* A workload's defaults follow the input, so they beat what one or two unlike inputs suggest. */
static bool recall_config(SwtWorkloadRun *run, const SwtWorkloadJob *job, GError **error)
{
    SwtSubject subject = {job->workload->name,        job->workload->name, job->problem_key,
                          job->input_label,           job->input_key,      SWT_WORKLOAD_METHOD,
                          .device = &run->device.info};
    SwtProblem problem = {.space = swt_plan_space(run->plan), .start = swt_plan_default(run->plan)};
    g_autoptr(SwtDatabase) database = swt_database_open(run->options.database_path, SWT_DATABASE_READ, error);
    g_auto(SwtAdvice) advice = {0};
    if (!database || !swt_subject_join_equals(&subject, job, database, error) ||
        !swt_advice_make(&advice, &(SwtAdviceRequest){database, &subject, &problem, run->plan, .count = 1},
                         error))
        return false;
    if (advice.suggestions->len == 0 ||
        (advice.source == SWT_PREDICTED && advice.is_far && advice.model->input_count < TRUSTED_INPUTS))
        return true;
    memcpy(run->config, swt_advice_at(&advice, 0)->config,
           swt_space_parameter_count(problem.space) * sizeof(SwtChoice));
    run->source = swt_origin_names[advice.source];
    return true;
}

static bool choose_config(SwtWorkloadRun *run, const SwtWorkloadJob *job, GError **error)
{
    SwtSpace *space = swt_plan_space(run->plan);
    run->config = swt_config_copy(space, swt_plan_default(run->plan));
    run->source = run->options.config ? "given" : "default";
    if (run->options.config ? !swt_config_parse(space, run->options.config, run->config, error)
                            : !recall_config(run, job, error))
        return false;
    const char *broken = swt_space_broken_condition(space, run->config);
    return !broken || swt_fail(error, SWT_ERROR_INPUT, "the configuration breaks the condition '%s'", broken);
}

/* A processor's threads get a core each, as they had when the configuration was tuned. */
static bool time_runs(SwtWorkloadRun *run, GError **error)
{
    g_autoptr(GArray) threads = run->device.info.is_processor ? swt_cores_find_threads() : NULL;
    if (threads)
        swt_cores_pin(threads, true);
    SwtTrial trial = swt_trial_empty();
    bool done = swt_runner_run(run->runner, &run->time_ms, error);
    for (double ms = 0; done && trial.sample_count < run->options.repeats;
         run->time_ms = trial.metrics[SWT_METRIC_TIME]) {
        done = swt_runner_run(run->runner, &ms, error);
        swt_trial_add_sample(&trial, ms);
    }
    swt_trial_clear(&trial);
    return done;
}

/* A prediction was never run on this input, and may ask too much of the device. */
static bool run_config(SwtWorkloadRun *run, GError **error)
{
    bool is_predicted = run->source == swt_origin_names[SWT_PREDICTED];
    GError **failure = is_predicted ? &run->failed_prediction : error;
    bool done = swt_runner_configure(run->runner, run->config, failure) && time_runs(run, failure);
    if (done || !is_predicted)
        return done;
    g_free(run->config);
    run->config = swt_config_copy(swt_plan_space(run->plan), swt_plan_default(run->plan));
    run->source = swt_origin_names[SWT_DEFAULT];
    return run_config(run, error);
}

/* Returns the error, or NULL. */
static void *open_device(void *data)
{
    SwtWorkloadRun *run = data;
    GError *error = NULL;
    g_autoptr(GArray) devices = swt_device_survey(&error);
    const char *words[] = {run->options.device, NULL};
    g_autoptr(GArray) chosen = devices ? swt_devices_choose(devices, words, NULL, &error) : NULL;
    if (chosen)
        swt_device_open(&run->device, &g_array_index(chosen, SwtDeviceInfo, 0), &error);
    return error;
}

static void *make_job(void *data)
{
    const SwtWorkloadRunOptions *options = data;
    return swt_workload_job_new(options->workload, NULL, options->inputs, options->settings);
}

/* Opening the device and hashing the input need nothing from the workload, and so go on while that reads. */
static SwtWorkloadJob *load_job(SwtWorkloadRun *run, GError **error)
{
    SwtWorkloadRunOptions *options = &run->options;
    /* Most drivers need no cache, so the lack of one is told only where the device fails. */
    g_autoptr(GError) no_cache = NULL;
    if (swt_scratch_create(&run->scratch, &no_cache))
        swt_caches_take(run->scratch.path);
    GThread *opening = g_thread_new("device", open_device, run),
            *hashing = g_thread_new("hash", make_job, options);
    run->runner = swt_runner_new(options->workload, options->inputs, options->settings, error);
    g_autoptr(SwtWorkloadJob) job = g_thread_join(hashing);
    GError *failure = g_thread_join(opening);
    if (no_cache && g_error_matches(failure, SWT_ERROR, SWT_ERROR_MACHINE))
        g_prefix_error(&failure, "%s, and ", no_cache->message);
    if (failure)
        g_propagate_error(run->runner ? error : NULL, failure);
    if (!run->runner || failure)
        return NULL;
    swt_workload_job_identify(job, swt_runner_features(run->runner));
    return g_steal_pointer(&job);
}

bool swt_workload_run(SwtWorkloadRun *run, GError **error)
{
    g_autoptr(SwtWorkloadJob) job = load_job(run, error);
    if (!job)
        return false;
    run->programs = swt_programs_new_lasting(&run->device);
    SwtFlagList flags = swt_flags_offered(&run->device.info, SWT_FLAGS_FAST); /* any that may be stored */
    run->plan =
        swt_plan_new(job->workload, swt_runner_features(run->runner), &run->device.info, flags.items, error);
    double relative_error = 0;
    return run->plan && choose_config(run, job, error) &&
           swt_runner_attach(run->runner, &run->device, run->programs, run->plan, error) &&
           run_config(run, error) &&
           (!run->options.verifies || swt_runner_verify(run->runner, &relative_error, error));
}

void swt_workload_run_clear(SwtWorkloadRun *run)
{
    g_clear_pointer(&run->runner, swt_runner_free);
    if (run->programs)
        swt_programs_save(run->programs);
    g_clear_pointer(&run->programs, swt_programs_free);
    if (run->scratch.path)
        swt_caches_keep(run->scratch.path);
    swt_scratch_remove(&run->scratch);
    g_clear_pointer(&run->plan, swt_plan_free);
    g_free(run->config);
    g_clear_error(&run->failed_prediction);
}

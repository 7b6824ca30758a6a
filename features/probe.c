/* Dynamic features. */
#include "db/features.h"
#include "features/analyser.h"
#include "features/extract.h"
#include "problem/space/config.h"

#include <math.h>

/* The probes' work-groups are as near as possible to this many times smaller and larger. */
#define PROBE_FACTOR 4.0

enum { OWN, SMALLER, LARGER, PROBE_COUNT };

typedef struct {
    SwtChoice *config; /* NULL where the space has none */
    double size_ratio, time_ms;
} Probe;

static double product(const size_t *sizes, unsigned count)
{
    double items = 1;
    for (unsigned axis = 0; axis < count; axis++)
        items *= (double)sizes[axis];
    return items;
}

/* NAN for a configuration that the device cannot launch. A workload's is known only up to a factor. */
static double group_size(const SwtProber *prober, const SwtChoice *config)
{
    const SwtSpace *space = prober->target->problem->space;
    double items = 1;
    if (prober->target->workload) {
        for (size_t index = 0; index < swt_space_parameter_count(space); index++) {
            const SwtParameter *parameter = &swt_space_parameters(space)[index];
            items *= parameter->sets_group_size ? swt_value_number(parameter->values[config[index]]) : 1;
        }
        return items;
    }
    g_autoptr(SwtLaunch) launch = swt_launch_new(prober->target->problem, config, NULL);
    items = launch ? product(launch->local, launch->dimensions) : NAN;
    return items <= (double)prober->subject->device->max_group_size ? items : NAN;
}

/* Of the valid configurations that differ in one parameter of the work-group. */
static void choose_probes(const SwtProber *prober, Probe probes[PROBE_COUNT])
{
    SwtSpace *space = prober->target->problem->space;
    double own_size = group_size(prober, probes[OWN].config), misses[PROBE_COUNT] = {0, INFINITY, INFINITY};
    for (size_t index = 0; index < swt_space_parameter_count(space); index++) {
        const SwtParameter *parameter = &swt_space_parameters(space)[index];
        g_autofree SwtChoice *config = swt_config_copy(space, probes[OWN].config);
        for (SwtChoice choice = 0; parameter->sets_group_size && choice < parameter->value_count; choice++) {
            config[index] = choice;
            double ratio = swt_space_valid(space, config) ? group_size(prober, config) / own_size : NAN;
            int side = ratio < 1 ? SMALLER : ratio > 1 ? LARGER : OWN;
            double miss = fabs(fabs(log(ratio)) - log(PROBE_FACTOR));
            if (!(miss < misses[side]))
                continue;
            misses[side] = miss;
            g_free(probes[side].config);
            probes[side] = (Probe){swt_config_copy(space, config), ratio, NAN};
        }
    }
}

bool swt_extract_inspect(SwtEvaluator *evaluator, const char *source, const char *options, const char *kernel,
                         SwtFeatures *features, GError **error)
{
    SwtMessage request = {
        SWT_REQUEST_INSPECT,
        {SWT_PART(*features), swt_text_part(source), swt_text_part(options), swt_text_part(kernel)}};
    g_autoptr(GArray) answer = g_array_new(false, false, sizeof(SwtFeatures));
    if (!evaluator->consult(evaluator, &request, answer, error))
        return false;
    if (answer->len == 1)
        *features = g_array_index(answer, SwtFeatures, 0);
    return true;
}

static bool inspect(const SwtProber *prober, const GArray *programs, SwtFeatures *features, GError **error)
{
    for (guint index = 0; index < programs->len; index++) {
        const SwtProgramText *program = &g_array_index(programs, SwtProgramText, index);
        if (!swt_extract_inspect(prober->evaluator, program->source, program->options,
                                 program->launch ? program->launch->kernel_name : NULL, features, error))
            return false;
    }
    return true;
}

static bool launch_probes(const SwtProber *prober, Probe probes[PROBE_COUNT], SwtTrial *own, GError **error)
{
    SwtEvaluator *evaluator = prober->evaluator;
    evaluator->start_afresh(evaluator);
    for (size_t side = 0; side < PROBE_COUNT && own->status == SWT_STATUS_OK; side++) {
        if (probes[side].config)
            evaluator->submit(evaluator, side, probes[side].config, false);
        while (evaluator->outstanding(evaluator) > 0) {
            if (!prober->work(prober->data, error))
                return false;
            for (SwtEvaluation done; evaluator->take(evaluator, &done); swt_trial_clear(&done.trial)) {
                probes[done.id].time_ms = done.trial.metrics[SWT_METRIC_TIME];
                if (done.id == OWN)
                    *own = swt_trial_copy(&done.trial);
            }
        }
    }
    if (own->status == SWT_STATUS_OK)
        return true;
    g_autofree char *config = swt_config_text(prober->target->problem->space, probes[OWN].config);
    return swt_fail(error, SWT_ERROR_NO_ANSWER, "%s: the configuration '%s' cannot be probed: %s: %s",
                    prober->target->problem->path, config, swt_status_names[own->status], own->reason);
}

static void describe_response(const Probe probes[PROBE_COUNT], double *values)
{
    const Probe *own = &probes[OWN];
    const Probe *smaller = isnan(probes[SMALLER].time_ms) ? own : &probes[SMALLER];
    const Probe *larger = isnan(probes[LARGER].time_ms) ? own : &probes[LARGER];
    values[SWT_FEATURE_time_ms] = own->time_ms;
    if (smaller != own) {
        values[SWT_FEATURE_smaller_group_size_ratio] = smaller->size_ratio;
        values[SWT_FEATURE_smaller_group_time_ratio] = smaller->time_ms / own->time_ms;
    }
    if (larger != own) {
        values[SWT_FEATURE_larger_group_size_ratio] = larger->size_ratio;
        values[SWT_FEATURE_larger_group_time_ratio] = larger->time_ms / own->time_ms;
    }
    values[SWT_FEATURE_group_size_exponent] =
        log(larger->time_ms / smaller->time_ms) / log(larger->size_ratio / smaller->size_ratio);
}

static void describe_launch(const SwtProblem *problem, const SwtLaunch *launch, double *values)
{
    double bytes = 0, nanoseconds = 1e6 * values[SWT_FEATURE_time_ms];
    values[SWT_FEATURE_buffer_bytes] = 0;
    for (const SwtArgument *argument = problem->arguments;
         argument < problem->arguments + problem->argument_count; argument++) {
        bytes += (double)argument->bytes * (argument->role == SWT_ARGUMENT_IN_PLACE ? 2 : 1);
        values[SWT_FEATURE_buffer_bytes] += (double)argument->bytes;
    }
    values[SWT_FEATURE_work_items] = product(launch->global, launch->dimensions);
    values[SWT_FEATURE_group_size] = product(launch->local, launch->dimensions);
    values[SWT_FEATURE_bandwidth_gb_s] = bytes / nanoseconds;
    values[SWT_FEATURE_gflops] =
        values[SWT_FEATURE_executed_flops] * values[SWT_FEATURE_work_items] / nanoseconds;
}

bool swt_extract_dynamic(const SwtProber *prober, const SwtChoice *config, const GArray *programs,
                         SwtFeatures *features, GError **error)
{
    Probe probes[PROBE_COUNT] = {{swt_config_copy(prober->target->problem->space, config), 1, NAN},
                                 {.time_ms = NAN},
                                 {.time_ms = NAN}};
    choose_probes(prober, probes);
    SwtTrial own = swt_trial_empty();
    bool probed = inspect(prober, programs, features, error) && launch_probes(prober, probes, &own, error);
    if (probed) {
        double *local_bytes = &features->values[SWT_FEATURE_local_memory_bytes];
        *local_bytes = fmax(*local_bytes, own.metrics[SWT_METRIC_LOCAL_MEMORY]); /* with local arguments */
        describe_response(probes, features->values);
        if (!prober->target->workload)
            describe_launch(prober->target->problem, g_array_index(programs, SwtProgramText, 0).launch,
                            features->values);
    }
    swt_trial_clear(&own);
    for (size_t side = 0; side < PROBE_COUNT; side++)
        g_free(probes[side].config);
    return probed;
}

bool swt_extract_time(const SwtProber *prober, const SwtChoice *config, double *time_ms, GError **error)
{
    g_autofree SwtChoice *copy = swt_config_copy(prober->target->problem->space, config);
    Probe probes[PROBE_COUNT] = {{copy, 1, NAN}};
    SwtTrial own = swt_trial_empty();
    bool probed = launch_probes(prober, probes, &own, error);
    *time_ms = probes[OWN].time_ms;
    swt_trial_clear(&own);
    return probed;
}

bool swt_extract_remember_static(const SwtProber *prober, SwtFeatures *features, GError **error)
{
    const SwtProblem *problem = prober->target->problem;
    g_autofree char *key = swt_config_key(problem->space, problem->start);
    SwtFeatureOwner owner = {*prober->subject, key, false};
    *features = swt_features_unknown();
    if (!swt_database_get_features(prober->database, &owner, SWT_KIND_STATIC, features, error))
        return false;
    g_autoptr(GArray) programs =
        swt_analyser_check(NULL) ? swt_extract_programs(prober->target, problem->start, NULL) : NULL;
    g_autoptr(cJSON) kernels = programs ? swt_extract_kernels(prober->target, programs, NULL) : NULL;
    if (!kernels)
        return true;
    SwtFeatures stored = *features;
    *features = swt_features_unknown();
    swt_extract_static(kernels, features);
    return swt_features_agree(&stored, features, SWT_KIND_STATIC) ||
           swt_database_put_features(prober->database, &owner, features, error);
}

bool swt_extract_remember(const SwtProber *prober, SwtFeatures *features, GError **error)
{
    const SwtProblem *problem = prober->target->problem;
    g_autofree char *key = swt_config_key(problem->space, problem->start);
    SwtFeatureOwner owner = {*prober->subject, key, false};
    if (!swt_extract_remember_static(prober, features, error) ||
        !swt_database_get_features(prober->database, &owner, SWT_KIND_DYNAMIC, features, error))
        return false;
    if (!isnan(features->values[SWT_FEATURE_buffer_bytes]))
        return true;
    g_autoptr(GArray) programs = swt_extract_programs(prober->target, problem->start, NULL);
    if (!programs)
        return true;
    if (!inspect(prober, programs, features, error))
        return false;
    describe_launch(problem, g_array_index(programs, SwtProgramText, 0).launch, features->values);
    return swt_database_put_features(prober->database, &owner, features, error);
}

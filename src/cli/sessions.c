#include "cli/sessions.h"

#include "cli/device_choice.h"
#include "cli/device_groups.h"
#include "cli/prediction.h"
#include "measure/spare_workers.h"
#include "problem/space/config.h"

#include <math.h>

enum { BUILD_TIMEOUT_SECONDS = 120, MAX_WORKERS = 256 };

void swt_session_words_clear(SwtSessionWords *words)
{
    char **lists[] = {words->devices,      words->sizes,      words->inputs, words->settings,
                      words->baseline_per, words->objectives, words->limits};
    char *texts[] = {words->flags, words->timeout, words->build_timeout, words->tolerance, words->workers};
    for (size_t index = 0; index < G_N_ELEMENTS(lists); index++)
        g_strfreev(lists[index]);
    for (size_t index = 0; index < G_N_ELEMENTS(texts); index++)
        g_free(texts[index]);
}

bool swt_sessions_parse(SwtInvocation *invocation, const GOptionEntry *own, SwtSessionWords *words,
                        GError **error)
{
    const GOptionEntry common[] = {
        {"device", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &words->devices,
         "An index, part of a name, or all (default: the problem's Device, else the first GPU)", "DEVICE"},
        {"size", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &words->sizes, "Replaces ProblemSize, as in 4096x4096",
         "SIZE"},
        {"input", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &words->inputs,
         "A workload's data; commas join the files of one input", "FILE"},
        {"set", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &words->settings, "A workload's setting", "NAME=VALUE"},
        {"flags", 0, 0, G_OPTION_ARG_FILENAME, &words->flags,
         "The device's build flags to search: none, safe (the default; they keep results) or fast", "LEVEL"},
        {"objective", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &words->objectives,
         "What to minimise: time (the default), error, energy, build_time, local_memory or an expression",
         "LIST"},
        {"limit", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &words->limits, "A limit to keep, as in 'error < 1e-4'",
         "LIMIT"},
        {"tolerance", 0, 0, G_OPTION_ARG_FILENAME, &words->tolerance,
         "The error up to which results are right (default: 1e-4 for floats)", "ERROR"},
        {"baseline-per", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &words->baseline_per,
         "Give each value of this parameter a baseline of its own", "NAME"},
        {"cold-cache", 0, 0, G_OPTION_ARG_NONE, &words->cold_cache,
         "Flush the data caches before each launch", NULL},
        {"timeout", 0, 0, G_OPTION_ARG_FILENAME, &words->timeout,
         "The deadline of a launch (default: 20 times the baseline's time, at least 5)", "SECONDS"},
        {"build-timeout", 0, 0, G_OPTION_ARG_FILENAME, &words->build_timeout,
         "The deadline of a build (default: 120)", "SECONDS"},
        {"workers", 0, 0, G_OPTION_ARG_FILENAME, &words->workers,
         "The most worker processes (default: one a core)", "N"},
        G_OPTION_ENTRY_NULL,
    };
    return swt_command_parse_both(invocation, own, common, error);
}

SwtChoice *swt_config_option(const SwtProblem *problem, const char *text, GError **error)
{
    g_autofree SwtChoice *config = swt_config_copy(problem->space, problem->start);
    if (*text && !swt_config_parse(problem->space, text, config, error)) {
        g_prefix_error(error, "--config %s: ", text);
        return NULL;
    }
    const char *broken = swt_space_broken_condition(problem->space, config);
    if (!broken)
        return g_steal_pointer(&config);
    g_set_error(error, SWT_ERROR, SWT_ERROR_INPUT, "--config %s: breaks the condition '%s' of %s", text,
                broken, problem->path);
    return NULL;
}

bool swt_flags_option(const char *text, SwtFlagLevel *level, GError **error)
{
    static const char *const levels[] = {"none", "safe", "fast"};
    for (*level = 0; *level < G_N_ELEMENTS(levels); ++*level)
        if (g_str_equal(levels[*level], text ?: "safe"))
            return true;
    return swt_fail(error, SWT_ERROR_INPUT, "--flags takes none, safe or fast, not '%s'", text);
}

static bool read_options(const SwtSessionWords *words, SwtSessionOptions *options, GError **error)
{
    SwtFlagLevel level;
    if (!swt_flags_option(words->flags, &level, error))
        return false;
    guint64 workers = 0;
    *options = (SwtSessionOptions){
        .flags = level,
        .launch_timeout_s = NAN,
        .build_timeout_s = BUILD_TIMEOUT_SECONDS,
        .tolerance = NAN,
        .cold_cache = words->cold_cache,
        .recalls_goal = words->recalls_goal,
        .baseline_per = (const char *const *)words->baseline_per,
        .objectives = (const char *const *)words->objectives,
        .limits = (const char *const *)words->limits,
    };
    bool read =
        swt_option_positive("--timeout", words->timeout, &options->launch_timeout_s, error) &&
        swt_option_positive("--build-timeout", words->build_timeout, &options->build_timeout_s, error) &&
        swt_option_positive("--tolerance", words->tolerance, &options->tolerance, error) &&
        swt_option_integer("--workers", words->workers, 1, MAX_WORKERS, &workers, error);
    options->max_workers = workers;
    return read;
}

bool swt_sessions_forgive(GError **failure)
{
    if (!g_error_matches(*failure, SWT_ERROR, SWT_ERROR_NO_ANSWER))
        return false;
    swt_command_note("%s", (*failure)->message);
    g_clear_error(failure);
    return true;
}

/* Finds a bad input before any time is spent on the others. */
static bool load_inputs(SwtLanes *lanes, GError **error)
{
    char **variants = lanes->words->sizes ?: lanes->words->inputs;
    lanes->input_count = variants ? g_strv_length(variants) : 1;
    for (guint input = 0; input < lanes->input_count; input++) {
        g_autoptr(SwtTarget) target = swt_lanes_load(lanes, input, error);
        if (!target)
            return false;
        if (input == 0)
            lanes->first_target = g_steal_pointer(&target);
    }
    for (const char *const *warning = lanes->first_target->problem->warnings;
         *warning && !lanes->words->only_checks; warning++)
        swt_command_note("warning: %s", *warning);
    return true;
}

/* The pool that lists this process's devices is kept, since it may serve the first session. */
static GArray *list_ranked_devices(SwtLanes *lanes, GError **error)
{
    if (lanes->cluster == lanes->invocation->cluster) {
        const GArray *ranked_devices = swt_cluster_survey(lanes->cluster, error);
        return ranked_devices ? g_array_copy((GArray *)ranked_devices) : NULL;
    }
    lanes->first_pool = swt_pool_new(error);
    if (!lanes->first_pool)
        return NULL;
    const GArray *devices = swt_pool_devices(lanes->first_pool);
    SwtRankPlace place = swt_place_here();
    GArray *ranked_devices = g_array_new(false, false, sizeof(SwtRankedDevice));
    swt_ranked_devices_add(ranked_devices, 0, &place, (const SwtDeviceInfo *)devices->data, devices->len);
    return ranked_devices;
}

static bool prepare(SwtLanes *lanes, SwtSpares *spares, GError **error)
{
    const SwtSessionWords *words = lanes->words;
    if (!read_options(words, &lanes->options, error) || !load_inputs(lanes, error))
        return false;
    if (lanes->input_count > 1 && !swt_spares_current() && !swt_spares_open(spares, error))
        return false;
    bool writes = !words->only_reads && !words->only_checks;
    lanes->database = swt_database_open(lanes->invocation->database_path,
                                        writes ? SWT_DATABASE_WRITE : SWT_DATABASE_READ, error);
    g_autoptr(GArray) all = lanes->database ? list_ranked_devices(lanes, error) : NULL;
    if (all)
        lanes->ranked_devices = swt_ranked_devices_choose(all, (const char *const *)words->devices,
                                                          lanes->first_target->problem, error);
    return lanes->ranked_devices;
}

bool swt_sessions_run(SwtInvocation *invocation, const SwtSessionWords *words, SwtSessionTask task,
                      const void *data, GError **error)
{
    bool is_local = !invocation->cluster || words->spreading == SWT_ONE_AT_A_TIME;
    g_autoptr(SwtCluster) local = is_local ? swt_cluster_new(NULL, swt_command_notes) : NULL;
    SwtLanes lanes = {invocation,
                      words,
                      .task = task,
                      .data = data,
                      .start_us = g_get_monotonic_time(),
                      .cluster = local ?: invocation->cluster};
    g_auto(SwtSpares) spares = {0};
    bool done = prepare(&lanes, &spares, error);
    if (done && !words->only_checks) {
        done = swt_lanes_run(&lanes, error);
        if (!words->only_reads)
            swt_retrain(lanes.database);
    }
    g_clear_pointer(&lanes.first_pool, swt_pool_free);
    g_clear_pointer(&lanes.first_target, swt_target_free);
    g_clear_pointer(&lanes.ranked_devices, g_array_unref);
    swt_database_close(lanes.database);
    return done;
}

bool swt_sessions_run_step(const SwtInvocation *whole, char *path, cJSON *json, const SwtSessionWords *words,
                           SwtSessionTask task, const void *data, GError **error)
{
    SwtInvocation step = *whole;
    step.operands = (char *[]){path, NULL};
    step.wants_json = true;
    step.json = json;
    return swt_sessions_run(&step, words, task, data, error);
}

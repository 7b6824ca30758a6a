#include "cli/sessions.h"

#include "cli/device_choice.h"
#include "cli/prediction.h"
#include "cli/progress.h"
#include "eval/pool.h"
#include "space/config.h"

#include <math.h>

enum { BUILD_TIMEOUT_SECONDS = 120, MAX_WORKERS = 256 };

static volatile sig_atomic_t is_interrupted;

typedef struct {
    SwtInvocation *invocation;
    const SwtSessionWords *words;
    guint input_count;
    SwtSessionOptions options;
    SwtSessionTask task;
    const void *data;
    SwtDatabase *database;
    gint64 start_us;
} Campaign;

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

static const char *word_at(char **words, guint index)
{
    return words && index < g_strv_length(words) ? words[index] : NULL;
}

static SwtTarget *load(const Campaign *campaign, guint input, GError **error)
{
    const SwtSessionWords *words = campaign->words;
    SwtTargetWords target = {campaign->invocation->operands[0], word_at(words->sizes, input),
                             word_at(words->inputs, input), (const char *const *)words->settings};
    return swt_target_load(&target, error);
}

static void note_interruption(G_GNUC_UNUSED int number)
{
    is_interrupted = true;
}

/* Takes over the target and the pool, and makes those that are NULL. */
static bool run_session(Campaign *campaign, const SwtDeviceInfo *device, guint input, SwtTarget *target,
                        SwtPool *pool, cJSON *json, GError **error)
{
    SwtProgress progress = {0};
    g_auto(SwtSession) session = {
        .target = target ?: load(campaign, input, error),
        .evaluator = swt_pool_evaluator(pool),
        .database = campaign->database,
        .device = *device,
        .start_us = campaign->start_us,
        .is_interrupted = &is_interrupted,
        .on_progress = swt_progress_show,
        .progress_data = &progress,
    };
    if (session.target && !session.evaluator)
        session.evaluator = swt_pool_evaluator(swt_pool_new(error));
    if (!session.target || !session.evaluator || !swt_session_open(&session, &campaign->options, error))
        return false;
    /* A second signal ends the program at once. */
    struct sigaction action = {.sa_handler = note_interruption, .sa_flags = SA_RESETHAND | SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    return campaign->task(&session, campaign->invocation->wants_json ? json : NULL, campaign->data, error);
}

/* Finds a bad input before any time is spent on the others. */
static bool check_later_inputs(const Campaign *campaign, GError **error)
{
    for (guint input = 1; input < campaign->input_count; input++) {
        g_autoptr(SwtTarget) target = load(campaign, input, error);
        if (!target)
            return false;
    }
    return true;
}

static bool run_all(Campaign *campaign, const GArray *devices, SwtTarget *target, SwtPool *pool,
                    GError **error)
{
    guint input_count = campaign->input_count, count = devices->len * input_count, unanswered = 0;
    cJSON *json = campaign->invocation->json;
    cJSON *runs = count > 1 ? cJSON_AddArrayToObject(json, "runs") : NULL;
    for (guint index = 0; index < count; index++) {
        g_autoptr(GError) cause = NULL;
        bool done = run_session(campaign, &g_array_index(devices, SwtDeviceInfo, index / input_count),
                                index % input_count, g_steal_pointer(&target), g_steal_pointer(&pool),
                                runs ? swt_json_append_object(runs) : json, &cause);
        campaign->start_us = g_get_monotonic_time();
        if (done)
            continue;
        if (!runs || !g_error_matches(cause, SWT_ERROR, SWT_ERROR_NO_ANSWER)) {
            g_propagate_error(error, g_steal_pointer(&cause));
            return false;
        }
        swt_command_note("%s", cause->message);
        unanswered++;
    }
    return !unanswered ||
           swt_fail(error, SWT_ERROR_NO_ANSWER, "%u of %u runs have no answer", unanswered, count);
}

bool swt_sessions_run(SwtInvocation *invocation, const SwtSessionWords *words, SwtSessionTask task,
                      const void *data, GError **error)
{
    Campaign campaign = {.invocation = invocation,
                         .words = words,
                         .task = task,
                         .data = data,
                         .start_us = g_get_monotonic_time()};
    if (!read_options(words, &campaign.options, error))
        return false;
    char **variants = words->sizes ?: words->inputs;
    campaign.input_count = variants ? g_strv_length(variants) : 1;
    g_autoptr(SwtTarget) target = load(&campaign, 0, error);
    if (!target || !check_later_inputs(&campaign, error))
        return false;
    const SwtProblem *problem = target->problem;
    for (const char *const *warning = problem->warnings; *warning; warning++)
        swt_command_note("warning: %s", *warning);

    g_autoptr(SwtDatabase) database = swt_database_open(
        invocation->database_path, words->only_reads ? SWT_DATABASE_READ : SWT_DATABASE_WRITE, error);
    g_autoptr(SwtPool) pool = database ? swt_pool_new(error) : NULL;
    if (!pool)
        return false;
    g_autoptr(GArray) devices =
        swt_devices_choose(swt_pool_devices(pool), (const char *const *)words->devices, problem, error);
    if (!devices)
        return false;
    campaign.database = database;
    bool done = run_all(&campaign, devices, g_steal_pointer(&target), g_steal_pointer(&pool), error);
    if (!words->only_reads)
        swt_retrain(database);
    return done;
}

#include "backend/command/trials.h"

#include "backend/command/host.h"
#include "backend/command/outputs.h"
#include "backend/command/shell.h"
#include "backend/command/workspace.h"
#include "base/json.h"
#include "base/tree.h"
#include "problem/space/config.h"

#include <math.h>
#include <signal.h>
#include <unistd.h>

enum { FIRST_PLAIN_RUNS = 3, MOST_PLAIN_RUNS = 8, SEARCH_RUNS = 3 };
enum { SEARCH_RUNS_MS = 600 }; /* no run is added after so long: a long run is steady enough alone */
enum { FIRST_TIMEOUT_SECONDS = 600, LEAST_TIMEOUT_SECONDS = 5, TIMEOUT_DEFAULTS = 20 };

/* What a configuration's build has made. */
typedef struct {
    GStrv environment; /* of its runs */
    char *folder;      /* shared by all builds that made the same files */
    SwtHash code;      /* of those files and the values that runs get */
    double ms;
} Build;

struct SwtCommandTrials {
    SwtCommandSetup setup;
    const SwtCommands *commands;
    GRegex *ignored, *time_pattern;

    GMutex builds_mutex;
    GHashTable *builds;  /* by the configuration's bytes */
    GHashTable *folders; /* in which builds are under way */

    GMutex runs_mutex;
    const Build *standard; /* NULL until its plain runs are done */
    GPtrArray *plain;      /* for each input, an array of SwtOutputs */
    double longest_ms;     /* of the default's first runs */
    GHashTable *tried;     /* SwtTrial by code */
    bool owes_measure;     /* runs were cancelled, and what they left must not count for the next trial */
};

static void free_build(gpointer data)
{
    Build *build = data;
    g_strfreev(build->environment);
    g_free(build->folder);
    g_free(build);
}

static void free_trial(gpointer trial)
{
    swt_trial_clear(trial);
    g_free(trial);
}

SwtCommandTrials *swt_command_trials_new(SwtCommandSetup setup)
{
    const SwtCommands *commands = setup.problem->commands;
    SwtCommandTrials *trials = g_new(SwtCommandTrials, 1);
    *trials = (SwtCommandTrials){
        setup,
        commands,
        commands->ignored ? swt_output_pattern(commands->ignored, NULL) : NULL,
        commands->time_pattern ? swt_output_pattern(commands->time_pattern, NULL) : NULL,
        .builds =
            g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, free_build),
        .folders = g_hash_table_new(g_str_hash, g_str_equal),
        .plain = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref),
        .tried = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_trial),
    };
    g_mutex_init(&trials->builds_mutex);
    g_mutex_init(&trials->runs_mutex);
    return trials;
}

void swt_command_trials_free(SwtCommandTrials *trials)
{
    g_clear_pointer(&trials->ignored, g_regex_unref);
    g_clear_pointer(&trials->time_pattern, g_regex_unref);
    g_hash_table_unref(trials->tried);
    g_hash_table_unref(trials->builds);
    g_hash_table_unref(trials->folders);
    g_ptr_array_unref(trials->plain);
    g_mutex_clear(&trials->builds_mutex);
    g_mutex_clear(&trials->runs_mutex);
    g_free(trials);
}

/* Flags reach only the build. What a run gets is appended to `run_values`. */
static GStrv make_environment(const SwtSpace *space, const SwtChoice *config, GString *run_values)
{
    GStrv environment = g_get_environ();
    for (size_t index = 0; index < swt_space_parameter_count(space); index++) {
        const SwtParameter *parameter = &swt_space_parameters(space)[index];
        char buffer[SWT_NUMBER_TEXT_SIZE];
        if (run_values && parameter->role != SWT_PARAMETER_MACRO)
            continue;
        environment = g_environ_setenv(environment, parameter->name,
                                       swt_value_text(parameter->values[config[index]], buffer), true);
        if (run_values)
            g_string_append_printf(run_values, " %u", config[index]);
    }
    return environment;
}

static void attach_log(SwtTrial *trial, const char *path)
{
    g_autofree char *log = swt_shell_log(path);
    trial->log = *log ? strdup(log) : NULL;
}

static void fail_for_time(SwtTrial *trial, SwtPhase phase, double timeout_s)
{
    swt_trial_fail(trial, SWT_STATUS_TIMED_OUT, phase, "did not end within %.3g s", timeout_s);
    trial->deadline_s = timeout_s;
}

static bool run_build(const SwtCommandTrials *trials, const SwtChoice *config, const char *folder,
                      SwtTrial *trial, GError **error)
{
    const SwtCommandSetup *setup = &trials->setup;
    int turn = swt_host_take_turn(false, setup->is_cancelled, error);
    if (turn < 0)
        return false;
    g_autofree char *log = g_strconcat(folder, ".log", NULL);
    g_auto(GStrv) environment = make_environment(setup->problem->space, config, NULL);
    environment = g_environ_setenv(environment, "TMPDIR", setup->folder, true);
    g_autofree char *cache = g_build_filename(setup->folder, "cache", NULL);
    g_mkdir_with_parents(cache, 0700);
    environment = setup->times_builds ? g_environ_unsetenv(environment, SWT_CACHE_VARIABLE)
                                      : g_environ_setenv(environment, SWT_CACHE_VARIABLE, cache, true);
    SwtShellCommand command = {
        trials->commands->build ?: "",      folder, environment, log, .timeout_s = setup->build_timeout_s,
        .is_cancelled = setup->is_cancelled};
    SwtShellEnd end;
    bool has_run = swt_workspace_place(folder, trials->commands->files, true, error) &&
                   swt_workspace_seal(folder, error) && swt_shell_run(&command, &end, error);
    close(turn);
    if (!has_run)
        return false;
    if (end.is_late)
        fail_for_time(trial, SWT_PHASE_BUILD, command.timeout_s);
    else if (end.status)
        swt_trial_fail(trial, SWT_STATUS_BUILD_FAILED, SWT_PHASE_BUILD, "the build's exit status is %d",
                       end.status);
    else
        trial->metrics[SWT_METRIC_BUILD_TIME] = end.wall_ms;
    if (trial->status != SWT_STATUS_OK)
        attach_log(trial, log);
    return true;
}

/* Copies what the build wrote into a folder that is named after it, unless that is there. */
static char *keep_products(const SwtCommandTrials *trials, const char *folder, GError **error)
{
    g_auto(GStrv) names = swt_workspace_written(folder);
    g_autoptr(GString) record = g_string_new(NULL);
    for (char **name = names; *name; name++) {
        g_autofree char *path = g_build_filename(folder, *name, NULL);
        SwtHash hash;
        if (!swt_tree_hash_file(path, &hash, error))
            return NULL;
        g_string_append_printf(record, "%s/%s", *name, hash.text);
    }
    g_autofree char *kept = g_build_filename(trials->setup.folder, swt_hash_text(record->str).text, NULL);
    bool is_new = !g_file_test(kept, G_FILE_TEST_EXISTS);
    for (char **name = names; *name && is_new; name++) {
        g_autofree char *path = g_build_filename(folder, *name, NULL),
                        *copy = g_build_filename(kept, *name, NULL);
        if (!swt_tree_copy_file(path, copy, error)) {
            swt_tree_remove(kept);
            return NULL;
        }
    }
    return g_steal_pointer(&kept);
}

/* Sets `build` unless the trial fails. Folders' names are used again, since programs may hold them. */
static bool get_build(SwtCommandTrials *trials, const SwtChoice *config, const Build **build, SwtTrial *trial,
                      GError **error)
{
    const SwtSpace *space = trials->setup.problem->space;
    g_autoptr(GBytes) key = swt_config_bytes(space, config);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&trials->builds_mutex);
    if ((*build = g_hash_table_lookup(trials->builds, key)) != NULL)
        return true;
    g_autofree char *folder = NULL;
    for (unsigned number = 0; !folder || g_hash_table_contains(trials->folders, folder); number++) {
        g_free(folder);
        folder = g_strdup_printf("%s/build-%u", trials->setup.folder, number);
    }
    g_hash_table_add(trials->folders, folder);
    g_mutex_unlock(&trials->builds_mutex);
    swt_workspace_sweep(folder, trials->commands->files);
    bool has_run = run_build(trials, config, folder, trial, error);
    g_mutex_lock(&trials->builds_mutex);
    g_hash_table_remove(trials->folders, folder);
    if (!has_run || trial->status != SWT_STATUS_OK ||
        (*build = g_hash_table_lookup(trials->builds, key)) != NULL)
        return has_run;
    char *kept = keep_products(trials, folder, error);
    if (!kept)
        return false;
    g_autoptr(GString) code = g_string_new(kept);
    Build *made = g_new(Build, 1);
    *made = (Build){make_environment(space, config, code), kept, .ms = trial->metrics[SWT_METRIC_BUILD_TIME]};
    made->code = swt_hash_text(code->str);
    g_hash_table_insert(trials->builds, g_steal_pointer(&key), made);
    *build = made;
    return true;
}

/* Every run has the same folder, with the same files and its build's. */
static bool prepare_run(const SwtCommandTrials *trials, const Build *build, const char *folder,
                        GError **error)
{
    swt_workspace_sweep(folder, trials->commands->files);
    g_auto(GStrv) names = swt_tree_list(build->folder, NULL, NULL);
    for (char **name = names; *name; name++) {
        g_autofree char *path = g_build_filename(build->folder, *name, NULL);
        g_autofree char *copy = g_build_filename(folder, *name, NULL);
        SwtCommandFile files[2] = {{*name, g_str_has_suffix(*name, "/") ? NULL : path,
                                    g_file_test(path, G_FILE_TEST_IS_EXECUTABLE), false}};
        unlink(copy);
        if (!swt_workspace_place(folder, files, false, error))
            return false;
    }
    return swt_workspace_place(folder, trials->commands->files, false, error) &&
           swt_workspace_seal(folder, error);
}

/* The sum of all the times that were printed; 0 where there is none, or one is no number. */
static double printed_ms(const SwtCommandTrials *trials, const SwtOutputs *outputs)
{
    double sum = 0;
    for (const char *const *name = (const char *[]){SWT_STANDARD_OUTPUT, SWT_STANDARD_ERROR, NULL}; *name;
         name++) {
        g_autoptr(GMatchInfo) match = NULL;
        g_regex_match(trials->time_pattern,
                      g_bytes_get_data(g_hash_table_lookup(outputs->streams, *name), NULL), 0, &match);
        for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
            g_autofree char *text = g_match_info_fetch(match, 1);
            char *end = NULL;
            double time = g_ascii_strtod(text ?: "", &end);
            sum += time >= 0 && !*end ? time : NAN;
        }
    }
    return isfinite(sum) ? sum * trials->commands->time_unit_ms : 0;
}

typedef struct {
    const Build *build;
    size_t input;
    double pause_after_s;
    SwtOutputs *outputs; /* NULL where the trial has failed */
    double ms;
} Run;

static void clear_run(Run *run)
{
    g_clear_pointer(&run->outputs, swt_outputs_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Run, clear_run)

static bool collect(const SwtCommandTrials *trials, const SwtShellCommand *command, Run *run, GError **error)
{
    g_auto(GStrv) names = swt_workspace_written(command->folder);
    bool is_read = swt_outputs_read(run->outputs, SWT_STANDARD_OUTPUT, command->output, error) &&
                   swt_outputs_read(run->outputs, SWT_STANDARD_ERROR, command->messages, error);
    for (char **name = names; *name && is_read; name++) {
        g_autofree char *path = g_build_filename(command->folder, *name, NULL);
        is_read = swt_outputs_read(run->outputs, *name, path, error);
    }
    if (is_read && trials->time_pattern) {
        run->ms = printed_ms(trials, run->outputs);
        swt_outputs_hide(run->outputs, trials->time_pattern);
    }
    if (trials->ignored)
        swt_outputs_hide(run->outputs, trials->ignored);
    return is_read;
}

static bool run_once(const SwtCommandTrials *trials, Run *run, SwtTrial *trial, GError **error)
{
    const SwtCommandSetup *setup = &trials->setup;
    g_autofree char *folder = g_build_filename(setup->folder, "run", NULL);
    g_autofree char *output = g_strconcat(folder, ".output", NULL), *log = g_strconcat(folder, ".log", NULL);
    double following_s = trials->standard
                             ? MAX(LEAST_TIMEOUT_SECONDS, TIMEOUT_DEFAULTS * 1e-3 * trials->longest_ms)
                             : FIRST_TIMEOUT_SECONDS;
    SwtShellCommand command = {trials->commands->runs[run->input],
                               folder,
                               run->build->environment,
                               output,
                               log,
                               isnan(setup->run_timeout_s) ? following_s : setup->run_timeout_s,
                               run->pause_after_s,
                               setup->is_cancelled};
    SwtShellEnd end;
    if (!prepare_run(trials, run->build, folder, error) || !swt_shell_run(&command, &end, error))
        return false;

    run->ms = trials->commands->counts_processor_time ? MAX(end.processor_ms, 1e-3) : end.wall_ms;
    if (end.is_late) {
        fail_for_time(trial, SWT_PHASE_LAUNCH, command.timeout_s);
    } else if (end.status > 128 && end.status < 128 + NSIG) {
        swt_trial_fail(trial, SWT_STATUS_CRASHED, SWT_PHASE_LAUNCH, "signal %d (%s)", end.status - 128,
                       g_strsignal(end.status - 128));
    } else if (end.status == 126 || end.status == 127) {
        swt_trial_fail(trial, SWT_STATUS_LAUNCH_FAILED, SWT_PHASE_LAUNCH,
                       "the shell cannot start the program");
    } else {
        run->outputs = swt_outputs_new(end.status);
        run->outputs->wall_ms = end.wall_ms;
        if (!collect(trials, &command, run, error))
            return false;
        if (!(run->ms > 0))
            swt_trial_fail(trial, SWT_STATUS_LAUNCH_FAILED, SWT_PHASE_LAUNCH,
                           "it printed no time above 0 that Time.Pattern matches");
    }
    if (trial->status != SWT_STATUS_OK) {
        attach_log(trial, log);
        clear_run(run);
    }
    return true;
}

static bool refuse(const SwtCommandTrials *trials, SwtTrial *trial, GError **error)
{
    g_set_error(error, SWT_ERROR, SWT_ERROR_INPUT, "%s: the default configuration fails: %s%s%s",
                trials->setup.problem->path, trial->reason, trial->log ? "\n" : "", trial->log ?: "");
    swt_trial_clear(trial);
    return false;
}

/* Some are held up, each at another share of the way, so that times and dates differ even where they are
 * printed with few digits and cover only a part of the run. */
static bool add_plain_run(SwtCommandTrials *trials, const Build *standard, size_t input, GError **error)
{
    static const double pauses[MOST_PLAIN_RUNS] = {0, 0.33, 0, 0.7, 0.9, 0.1, 0.5};
    GPtrArray *plain = trials->plain->pdata[input];
    double wall_ms = plain->len ? ((SwtOutputs *)plain->pdata[plain->len - 1])->wall_ms : 0;
    g_auto(Run) run = {standard, input, .pause_after_s = 1e-3 * wall_ms * pauses[plain->len]};
    SwtTrial trial = swt_trial_empty();
    if (!run_once(trials, &run, &trial, error))
        return false;
    if (!run.outputs)
        return refuse(trials, &trial, error);

    int status = run.outputs->status;
    g_ptr_array_add(plain, g_steal_pointer(&run.outputs));
    const char *path = trials->setup.problem->path, *text = trials->commands->runs[input];
    if (status != ((SwtOutputs *)plain->pdata[0])->status)
        return swt_fail(error, SWT_ERROR_INPUT, "%s: the exit status of `%s` varies between plain runs", path,
                        text);
    g_autofree char *messages = g_build_filename(trials->setup.folder, "run.log", NULL);
    g_autofree char *log = swt_shell_log(messages);
    return swt_outputs_have_result(plain) ||
           swt_fail(
               error, SWT_ERROR_INPUT,
               "%s: `%s` ends with status %d and leaves nothing to compare; it must print or write a result "
               "that is the same in every run%s%s",
               path, text, status, *log ? "\n" : "", log);
}

static bool run_standard(SwtCommandTrials *trials, const Build *standard, GError **error)
{
    g_ptr_array_set_size(trials->plain, 0);
    for (size_t input = 0; trials->commands->runs[input]; input++) {
        g_ptr_array_add(trials->plain, g_ptr_array_new_with_free_func((GDestroyNotify)swt_outputs_free));
        for (int count = 0; count < FIRST_PLAIN_RUNS; count++)
            if (!add_plain_run(trials, standard, input, error))
                return false;
        const GPtrArray *plain = trials->plain->pdata[input];
        trials->longest_ms = MAX(trials->longest_ms, ((SwtOutputs *)plain->pdata[plain->len - 1])->wall_ms);
    }
    trials->standard = standard;
    return true;
}

/* The first plain runs may have agreed by chance, so the first differences each get another. */
static bool check(SwtCommandTrials *trials, const Run *run, SwtTrial *trial, GError **error)
{
    const GPtrArray *plain = trials->plain->pdata[run->input];
    g_autofree char *difference = swt_outputs_compare(plain, run->outputs, trials->setup.tolerance);
    while (difference && plain->len < MOST_PLAIN_RUNS) {
        g_clear_pointer(&difference, g_free);
        if (!add_plain_run(trials, trials->standard, run->input, error))
            return false;
        difference = swt_outputs_compare(plain, run->outputs, trials->setup.tolerance);
    }
    if (difference && trials->plain->len > 1)
        swt_trial_fail(trial, SWT_STATUS_WRONG_RESULT, SWT_PHASE_VERIFY, "on input %zu, %s", run->input + 1,
                       difference);
    else if (difference)
        swt_trial_fail(trial, SWT_STATUS_WRONG_RESULT, SWT_PHASE_VERIFY, "%s", difference);
    return true;
}

/* A sample is the time of all inputs together. */
static bool add_sample(SwtCommandTrials *trials, const Build *build, SwtTrial *trial, GError **error)
{
    double ms = 0;
    for (size_t input = 0; input < trials->plain->len && trial->status == SWT_STATUS_OK; input++) {
        g_auto(Run) run = {.build = build, .input = input};
        if (!run_once(trials, &run, trial, error) || (run.outputs && !check(trials, &run, trial, error)))
            return false;
        ms += run.ms;
    }
    if (trial->status == SWT_STATUS_OK)
        swt_trial_add_sample(trial, ms);
    return true;
}

/* In the folder as the last run left it. */
static bool measure(const SwtCommandTrials *trials, const Build *build, SwtTrial *trial, GError **error)
{
    const SwtCommandSetup *setup = &trials->setup;
    g_autofree char *folder = g_build_filename(setup->folder, "run", NULL);
    g_autofree char *output = g_strconcat(folder, ".metrics", NULL), *log = g_strconcat(folder, ".log", NULL);
    SwtShellCommand command = {trials->commands->measure,
                               folder,
                               build->environment,
                               output,
                               log,
                               .timeout_s = setup->build_timeout_s,
                               .is_cancelled = setup->is_cancelled};
    SwtShellEnd end;
    if (!swt_shell_run(&command, &end, error))
        return false;
    if (trial->status != SWT_STATUS_OK)
        return true;
    g_autofree char *text = swt_shell_log(output);
    g_autoptr(cJSON) metrics = swt_json_parse(text, strlen(text), "Measure", NULL);
    if (end.status || !cJSON_IsObject(metrics))
        swt_trial_fail(trial, SWT_STATUS_LAUNCH_FAILED, SWT_PHASE_LAUNCH,
                       "Measure fails, or prints no JSON object of at most 4096 bytes");
    attach_log(trial, trial->status == SWT_STATUS_OK ? output : log);
    return true;
}

/* Plain runs are not timed, so builds go on beside them. */
static bool take_samples(SwtCommandTrials *trials, const Build *build, size_t most, double best_ms,
                         SwtTrial *trial, GError **error)
{
    int turn = swt_host_take_turn(most > 0, trials->setup.is_cancelled, error);
    if (turn < 0)
        return false;
    SwtTrial cancelled = swt_trial_empty();
    bool is_going = (!trials->owes_measure || measure(trials, build, &cancelled, error)) &&
                    (trials->standard || run_standard(trials, build, error));
    swt_trial_clear(&cancelled);
    while (is_going && trial->status == SWT_STATUS_OK && trial->sample_count < most &&
           !(trial->metrics[SWT_METRIC_TIME] >
             MIN(best_ms, SEARCH_RUNS_MS / (double)MAX(trial->sample_count, 1))))
        is_going = add_sample(trials, build, trial, error);
    is_going = is_going && (!trials->commands->measure || measure(trials, build, trial, error));
    trials->owes_measure = trials->commands->measure && trials->standard && !is_going;
    close(turn);
    return is_going;
}

static bool prepare_standard(SwtCommandTrials *trials, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&trials->runs_mutex);
    const Build *build = NULL;
    SwtTrial trial = swt_trial_empty();
    if (trials->standard)
        return true;
    if (!get_build(trials, trials->setup.problem->start, &build, &trial, error))
        return false;
    if (build && !take_samples(trials, build, 0, INFINITY, &trial, error))
        return false;
    if (trial.status != SWT_STATUS_OK)
        return refuse(trials, &trial, error);
    swt_trial_clear(&trial);
    return true;
}

bool swt_command_try(SwtCommandTrials *trials, const SwtChoice *config, bool is_repeated, double best_ms,
                     SwtTrial *trial, GError **error)
{
    const Build *build = NULL;
    if (!get_build(trials, config, &build, trial, error) || !prepare_standard(trials, error))
        return false;
    if (!build)
        return true;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&trials->runs_mutex);
    const SwtTrial *earlier = is_repeated ? NULL : g_hash_table_lookup(trials->tried, build->code.text);
    if (earlier)
        *trial = swt_trial_copy(earlier);
    else if (!take_samples(trials, build, is_repeated ? 1 : SEARCH_RUNS, best_ms, trial, error))
        return false;
    trial->metrics[SWT_METRIC_BUILD_TIME] = build->ms;
    if (!earlier && (!is_repeated || trial->status != SWT_STATUS_OK)) {
        SwtTrial copy = swt_trial_copy(trial);
        g_hash_table_insert(trials->tried, (char *)build->code.text, g_memdup2(&copy, sizeof copy));
    }
    return true;
}

#include "capture/compiler/capture.h"

#include "backend/command/shell.h"
#include "backend/command/trials.h"
#include "base/installation.h"
#include "base/tree.h"
#include "capture/compiler/building.h"
#include "capture/compiler/choices.h"
#include "capture/compiler/functions.h"
#include "capture/compiler/preload.h"
#include "capture/compiler/undo.h"
#include "capture/compiler/units.h"
#include "measure/scratch.h"

#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

enum { WANTED_SAMPLES = 400, SAMPLING_US = 2000000, TIMEOUT_SECONDS = 600 };

#define INPUT_NAME "standard-input"
#define SERIAL 1.2 /* the most processor time, over the wall time, of a program with one thread */

typedef struct {
    const SwtBuildCapture *request;
    cJSON *record, *runs;
    const char *root, *folder, *scratch;
    char *program, *run_folder;
    bool is_serial;
    int status; /* of the last run that gave any but 0 */
} Capture;

static bool run_build(const Capture *capture, const char *log, GError **error)
{
    g_auto(GStrv) environment = swt_preload_environment(true, error);
    if (!environment)
        return false;
    environment = g_environ_setenv(environment, SWT_LOG_VARIABLE, log, true);
    g_autofree char *text = g_strconcat("exec >&2; ", capture->request->build, NULL);
    g_autoptr(GError) cause = NULL;
    int status = 0;
    return (g_spawn_sync(NULL, (char *[]){"/bin/sh", "-c", text, NULL}, environment, 0, NULL, NULL, NULL,
                         NULL, &status, &cause) &&
            g_spawn_check_wait_status(status, &cause)) ||
           swt_fail(error, SWT_ERROR_INPUT, "--build: `%s` fails: %s", capture->request->build,
                    cause->message);
}

static bool is_no_data(const char *path, const void *capture)
{
    const char *name = strrchr(path, '/') + 1;
    return *name == '.' || g_str_equal(name, "CMakeFiles") || swt_recording_is_in(path) ||
           g_str_equal(path, ((const Capture *)capture)->folder);
}

static bool copy_data(const Capture *capture, const char *from, const char *to, GError **error)
{
    g_auto(GStrv) names = swt_tree_list(from, is_no_data, capture);
    g_mkdir_with_parents(to, 0777);
    off_t bytes = 0;
    for (char **name = names; *name; name++) {
        g_autofree char *source = g_build_filename(from, *name, NULL),
                        *target = g_build_filename(to, *name, NULL);
        struct stat status;
        if (g_str_has_suffix(*name, "/")) {
            g_mkdir_with_parents(target, 0777);
        } else if (!g_regex_match_simple("\\.[oa]$", *name, G_REGEX_RAW, 0) &&
                   !g_str_equal(source, capture->program)) {
            if (stat(source, &status) == 0 && (bytes += status.st_size) > SWT_TREE_LIMIT)
                return swt_fail(
                    error, SWT_ERROR_INPUT,
                    "%s holds more than 1 GiB, and runs get a copy of it; capture from a smaller folder",
                    from);
            if (!swt_tree_copy_file(source, target, error))
                return false;
        }
    }
    return true;
}

/* A word as it must be in a copy of the root. */
static char *move_word(const Capture *capture, const char *word, bool is_first)
{
    g_autofree char *found = is_first ? g_find_program_in_path(word) : g_strdup(word);
    g_autofree char *real = found ? realpath(found, NULL) : NULL;
    if (g_strcmp0(real, capture->program) == 0)
        return g_strconcat("./", swt_recording_text(capture->record, "program"), NULL);
    if (!g_path_is_absolute(word) && !g_str_has_prefix(word, "../"))
        return g_strdup(word);
    g_autofree char *whole = g_canonicalize_filename(word, capture->root);
    const char *inner = swt_path_within(real ?: whole, capture->root);
    return inner ? g_strconcat("./", inner, NULL) : g_steal_pointer(&whole);
}

/* A file on standard input is data too. */
static bool keep_runs(const Capture *capture, GError **error)
{
    g_autofree char *data = g_build_filename(capture->folder, "data", NULL);
    g_autofree char *input = g_build_filename(data, INPUT_NAME, NULL);
    bool has_input = g_file_test("/dev/stdin", G_FILE_TEST_IS_REGULAR);
    g_autoptr(GString) text = g_string_new("exec");
    for (char *const *word = capture->request->command; *word; word++) {
        g_autofree char *moved = move_word(capture, *word, word == capture->request->command);
        g_autofree char *quoted = g_shell_quote(moved);
        g_string_append_printf(text, " %s", quoted);
    }
    cJSON_AddItemToArray(capture->runs,
                         cJSON_CreateString(g_string_append(text, has_input ? " <" INPUT_NAME : "")->str));
    for (char *const *run = capture->request->other_runs; run && *run; run++)
        cJSON_AddItemToArray(capture->runs, cJSON_CreateString(*run));
    return copy_data(capture, capture->root, data, error) &&
           (!has_input || swt_tree_copy_file("/dev/stdin", input, error));
}

/* Runs the program that lies in `built` on each input, in a fresh copy of the data. */
static bool run_all(Capture *capture, const char *built, char **environment, GError **error)
{
    g_autofree char *data = g_build_filename(capture->folder, "data", NULL);
    g_autofree char *log = g_build_filename(capture->scratch, "log", NULL);
    SWT_JSON_FOR_EACH(run, capture->runs) {
        swt_tree_remove(capture->run_folder);
        SwtShellCommand command = {run->valuestring,
                                   capture->run_folder,
                                   environment,
                                   "/dev/null",
                                   log,
                                   .timeout_s = TIMEOUT_SECONDS};
        SwtShellEnd end;
        if (!copy_data(capture, data, capture->run_folder, error) ||
            !copy_data(capture, built, capture->run_folder, error) || !swt_shell_run(&command, &end, error))
            return false;
        g_autofree char *messages = swt_shell_log(log);
        if (end.is_late || end.status >= 126 || (end.status && *messages))
            return swt_fail(error, SWT_ERROR_INPUT,
                            "`%s` %s in a copy of %s, where only a file is kept as standard input%s%s",
                            run->valuestring, end.is_late ? "does not end" : "fails", capture->root,
                            *messages ? ":\n" : "", messages);
        capture->status = end.status ?: capture->status;
        capture->is_serial &= end.processor_ms < SERIAL * end.wall_ms;
    }
    return true;
}

static bool find_hot_units(Capture *capture, GError **error)
{
    const char *name = swt_recording_text(capture->record, "program");
    g_autofree char *built = g_build_filename(capture->scratch, "sampled", NULL);
    g_autofree char *running = g_build_filename(capture->run_folder, name, NULL);
    g_autofree char *path = g_build_filename(capture->scratch, "samples", NULL), *samples = NULL;
    g_autoptr(cJSON) objects = cJSON_CreateObject();
    cJSON_AddStringToObject(objects, "-static", "-w"); /* such a program could not load the sampler */
    cJSON_AddStringToObject(objects, "-static-pie", "-w");
    g_auto(GStrv) environment = swt_preload_environment(false, error);
    g_auto(GStrv) parts =
        environment ? swt_recording_link(capture->record, objects, NULL, built, error) : NULL;
    if (!parts)
        return false;
    environment = g_environ_setenv(environment, SWT_SAMPLED_VARIABLE, running, true);
    environment = g_environ_setenv(environment, SWT_SAMPLES_VARIABLE, path, true);
    gsize bytes = 0;
    gint64 end_us = g_get_monotonic_time() + SAMPLING_US;
    do {
        g_clear_pointer(&samples, g_free);
        if (!run_all(capture, built, environment, error))
            return false;
        g_file_get_contents(path, &samples, &bytes, NULL);
    } while (bytes < WANTED_SAMPLES * sizeof(guint64) && g_get_monotonic_time() < end_us);
    bool is_kept = swt_functions_keep_hot(capture->record, parts, (const guint64 *)samples,
                                          bytes / sizeof(guint64), error);
    if (!is_kept && capture->status)
        g_prefix_error(error, "a run ends with status %d, so its input may be wrong: ", capture->status);
    return is_kept;
}

/* With each unit's own compiler, or with the other. Where this fails, that compiler goes without. */
static void record_profiles(Capture *capture, bool switches)
{
    g_autofree char *built = g_build_filename(capture->scratch, "profiled", NULL);
    g_autofree char *raw = g_build_filename(capture->folder, "profiles", "raw", NULL);
    g_autofree char *merged = g_build_filename(capture->folder, SWT_CLANG_PROFILE, NULL);
    g_autoptr(cJSON) config = cJSON_CreateObject();
    const char *clang = NULL;
    SWT_JSON_FOR_EACH(unit, cJSON_GetObjectItem(capture->record, "units")) {
        const char *compiler = swt_recording_text(unit, switches ? "other" : "compiler");
        if (!*compiler || !*swt_recording_text(unit, "profile"))
            continue;
        clang = g_str_equal(swt_recording_text(unit, "family"), "gcc") == switches ? compiler : clang;
        int group = (int)swt_recording_number(unit, "group");
        g_autofree char *pgo = g_strdup_printf(SWT_GROUP_PREFIX "pgo", group),
                        *other = g_strdup_printf(SWT_GROUP_PREFIX "compiler", group);
        cJSON_AddStringToObject(config, pgo, "generate");
        if (switches)
            cJSON_AddStringToObject(config, other, "other");
    }
    g_auto(GStrv) environment = g_environ_unsetenv(g_get_environ(), "LLVM_PROFILE_FILE");
    bool has_run = config->child && swt_recording_build(capture->record, config, NULL, built, NULL) &&
                   run_all(capture, built, environment, NULL);
    g_autofree char *merger =
        has_run && clang ? swt_tool_run(NULL, SWT_WORDS(clang, "-print-prog-name=llvm-profdata"), NULL)
                         : NULL;
    if (merger)
        g_free(swt_tool_run(NULL, SWT_WORDS(g_strchomp(merger), "merge", "-o", merged, raw), NULL));
    swt_tree_remove(raw);
}

/* A single group's time is the program's, and needs no samples. */
static bool add_runs(const Capture *capture, cJSON *json, cJSON *commands, GError **error)
{
    g_autofree char *library = swt_private_file(SWT_PRELOAD_LIBRARY, error);
    if (!library)
        return false;
    int groups = swt_recording_group_count(capture->record);
    g_autofree char *quoted = g_shell_quote(library),
                    *program = g_shell_quote(swt_recording_text(capture->record, "program"));
    g_autofree char *sampling =
        g_strconcat("export LD_PRELOAD=${LD_PRELOAD:+$LD_PRELOAD:}", quoted,
                    " " SWT_DENSE_VARIABLE "=1 " SWT_SAMPLED_VARIABLE "=\"$(pwd -P)\"/", program,
                    " " SWT_SAMPLES_VARIABLE "=\"$PWD\"/" SWT_SAMPLES_FILE "; ", NULL);
    cJSON *runs = cJSON_AddArrayToObject(commands, "Run"), *metrics = cJSON_AddArrayToObject(json, "Metrics");
    SWT_JSON_FOR_EACH(run, capture->runs) {
        g_autofree char *text = g_strconcat(groups > 1 ? sampling : "", run->valuestring, NULL);
        cJSON_AddItemToArray(runs, cJSON_CreateString(text));
    }
    cJSON_AddStringToObject(swt_json_append_object(metrics), "Name", SWT_SIZE_METRIC);
    for (int group = 1; group <= groups && groups > 1; group++) {
        g_autofree char *name = g_strdup_printf(SWT_SAMPLES_METRIC, group);
        cJSON_AddStringToObject(swt_json_append_object(metrics), "Name", name);
    }
    return true;
}

/* Takes over the parameters. */
static bool write_problem(const Capture *capture, SwtFlagLevel level, cJSON *parameters, GError **error)
{
    g_autoptr(cJSON) json = cJSON_CreateObject();
    cJSON_AddItemToObject(cJSON_AddObjectToObject(json, "ConfigurationSpace"), "TuningParameters",
                          parameters);
    g_autofree char *program = swt_private_file(SWT_COMPILER_PROGRAM, error);
    if (!program)
        return false;
    g_autofree char *quoted = g_shell_quote(program), *build = g_strconcat(quoted, " build", NULL),
                    *measure = g_strconcat(quoted, " measure", NULL);
    cJSON *commands = cJSON_AddObjectToObject(json, "CommandSpecification");
    cJSON_AddStringToObject(commands, "Sources", SWT_RECORD_NAME);
    cJSON_AddStringToObject(commands, "Build", build);
    cJSON_AddStringToObject(commands, "Data", "data/.");
    cJSON_AddStringToObject(commands, "Measure", measure);
    cJSON_AddStringToObject(commands, "Clock", capture->is_serial ? "processor" : "wall");
    cJSON_AddStringToObject(cJSON_AddObjectToObject(json, "General"), "BenchmarkName",
                            strrchr(capture->program, '/') + 1);
    g_autofree char *path = swt_recording_problem_path(capture->folder, level);
    return add_runs(capture, json, commands, error) && swt_recording_write(json, path, error);
}

static bool write_problems(const Capture *capture, GError **error)
{
    cJSON *all = swt_compiler_choices(capture->record, capture->request->architecture);
    cJSON *safe = cJSON_CreateArray(), *names = cJSON_AddArrayToObject(capture->record, "parameters");
    SWT_JSON_FOR_EACH(parameter, all) {
        cJSON_AddItemToArray(names, cJSON_CreateString(swt_recording_text(parameter, "Name")));
        if (!g_str_has_suffix(swt_recording_text(parameter, "Name"), "_" SWT_FAST_CHOICE))
            cJSON_AddItemToArray(safe, cJSON_Duplicate(parameter, true));
    }
    g_autofree char *path = g_build_filename(capture->folder, SWT_RECORD_NAME, NULL);
    bool has_safe = write_problem(capture, SWT_FLAGS_SAFE, safe, error);
    return write_problem(capture, SWT_FLAGS_FAST, all, has_safe ? error : NULL) && has_safe &&
           swt_recording_write(capture->record, path, error);
}

/* Finds at once what would stop a search, such as a program that leaves nothing to compare. */
static bool try_default(const Capture *capture, GError **error)
{
    g_autofree char *path = swt_recording_problem_path(capture->folder, SWT_FLAGS_SAFE);
    g_autofree char *folder = g_build_filename(capture->scratch, "trials", NULL);
    g_autoptr(SwtProblem) problem = swt_problem_load(path, NULL, error);
    if (!problem)
        return false;
    atomic_bool is_cancelled = false;
    SwtCommandTrials *trials = swt_command_trials_new(
        (SwtCommandSetup){problem, folder, NAN, TIMEOUT_SECONDS, NAN, &is_cancelled, .times_builds = true});
    SwtTrial trial = swt_trial_empty();
    bool works = swt_command_try(trials, problem->start, true, INFINITY, &trial, error);
    swt_trial_clear(&trial);
    swt_command_trials_free(trials);
    return works;
}

static bool record_all(Capture *capture, GError **error)
{
    g_autofree char *log = g_build_filename(capture->scratch, "calls", NULL);
    g_autoptr(SwtUndo) undo = swt_undo_new(capture->root, capture->folder, capture->scratch, error);
    if (!undo)
        return false;
    bool is_built = run_build(capture, log, error);
    swt_undo_end_changes(undo);
    bool is_kept =
        is_built &&
        swt_units_read(capture->record, log, capture->request->command, &capture->program, error) &&
        keep_runs(capture, error);
    if (!swt_undo_restore(undo, is_kept ? error : NULL) || !is_kept || !find_hot_units(capture, error))
        return false;
    swt_units_describe(capture->record);
    record_profiles(capture, false);
    record_profiles(capture, true);
    return write_problems(capture, error) && try_default(capture, error);
}

static void add_shares(const cJSON *items, const char *key, cJSON *rows)
{
    SWT_JSON_FOR_EACH(item, items) {
        cJSON *row = swt_json_append_object(rows);
        g_autofree char *readable =
            swt_tool_run(NULL, SWT_WORDS("c++filt", "-p", "--", swt_recording_text(item, key)), NULL);
        swt_json_add_text(row, "name", readable ? g_strchomp(readable) : swt_recording_text(item, key));
        swt_json_add_number(row, "share", swt_recording_number(item, "share"));
    }
}

bool swt_capture_build(const SwtBuildCapture *request, cJSON *json, GError **error)
{
    g_mkdir_with_parents(request->folder, 0777);
    g_autoptr(GDir) entries = g_dir_open(request->folder, 0, NULL);
    g_autofree char *root = realpath(".", NULL), *folder = realpath(request->folder, NULL);
    if (!entries || !root || !folder || g_dir_read_name(entries) || g_str_equal(root, folder))
        return swt_fail(error, SWT_ERROR_INPUT, "--output: %s must be a new or empty folder of its own",
                        request->folder);
    g_auto(SwtScratchFolder) scratch = {0};
    if (!swt_scratch_create(&scratch, error))
        return false;
    g_autofree char *real_scratch = realpath(scratch.path, NULL),
                    *run_folder = g_build_filename(real_scratch, "run", NULL);
    g_autoptr(cJSON) record = cJSON_CreateObject(), runs = cJSON_CreateArray();
    cJSON_AddNumberToObject(record, "format", SWT_RECORD_FORMAT);
    cJSON_AddStringToObject(record, "root", root);
    cJSON_AddStringToObject(record, "folder", folder);
    Capture capture = {request,    record,           runs, root, folder, real_scratch, NULL,
                       run_folder, .is_serial = true};
    bool is_done = record_all(&capture, error);
    g_free(capture.program);
    if (!is_done) {
        for (const char *const *name =
                 SWT_WORDS("data", "objects", "profiles", SWT_RECORD_NAME, "flags.json", "flags-fast.json");
             *name; name++) {
            g_autofree char *path = g_build_filename(folder, *name, NULL);
            swt_tree_remove(path);
        }
        return false;
    }
    swt_json_add_text(json, "program", swt_recording_text(record, "program"));
    add_shares(cJSON_GetObjectItem(record, "units"), "source", cJSON_AddArrayToObject(json, "files"));
    add_shares(cJSON_GetObjectItem(record, "functions"), "name", cJSON_AddArrayToObject(json, "functions"));
    return true;
}

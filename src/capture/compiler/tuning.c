#include "capture/compiler/tuning.h"

#include "capture/compiler/search.h"
#include "capture/compiler/units.h"
#include "db/query.h"
#include "problem/space/config.h"
#include "tune/result.h"
#include "tune/tasks.h"

#include <unistd.h>

enum { USUAL_BUDGET = 100 };

#define SEARCH_SHARE 0.75 /* of the time */
#define CUT_SHARE 0.95

typedef struct {
    SwtTuneOptions options;
    SwtFlagGuide guide;
    cJSON *record;
    const char *folder;
    SwtFlagLevel level;
} Tuning;

/* Neither file can quote all words, and CMake has one compiler for a language. */
typedef struct {
    GString *make, *cmake;
    bool fits_make, fits_cmake;
} Exports;

static bool is_plain(const char *text)
{
    return g_regex_match_simple("^[\\w./+=,-]+$", text, G_REGEX_DOLLAR_ENDONLY, 0);
}

static void export_unit(Exports *exports, const cJSON *unit, char **words)
{
    const char *target = swt_recording_text(unit, "target"), *path = swt_recording_text(unit, "path");
    bool switches = !g_str_equal(words[0], swt_recording_text(unit, "compiler")), is_plain_text = true;
    for (char **word = words; *word; word++)
        is_plain_text &= is_plain(*word);
    exports->fits_make &= is_plain_text && is_plain(target) && !strstr(target, "CMakeFiles/");
    exports->fits_cmake &= is_plain_text && is_plain(path) && !switches;
    bool is_c = g_str_has_suffix(path, ".c"),
         is_fortran = cJSON_IsTrue(cJSON_GetObjectItem(unit, "is_fortran"));
    g_autofree char *flags = g_strjoinv(" ", words + 1);
    if (switches)
        g_string_append_printf(exports->make, "%s: override %s = %s\n", target, is_c ? "CC" : "CXX",
                               words[0]);
    g_string_append_printf(exports->make, "%s: override %s += %s\n", target,
                           is_fortran ? "FFLAGS"
                           : is_c     ? "CFLAGS"
                                      : "CXXFLAGS",
                           flags);
    g_string_append_printf(exports->cmake,
                           "set_property(SOURCE %s APPEND_STRING PROPERTY COMPILE_FLAGS \" %s\")\n", path,
                           flags);
}

static bool write_export(const Tuning *tuning, const char *ending, const GString *text, cJSON *paths,
                         GError **error)
{
    g_autofree char *name =
        g_strconcat(tuning->level == SWT_FLAGS_FAST ? "flags-fast." : "flags.", ending, NULL);
    g_autofree char *path = g_build_filename(tuning->folder, name, NULL);
    g_autoptr(GError) cause = NULL;
    unlink(path);
    if (text)
        cJSON_AddItemToArray(paths, cJSON_CreateString(path));
    return !text || g_file_set_contents(path, text->str, -1, &cause) ||
           swt_fail(error, SWT_ERROR_MACHINE, "%s", cause->message);
}

static const char *runs_on(const cJSON *config)
{
    const char *flags = swt_recording_text(config, "architecture");
    return !*flags                        ? "every processor that the plain build runs on"
           : strstr(flags, "=native")     ? "processors with all the instructions of this one"
           : g_str_equal(flags, "-mavx2") ? "processors with AVX2"
                                          : "processors of the architecture that -march names";
}

static bool keep_result(const Tuning *tuning, const SwtSession *session, cJSON *json, GError **error)
{
    cJSON *config = swt_config_json(session->problem->space, session->best->config);
    cJSON_DeleteItemFromObject(tuning->record, "config");
    cJSON_AddItemToObject(tuning->record, "config", config);
    bool has_lto = *swt_recording_text(config, "lto");
    g_autoptr(GString) make = g_string_new(has_lto ? "override LDFLAGS += -flto\n" : "");
    g_autoptr(GString) cmake = g_string_new(has_lto ? "link_libraries(-flto)\n" : "");
    Exports exports = {make, cmake, true, true};
    cJSON *files = cJSON_AddArrayToObject(json, "files");
    SWT_JSON_FOR_EACH(unit, cJSON_GetObjectItem(tuning->record, "units")) {
        g_auto(GStrv) words = swt_recording_flags(tuning->record, unit, config);
        g_autofree char *flags = g_strjoinv(" ", words + 1);
        cJSON *file = swt_json_append_object(files);
        swt_json_add_text(file, "name", swt_recording_text(unit, "source"));
        swt_json_add_text(file, "compiler", words[0]);
        swt_json_add_text(file, "flags", flags);
        export_unit(&exports, unit, words);
    }
    swt_json_add_text(json, "link_flags", has_lto ? "-flto" : "");
    swt_json_add_text(json, "runs_on", runs_on(config));
    swt_json_add_number(json, "speedup",
                        swt_session_default_ms(session) / session->best->trial.metrics[SWT_METRIC_TIME]);
    cJSON *paths = cJSON_AddArrayToObject(json, "exports");
    g_autofree char *path = swt_recording_tuned_path(tuning->folder, tuning->level);
    return swt_recording_write(tuning->record, path, error) &&
           write_export(tuning, "mk", exports.fits_make ? make : NULL, paths, error) &&
           write_export(tuning, "cmake", exports.fits_cmake ? cmake : NULL, paths, error);
}

static bool tune(SwtSession *session, cJSON *json, const void *data, GError **error)
{
    const Tuning *tuning = data;
    session->guide = &tuning->guide.guide;
    return swt_tune_task(session, json, &tuning->options, error) && keep_result(tuning, session, json, error);
}

bool swt_tune_build(const SwtRunSetup *setup, const SwtTuneOptions *options, cJSON *json, GError **error)
{
    const char *folder = setup->target.name;
    g_autofree char *path = g_build_filename(folder, SWT_RECORD_NAME, NULL), *real = realpath(folder, NULL);
    g_autoptr(cJSON) record = swt_recording_read(path, error);
    if (!record)
        return false;
    if (g_strcmp0(real, swt_recording_text(record, "folder")) != 0)
        return swt_fail(error, SWT_ERROR_INPUT, "%s was captured as %s, and cannot be moved", folder,
                        swt_recording_text(record, "folder"));
    if (setup->options.flags == SWT_FLAGS_NONE)
        return swt_fail(error, SWT_ERROR_INPUT, "%s has only flags to tune, so --flags takes safe or fast",
                        folder);
    Tuning tuning = {*options,
                     swt_flag_guide(options->seed, !options->strategy,
                                    isnan(options->seconds) ? INFINITY : CUT_SHARE * options->seconds),
                     record, folder, setup->options.flags};
    tuning.options.seconds *= SEARCH_SHARE;
    if (isnan(options->budget) && isnan(options->seconds))
        tuning.options.budget = USUAL_BUDGET;
    if (tuning.options.budget > 2)
        tuning.options.budget--; /* for the winner that is cut down */
    g_autofree char *problem = swt_recording_problem_path(real, tuning.level);
    SwtRunSetup own = *setup;
    own.target.name = problem;
    return swt_recording_check(record, false, error) && swt_sessions_run(&own, tune, &tuning, json, error);
}

char *swt_tuned_build_find(const char *database_path, SwtFlagLevel level)
{
    g_autoptr(SwtDatabase) database =
        level == SWT_FLAGS_NONE ? NULL : swt_database_open(database_path, SWT_DATABASE_READ, NULL);
    g_autoptr(cJSON) runs = database ? swt_database_runs(database, &(SwtFilter){0}, NULL) : NULL;
    g_autofree char *here = realpath(".", NULL);
    for (int index = cJSON_GetArraySize(runs); here && index-- > 0;) {
        const cJSON *run = cJSON_GetArrayItem(runs, index);
        const char *problem = swt_row_text(run, "path");
        if (!problem || g_strcmp0(swt_row_text(run, "backend"), "command") != 0)
            continue;
        g_autofree char *folder = g_path_get_dirname(problem),
                        *path = swt_recording_tuned_path(folder, level);
        if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
            g_free(path);
            path = swt_recording_tuned_path(folder, SWT_FLAGS_SAFE);
        }
        g_autoptr(cJSON) record = swt_recording_read(path, NULL);
        const char *root = swt_recording_text(record, "root");
        if (*root && (swt_path_within(here, root) || swt_path_within(root, here)))
            return g_steal_pointer(&path);
    }
    return NULL;
}

#include "capture/compiler/tuning.h"

#include "capture/compiler/closing.h"
#include "capture/compiler/prediction.h"
#include "db/query.h"
#include "problem/space/config.h"
#include "tune/result.h"
#include "tune/tasks.h"

enum { USUAL_BUDGET = 100 };

#define SEARCH_SHARE 0.9 /* of the time; the guide stops sooner, unless a trial takes very long */

typedef struct {
    const SwtTuneOptions *options; /* NULL for a prediction */
    cJSON *record;
    SwtFlagLevel level;
} Tuning;

static void append_quoted(GString *text, const char *word)
{
    g_autofree char *quoted = g_shell_quote(word);
    g_string_append_printf(text, " %s", quoted);
}

/* A launcher works where variables for single files do not: in recursive Makes, and for another compiler. */
static bool write_launcher(const Tuning *tuning, const cJSON *config, cJSON *json, GError **error)
{
    g_autoptr(GString) text =
        g_string_new("#!/bin/sh\n# Put before a compiler, this adds the flags that swarmtune found.\n"
                     "compiler=$1; shift\n");
    g_string_append(text, "case \" $* \" in *' -c '*) ;; *) exec \"$compiler\" \"$@\"");
    const char *link_flag = swt_recording_link_flag(tuning->record, config);
    if (link_flag)
        append_quoted(text, link_flag);
    g_string_append(text, " ;; esac\nfor word; do\n");
    SWT_JSON_FOR_EACH(unit, cJSON_GetObjectItem(tuning->record, "units")) {
        g_auto(GStrv) words = swt_recording_flags(tuning->record, unit, config);
        g_string_append(text, "    [ \"$word\" -ef");
        append_quoted(text, swt_recording_text(unit, "path"));
        g_string_append(text, " ] && exec");
        append_quoted(text, words[0]);
        g_string_append(text, " \"$@\"");
        for (char **word = words + 1; *word; word++)
            append_quoted(text, *word);
        g_string_append_c(text, '\n');
    }
    g_string_append(text, "done\nexec \"$compiler\" \"$@\"\n");
    g_autofree char *path =
        g_build_filename(swt_recording_text(tuning->record, "folder"),
                         tuning->level == SWT_FLAGS_FAST ? "flags-fast.sh" : "flags.sh", NULL);
    swt_json_add_text(json, "launcher", path);
    g_autoptr(GError) cause = NULL;
    return g_file_set_contents_full(path, text->str, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0777, &cause) ||
           swt_fail(error, SWT_ERROR_MACHINE, "%s", cause->message);
}

static const char *runs_on(const cJSON *config)
{
    return swt_words_match(config, "^-march=native") ? "processors with all the instructions of this one"
           : swt_words_match(config, "^-march=")     ? "processors of the architecture that -march names"
           : swt_words_match(config, "^-mavx2")      ? "processors with AVX2"
                                                     : "every processor that the plain build runs on";
}

static bool keep_result(const Tuning *tuning, const SwtSession *session, cJSON *json, GError **error)
{
    cJSON *config = swt_config_json(session->problem->space, session->best->config);
    cJSON_DeleteItemFromObject(tuning->record, "config");
    cJSON_AddItemToObject(tuning->record, "config", config);
    cJSON *files = cJSON_AddArrayToObject(json, "files");
    SWT_JSON_FOR_EACH(unit, cJSON_GetObjectItem(tuning->record, "units")) {
        g_auto(GStrv) words = swt_recording_flags(tuning->record, unit, config);
        g_autofree char *flags = g_strjoinv(" ", words + 1);
        cJSON *file = swt_json_append_object(files);
        swt_json_add_text(file, "name", swt_recording_text(unit, "source"));
        swt_json_add_text(file, "compiler", words[0]);
        swt_json_add_text(file, "flags", flags);
    }
    swt_json_add_text(json, "link_flags", swt_recording_link_flag(tuning->record, config) ?: "");
    swt_json_add_text(json, "runs_on", runs_on(config));
    swt_json_add_number(json, "speedup",
                        swt_session_default_ms(session) / session->best->trial.metrics[SWT_METRIC_TIME]);
    g_autofree char *path =
        swt_recording_tuned_path(swt_recording_text(tuning->record, "folder"), tuning->level);
    return swt_recording_write(tuning->record, path, error) && write_launcher(tuning, config, json, error);
}

static bool tune(SwtSession *session, cJSON *json, const void *data, GError **error)
{
    const Tuning *tuning = data;
    SwtTuneOptions options = tuning->options ? *tuning->options : SWT_TUNE_DEFAULTS;
    SwtFlagGuide guide = {{.propose = swt_flags_propose, .refine = swt_flags_close},
                          tuning->record,
                          (guint32)(options.seed ^ options.seed >> 32),
                          !options.strategy,
                          NULL,
                          isnan(options.seconds) ? INFINITY : options.seconds};
    g_autofree SwtChoice *predicted = swt_config_copy(session->problem->space, session->problem->start);
    if (!tuning->options) {
        int builds = swt_flags_predict(session, tuning->record, predicted, error);
        if (!builds)
            return false;
        swt_json_add_number(json, "learnt_from", builds);
        guide.predicted = predicted;
        options.budget = SWT_PREDICTION_TRIALS;
    }
    if (isnan(options.budget) && isnan(options.seconds))
        options.budget = USUAL_BUDGET;
    options.seconds *= SEARCH_SHARE;
    options.strategy = options.strategy ?: "random"; /* which only keeps count of what the guide claims */
    options.only_searches = swt_flags_seek_speed(session);
    session->guide = &guide.guide;
    bool is_done = swt_tune_task(session, json, &options, error) && keep_result(tuning, session, json, error);
    session->guide = NULL;
    return is_done;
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
    Tuning tuning = {options, record, setup->options.flags};
    g_autofree char *problem = swt_recording_problem_path(real, tuning.level);
    SwtRunSetup own = *setup;
    own.target.name = problem;
    own.skips_training = true;
    return swt_recording_check(record, error) && swt_sessions_run(&own, tune, &tuning, json, error);
}

char *swt_tuned_build_of(const cJSON *run, SwtFlagLevel level)
{
    const char *problem = swt_row_text(run, "path");
    if (!problem || g_strcmp0(swt_row_text(run, "backend"), "command") != 0)
        return NULL;
    g_autofree char *folder = g_path_get_dirname(problem), *path = swt_recording_tuned_path(folder, level);
    return g_file_test(path, G_FILE_TEST_EXISTS) ? g_steal_pointer(&path)
                                                 : swt_recording_tuned_path(folder, SWT_FLAGS_SAFE);
}

char *swt_tuned_build_find(const char *database_path, SwtFlagLevel level)
{
    g_autoptr(SwtDatabase) database =
        level == SWT_FLAGS_NONE ? NULL : swt_database_open(database_path, SWT_DATABASE_READ, NULL);
    g_autoptr(cJSON) runs = database ? swt_database_runs(database, &(SwtFilter){0}, NULL) : NULL;
    g_autofree char *here = realpath(".", NULL);
    for (int index = cJSON_GetArraySize(runs); here && index-- > 0;) {
        g_autofree char *path = swt_tuned_build_of(cJSON_GetArrayItem(runs, index), level);
        g_autoptr(cJSON) record = path ? swt_recording_read(path, NULL) : NULL;
        const char *root = swt_recording_text(record, "root");
        if (*root && (swt_path_within(here, root) || swt_path_within(root, here)))
            return g_steal_pointer(&path);
    }
    return NULL;
}

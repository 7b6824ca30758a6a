#include "capture/forecast/training.h"
#include "cli/prediction.h"
#include "cli/results.h"
#include "cli/sessions.h"
#include "db/query.h"
#include "predict/training.h"

static void report(SwtInvocation *invocation, cJSON *models, const SwtModelEntry *entry,
                   const SwtModel *model, size_t failed_count)
{
    const SwtQuality *quality = swt_predictor_quality(model->predictor);
    size_t candidate_count = swt_predictor_candidate_count(model->predictor);
    cJSON *json = swt_json_append_object(models);
    swt_json_add_text(json, "problem", entry->problem);
    swt_json_add_text(json, "device", entry->key.device);
    swt_json_add_text(json, "problem_key", entry->key.problem_key);
    swt_json_add_text(json, "options", entry->key.options + (*entry->key.options == ' '));
    swt_json_add_number(json, "inputs", (double)model->input_count);
    swt_json_add_number(json, "candidates", (double)candidate_count);
    swt_json_add_number(json, "failed", (double)failed_count);
    cJSON_AddItemToObject(json, "quality", swt_quality_json(quality));
    if (invocation->wants_json)
        return;
    printf("%s (%.8s%s) on %s: %zu input%s, %zu candidates, %zu left out for failing\n", entry->problem,
           entry->key.problem_key, entry->key.options, entry->key.device, model->input_count,
           model->input_count == 1 ? "" : "s", candidate_count, failed_count);
    swt_quality_print(quality, stdout);
}

static bool train_database(SwtInvocation *invocation, GError **error)
{
    const char *name = invocation->operands[0];
    g_autoptr(SwtProblem) problem = NULL;
    if (!swt_problem_named(name, NULL, &problem, error))
        return false;
    /* Reading first leaves no database behind where there was none. */
    g_autoptr(SwtDatabase) reader = swt_database_open(invocation->database_path, SWT_DATABASE_READ, error);
    g_autoptr(GArray) entries =
        reader ? swt_database_model_entries(reader, problem ? problem->problem_key : NULL, error) : NULL;
    g_autoptr(SwtDatabase) database =
        entries && entries->len ? swt_database_open(invocation->database_path, SWT_DATABASE_WRITE, error)
                                : NULL;
    if (!entries || (entries->len && !database))
        return false;
    cJSON *models = cJSON_AddArrayToObject(invocation->json, "models");
    for (guint index = 0; index < entries->len; index++) {
        const SwtModelEntry *entry = &g_array_index(entries, SwtModelEntry, index);
        if (problem ? entry->key.problem != swt_problem_id(database, problem)
                    : name && !g_str_equal(name, entry->problem) && !g_str_equal(name, entry->kernel))
            continue;
        g_autoptr(SwtModel) model = NULL;
        g_autoptr(GHashTable) failed = swt_database_failed_configs(database, &entry->key, error);
        if (!failed || !swt_model_train(database, &entry->key, true, &model, error))
            return false;
        if (model)
            report(invocation, models, entry, model, g_hash_table_size(failed));
    }
    return models->child ||
           swt_fail(error, SWT_ERROR_NO_ANSWER,
                    "%s: no results of %s to learn from; run 'swarmtune tune' on a few inputs first",
                    swt_database_path(reader), name ?: "tuning");
}

static void show_launch(const char *text, G_GNUC_UNUSED void *data)
{
    fprintf(stderr, "%s\n", text);
}

static bool train_kernels(const SwtInvocation *invocation, const SwtRunSetup *setup, GError **error)
{
    static const char *const titles[] = {"prediction", "kNN alone", "softmax alone", "the best fixed choice",
                                         "the application's or the driver's choice"};
    if (!swt_train_kernels(setup, (SwtNotes){.show = show_launch}, invocation->json, error) ||
        invocation->wants_json)
        return !*error;
    for (const cJSON *row = cJSON_GetObjectItem(invocation->json, "devices")->child; row; row = row->next) {
        printf("%s: share of the best speed on %.0f launches, each predicted without its program\n",
               swt_row_text(row, "device"), swt_row_number(row, "held_out"));
        const cJSON *quality = cJSON_GetObjectItem(row, "quality"), *share = quality->child;
        for (size_t way = 0; share && way < G_N_ELEMENTS(titles); way++, share = share->next)
            printf("  %.3f  %s\n", swt_row_number(quality, share->string), titles[way]);
    }
    return true;
}

static bool run_train(SwtInvocation *invocation, GError **error)
{
    g_autofree char *times = NULL, *features = NULL, *flags = NULL, *workers = NULL;
    gboolean trains_kernels = false;
    g_auto(SwtCommandRun) run = {.setup = swt_run_setup(NULL)};
    const GOptionEntry entries[] = {
        {"kernels", 0, 0, G_OPTION_ARG_NONE, &trains_kernels,
         "Measure the training kernels, to predict for captured kernels that were never tuned", NULL},
        {"device", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &run.setup.devices,
         "With --kernels: an index, part of a name, or all (default: the first GPU)", "DEVICE"},
        {"flags", 0, 0, G_OPTION_ARG_FILENAME, &flags,
         "With --kernels: the build flags to learn: none, safe (the default) or fast", "LEVEL"},
        {"workers", 0, 0, G_OPTION_ARG_FILENAME, &workers,
         "With --kernels: the most worker processes (default: one a core)", "N"},
        {"times", 0, 0, G_OPTION_ARG_FILENAME, &times, "Only report the quality on this table of times",
         "TABLE"},
        {"features", 0, 0, G_OPTION_ARG_FILENAME, &features, "The features of the table's inputs", "FILE"},
        G_OPTION_ENTRY_NULL,
    };
    if (!swt_command_parse(invocation, entries, error))
        return false;
    if (trains_kernels ? times || features || invocation->operands[0] : run.setup.devices || flags || workers)
        return swt_fail(
            error, SWT_ERROR_INPUT,
            "--device, --flags and --workers go with --kernels, and that without a PROBLEM or tables");
    if (trains_kernels)
        return swt_sessions_set_up(invocation, flags, workers, &run, error) &&
               train_kernels(invocation, &run.setup, error);
    return times || features ? swt_learn_from_tables(invocation, times, features, false, error)
                             : train_database(invocation, error);
}

const SwtCommand swt_train_command = {
    .name = "train",
    .operands = "[PROBLEM]",
    .summary = "Fit the predictors to the database, and report their quality on held-out inputs",
    .example = "swarmtune train matmul",
    .max_operands = 1,
    .run = run_train,
};

#include "capture/forecast/training.h"
#include "cli/prediction.h"
#include "cli/results.h"
#include "cli/sessions.h"
#include "db/query.h"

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
    if (times || features)
        return swt_learn_from_tables(invocation, times, features, false, error);
    const char *name = invocation->operands[0];
    g_autoptr(SwtProblem) problem = NULL;
    SwtTrainingReport report = swt_training_report(invocation, stdout);
    return swt_problem_named(name, NULL, &problem, error) &&
           swt_train_stored(invocation->database_path, name, problem, &report, error);
}

const SwtCommand swt_train_command = {
    .name = "train",
    .operands = "[PROBLEM]",
    .summary = "Fit the predictors to the database, and report their quality on held-out inputs",
    .example = "swarmtune train matmul",
    .max_operands = 1,
    .run = run_train,
};

#include "cli/text_options.h"
#include "kernels/logreg/logreg.h"
#include "kernels/logreg/report.h"
#include "kernels/logreg/scoring.h"

/* The first options are the workload's settings of the same names. */
enum {
    LABEL,
    POSITIVE,
    MISSING,
    IGNORE,
    L2,
    CLASS_WEIGHTS,
    ITERATIONS,
    RATE,
    BATCH,
    SEED,
    HOLDOUT,
    PRECISION,
    SETTING_COUNT
};
enum { SAVE = SETTING_COUNT, MODEL, OUTPUT, OPTION_COUNT };

static const SwtTextOption OPTIONS[OPTION_COUNT] = {
    {"label", "NAME", "The column of labels (default: the last)"},
    {"positive", "VALUE", "The label of class 1 against all others (default: 1, true or yes)"},
    {"missing", SWT_MISSING_WORDS, "What to do with missing values (default: refuse)"},
    {"ignore", "A,B", "Columns that are no features"},
    {"l2", "L", "Penalise the squared weights; L is 1/C of scikit-learn (default: 0)"},
    {"class-weights", "balanced|A:W,B:W", "What a row of each class counts in the loss (default: 1)"},
    {"iterations", "N", "Use gradient descent, with these passes over the rows (default: 150)"},
    {"rate", "R", "Use gradient descent, at this constant rate (default: one that suits the data)"},
    {"batch", "N|all", "Use gradient descent, with these rows in a step (default: 128 to 256 steps a pass)"},
    {"seed", "N", "For shuffling and holding out (default: 0)"},
    {"holdout", "P%", "Keep this share of the rows out of training, and score them"},
    {"precision", "fp32|fp64", "Of the arithmetic on the device (default: fp32)"},
    {"save", "MODEL.json", "Write the model"},
    {"model", "MODEL.json", "Score the rows with this model, instead of training"},
    {"output", "FILE.csv", "With --model: write each row's probability and class"},
};

static bool train(SwtExecution *execution, char *const *texts, bool keeps_order, GError **error)
{
    if (texts[OUTPUT])
        return swt_fail(error, SWT_ERROR_INPUT,
                        "--output goes with --model; --save writes the trained model");
    g_auto(GStrv) settings = swt_text_options_settings(OPTIONS, texts, SETTING_COUNT);
    if (keeps_order)
        settings = g_environ_setenv(settings, "shuffle", "false", true);
    char **inputs = execution->invocation->operands;
    g_auto(SwtOutput) saved = {0};
    if ((texts[SAVE] && !swt_output_open(&saved, texts[SAVE], (const char *const *)inputs, error)) ||
        !swt_execution_run(execution, &swt_logreg_workload, (const char *const *)inputs,
                           (const char *const *)settings, error))
        return false;
    const SwtLogregProgress *history = NULL;
    const SwtLogregTraining *training = swt_logreg_fetch(swt_runner_host(execution->run.runner),
                                                         swt_runner_state(execution->run.runner), &history);
    if (!swt_runner_check(execution->run.runner, error))
        return false;
    FILE *stream = execution->invocation->wants_json ? NULL : stdout;
    g_auto(GStrv) notes = swt_logreg_report_training(training, history, execution->invocation->json, stream);
    if (stream)
        swt_execution_print(execution, stream);
    for (char **note = notes; *note; note++)
        swt_command_note("%s", *note);
    return !texts[SAVE] || swt_logreg_save_model(&training->model, &saved, error);
}

static bool apply_model(SwtInvocation *invocation, char *const *texts, GError **error)
{
    for (size_t index = IGNORE; index <= SAVE; index++)
        if (texts[index])
            return swt_fail(error, SWT_ERROR_INPUT, "--%s is for training, and does not go with --model",
                            OPTIONS[index].name);
    if (texts[MISSING] && g_ascii_strcasecmp(texts[MISSING], "mean") != 0 &&
        g_ascii_strcasecmp(texts[MISSING], "refuse") != 0)
        return swt_fail(error, SWT_ERROR_INPUT,
                        "with --model every row gets a score, so --missing takes refuse or mean");
    SwtLogregScoring scoring = {
        .table_path = invocation->operands[0],
        .model_path = texts[MODEL],
        .output_path = texts[OUTPUT],
        .label = texts[LABEL],
        .positive = texts[POSITIVE],
        .missing =
            g_ascii_strcasecmp(texts[MISSING] ?: "", "mean") == 0 ? SWT_MISSING_MEAN : SWT_MISSING_REFUSE,
    };
    return swt_logreg_score_file(&scoring, invocation->json, invocation->wants_json ? NULL : stdout, stderr,
                                 error);
}

static bool run(SwtInvocation *invocation, GError **error)
{
    gboolean keeps_order = false;
    const GOptionEntry flag = {
        "no-shuffle", 0, 0, G_OPTION_ARG_NONE, &keeps_order, "Visit the rows in the file's order", NULL};
    g_auto(SwtExecution) execution = {0};
    g_autoptr(GPtrArray) parsed =
        swt_text_options_parse(&execution, invocation, OPTIONS, OPTION_COUNT, &flag, error);
    if (!parsed)
        return false;
    char *const *texts = (char **)parsed->pdata;
    return texts[MODEL] ? apply_model(invocation, texts, error)
                        : train(&execution, texts, keeps_order, error);
}

const SwtCommand swt_run_logreg_command = {
    .name = "run logreg",
    .operands = "FILE.csv",
    .summary = "Train a logistic regression, or score rows with one",
    .example = "swarmtune run logreg modules.csv --label defects --holdout 20% --save model.json",
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};

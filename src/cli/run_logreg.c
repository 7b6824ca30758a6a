#include "base/output.h"
#include "base/parallel.h"
#include "cli/text_options.h"
#include "kernels/logreg/logreg.h"

#include <math.h>

enum { HISTORY_LINES = 10, WEIGHT_LINES = 40 };

/* The first options are the workload's settings of the same names. */
enum { LABEL, POSITIVE, MISSING, IGNORE, ITERATIONS, RATE, BATCH, SEED, HOLDOUT, PRECISION, SETTING_COUNT };
enum { SAVE = SETTING_COUNT, MODEL, OUTPUT, OPTION_COUNT };

static const SwtTextOption OPTIONS[OPTION_COUNT] = {
    {"label", "NAME", "The column of labels (default: the last)"},
    {"positive", "VALUE", "The label of class 1 (default: 1, true or yes)"},
    {"missing", SWT_MISSING_WORDS, "What to do with missing values (default: refuse)"},
    {"ignore", "A,B", "Columns that are no features"},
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

/* Prints it too, unless `stream` is NULL. */
static void report_score(FILE *stream, cJSON *json, const char *title, size_t rows, SwtLogregScore score)
{
    swt_json_add_number(json, "rows", rows);
    swt_json_add_number(json, "log_loss", score.log_loss);
    swt_json_add_number(json, "mse", score.mse);
    swt_json_add_number(json, "accuracy", score.accuracy);
    swt_json_add_number(json, "true_positives", score.counts[1][1]);
    swt_json_add_number(json, "false_positives", score.counts[0][1]);
    swt_json_add_number(json, "false_negatives", score.counts[1][0]);
    swt_json_add_number(json, "true_negatives", score.counts[0][0]);
    if (stream)
        fprintf(stream,
                "%zu %s rows: log-loss %.5f, MSE %.5f, accuracy %.4f; found %zu of %zu in class 1, with %zu "
                "false alarms\n",
                rows, title, score.log_loss, score.mse, score.accuracy, score.counts[1][1],
                score.counts[1][0] + score.counts[1][1], score.counts[0][1]);
}

static void print_training(const SwtLogregTraining *training, const SwtLogregProgress *history)
{
    const SwtLogregModel *model = &training->model;
    printf("Predicting '%s'", model->label);
    if (!training->minimises)
        printf(", in batches of %zu at rate %.4g%s", training->batch_rows, training->rate,
               training->rate_fades ? ", falling to 0" : "");
    puts("\n\niteration  log-loss  MSE");
    size_t gap = (training->iterations + HISTORY_LINES - 1) / HISTORY_LINES;
    for (size_t done = 1; done <= training->iterations; done++)
        if (done == 1 || done % gap == 0 || done == training->iterations)
            printf("%9zu  %8.5f  %.5f\n", done, history[done - 1].log_loss, history[done - 1].mse);
    printf("\n      weight  feature, scaled to 0..1\n%12.6g  (bias)\n", model->weights[model->features]);
    for (size_t feature = 0; feature < MIN(model->features, WEIGHT_LINES); feature++)
        printf("%12.6g  %s\n", model->weights[feature], model->names[feature]);
    if (model->features > WEIGHT_LINES)
        printf("              and %zu more, which --json and --save give\n", model->features - WEIGHT_LINES);
    putchar('\n');
}

static void describe_training(cJSON *json, const SwtLogregTraining *training,
                              const SwtLogregProgress *history)
{
    const SwtLogregModel *model = &training->model;
    cJSON *names = cJSON_AddArrayToObject(json, "features"),
          *weights = cJSON_AddArrayToObject(json, "weights");
    for (size_t feature = 0; feature < model->features; feature++) {
        cJSON_AddItemToArray(names, cJSON_CreateString(model->names[feature]));
        cJSON_AddItemToArray(weights, swt_json_number(model->weights[feature]));
    }
    swt_json_add_text(json, "label", model->label);
    swt_json_add_number(json, "bias", model->weights[model->features]);
    swt_json_add_text(json, "method", training->minimises ? "l-bfgs" : "descent");
    swt_json_add_number(json, "iterations", training->iterations);
    swt_json_add_number(json, "rate", training->rate);
    cJSON_AddBoolToObject(json, "rate_fades", training->rate_fades);
    swt_json_add_number(json, "batch", training->batch_rows);
    swt_json_add_number(json, "dropped_rows", training->table.dropped_rows);
    cJSON *list = cJSON_AddArrayToObject(json, "history");
    for (size_t iteration = 0; iteration < training->iterations; iteration++) {
        cJSON *entry = swt_json_append_object(list);
        swt_json_add_number(entry, "log_loss", history[iteration].log_loss);
        swt_json_add_number(entry, "mse", history[iteration].mse);
    }
}

static void report_training(const SwtExecution *execution, const SwtLogregTraining *training,
                            const SwtLogregProgress *history)
{
    const SwtInvocation *invocation = execution->invocation;
    const double *weights = training->model.weights;
    FILE *stream = invocation->wants_json ? NULL : stdout;
    if (invocation->wants_json)
        describe_training(invocation->json, training, history);
    else
        print_training(training, history);
    SwtLogregScore score = swt_logreg_score(weights, &training->table,
                                            training->held_out_rows ? training->order : NULL, training->rows);
    report_score(stream, invocation->json, "training", training->rows, score);
    if (training->held_out_rows)
        report_score(stream, cJSON_AddObjectToObject(invocation->json, "holdout"), "held-out",
                     training->held_out_rows,
                     swt_logreg_score(weights, &training->table, training->order + training->rows,
                                      training->held_out_rows));
    if (stream)
        swt_execution_print(execution, stream);
    if (training->table.dropped_rows)
        swt_command_note("left out %zu rows with missing values", training->table.dropped_rows);
    if (training->minimises && !training->has_converged)
        swt_command_note("the loss is still falling after %zu iterations", training->iterations);
    if (training->minimises && score.accuracy == 1)
        swt_command_note(
            "a plane separates the classes, so the weights' size and the probabilities mean little");
    if (score.log_loss > G_LN2 * 1.01)
        swt_command_note("the model is worse than tossing a coin: lower --rate, or let the rows be shuffled");
}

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
    const SwtLogregTraining *training =
        swt_logreg_fetch(swt_runner_host(execution->runner), swt_runner_state(execution->runner), &history);
    if (!swt_runner_check(execution->runner, error))
        return false;
    report_training(execution, training, history);
    if (!texts[SAVE])
        return true;
    g_autoptr(cJSON) json = swt_logreg_model_json(&training->model);
    g_autofree char *text = cJSON_Print(json);
    fprintf(saved.stream, "%s\n", text);
    return swt_output_commit(&saved, error);
}

typedef struct {
    const SwtLogregModel *model;
    const SwtLogregTable *table;
} Scoring;

static double log_odds_of(const Scoring *scoring, size_t row)
{
    size_t features = scoring->table->features;
    return swt_logreg_log_odds(scoring->model->weights, scoring->table->values + row * features, features);
}

static void format_probabilities(SwtSlice slice, GString *text, void *scoring)
{
    for (size_t row = slice.begin; row < slice.end; row++) {
        double odds = log_odds_of(scoring, row);
        g_string_append_printf(text, "%.9g,%d\n", swt_logreg_probability(odds), odds >= 0);
    }
}

/* Gives each row's probability, as CSV where there is a stream, and otherwise in the JSON. */
static void predict(Scoring scoring, FILE *stream, cJSON *json)
{
    size_t rows = scoring.table->rows;
    if (stream) {
        fputs("probability,class\n", stream);
        swt_parallel_write(stream, rows, swt_logreg_slice_rows(scoring.table), format_probabilities,
                           &scoring);
        return;
    }
    cJSON *list = cJSON_AddArrayToObject(json, "probabilities");
    for (size_t row = 0; row < rows; row++)
        cJSON_AddItemToArray(list, swt_json_number(swt_logreg_probability(log_odds_of(&scoring, row))));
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
    g_auto(SwtLogregModel) model = {0};
    g_auto(SwtOutput) output = {0};
    const char *inputs[] = {invocation->operands[0], texts[MODEL], NULL};
    if ((texts[OUTPUT] && !swt_output_open(&output, texts[OUTPUT], inputs, error)) ||
        !swt_logreg_model_read(&model, texts[MODEL], error))
        return false;
    SwtLogregColumns columns = {
        .label = texts[LABEL] ?: model.label,
        .positive = texts[POSITIVE] ?: model.positive,
        .features = (const char *const *)model.names,
        .missing =
            g_ascii_strcasecmp(texts[MISSING] ?: "", "mean") == 0 ? SWT_MISSING_MEAN : SWT_MISSING_REFUSE,
    };
    g_auto(SwtLogregTable) table = {0};
    if (!swt_logreg_table_read(&table, invocation->operands[0], &columns, error))
        return false;
    if (texts[LABEL] && !table.labels)
        return swt_fail(error, SWT_ERROR_INPUT, "%s: not every row has a label in a column '%s'",
                        invocation->operands[0], texts[LABEL]);
    swt_logreg_scale(&model, &table);
    if (table.labels)
        report_score(invocation->wants_json         ? NULL
                     : swt_output_is_piped(&output) ? stderr
                                                    : stdout,
                     invocation->json, "scored", table.rows,
                     swt_logreg_score(model.weights, &table, NULL, table.rows));
    else
        swt_json_add_number(invocation->json, "rows", table.rows);
    if (output.stream || invocation->wants_json)
        predict((Scoring){&model, &table}, output.stream, invocation->json);
    else if (!table.labels)
        predict((Scoring){&model, &table}, stdout, NULL);
    return swt_output_commit(&output, error);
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

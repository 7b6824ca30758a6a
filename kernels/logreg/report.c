#include "kernels/logreg/report.h"

enum { HISTORY_LINES = 10, WEIGHT_LINES = 40 };

void swt_logreg_report_score(FILE *stream, cJSON *json, const char *title, size_t rows, SwtLogregScore score)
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

static void print_training(FILE *stream, const SwtLogregTraining *training, const SwtLogregProgress *history)
{
    const SwtLogregModel *model = &training->model;
    fprintf(stream, "Predicting '%s'", model->label);
    if (!training->minimises)
        fprintf(stream, ", in batches of %zu at rate %.4g%s", training->batch_rows, training->rate,
                training->rate_fades ? ", falling to 0" : "");
    fputs("\n\niteration  log-loss  MSE\n", stream);
    size_t gap = (training->iterations + HISTORY_LINES - 1) / HISTORY_LINES;
    for (size_t done = 1; done <= training->iterations; done++)
        if (done == 1 || done % gap == 0 || done == training->iterations)
            fprintf(stream, "%9zu  %8.5f  %.5f\n", done, history[done - 1].log_loss, history[done - 1].mse);
    fprintf(stream, "\n      weight  feature, scaled to 0..1\n%12.6g  (bias)\n",
            model->weights[model->features]);
    for (size_t feature = 0; feature < MIN(model->features, WEIGHT_LINES); feature++)
        fprintf(stream, "%12.6g  %s\n", model->weights[feature], model->names[feature]);
    if (model->features > WEIGHT_LINES)
        fprintf(stream, "              and %zu more, which --json and --save give\n",
                model->features - WEIGHT_LINES);
    fputc('\n', stream);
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

static GStrv list_notes(const SwtLogregTraining *training, SwtLogregScore score)
{
    GPtrArray *notes = g_ptr_array_new();
    if (training->table.dropped_rows)
        g_ptr_array_add(
            notes, g_strdup_printf("left out %zu rows with missing values", training->table.dropped_rows));
    if (training->minimises && !training->has_converged)
        g_ptr_array_add(
            notes, g_strdup_printf("the loss is still falling after %zu iterations", training->iterations));
    if (training->minimises && score.accuracy == 1)
        g_ptr_array_add(
            notes,
            g_strdup(
                "a plane separates the classes, so the weights' size and the probabilities mean little"));
    if (score.log_loss > G_LN2 * 1.01)
        g_ptr_array_add(
            notes,
            g_strdup("the model is worse than tossing a coin: lower --rate, or let the rows be shuffled"));
    g_ptr_array_add(notes, NULL);
    return (GStrv)g_ptr_array_free(notes, false);
}

GStrv swt_logreg_report_training(const SwtLogregTraining *training, const SwtLogregProgress *history,
                                 cJSON *json, FILE *stream)
{
    const double *weights = training->model.weights;
    if (stream)
        print_training(stream, training, history);
    else
        describe_training(json, training, history);
    SwtLogregScore score = swt_logreg_score(weights, &training->table,
                                            training->held_out_rows ? training->order : NULL, training->rows);
    swt_logreg_report_score(stream, json, "training", training->rows, score);
    if (training->held_out_rows)
        swt_logreg_report_score(stream, cJSON_AddObjectToObject(json, "holdout"), "held-out",
                                training->held_out_rows,
                                swt_logreg_score(weights, &training->table, training->order + training->rows,
                                                 training->held_out_rows));
    return list_notes(training, score);
}

bool swt_logreg_save_model(const SwtLogregModel *model, SwtOutput *output, GError **error)
{
    g_autoptr(cJSON) json = swt_logreg_model_json(model);
    g_autofree char *text = cJSON_Print(json);
    fprintf(output->stream, "%s\n", text);
    return swt_output_commit(output, error);
}

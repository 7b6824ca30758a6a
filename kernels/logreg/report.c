#include "kernels/logreg/report.h"

#include "kernels/logreg/auc.h"

#include <math.h>

enum { HISTORY_LINES = 10, WEIGHT_LINES = 40 };

cJSON *swt_logreg_list(const double *numbers, size_t count)
{
    cJSON *list = cJSON_CreateArray();
    for (size_t index = 0; index < count; index++)
        cJSON_AddItemToArray(list, swt_json_number(numbers[index]));
    return list;
}

void swt_logreg_report_classes(cJSON *json, const SwtLogregModel *model)
{
    if (model->class_names)
        cJSON_AddItemToObject(
            json, "classes",
            cJSON_CreateStringArray((const char *const *)model->class_names, model->classes));
}

SwtLogregScore swt_logreg_report_score(FILE *stream, cJSON *json, const char *title, const double *weights,
                                       const SwtLogregTable *table, const uint32_t *rows, size_t count)
{
    SwtLogregScore score = swt_logreg_score(weights, table, rows, count);
    double auc = swt_logreg_auc(weights, table, rows, count);
    swt_json_add_number(json, "rows", count);
    swt_json_add_number(json, "log_loss", score.log_loss);
    swt_json_add_number(json, "mse", score.mse);
    swt_json_add_number(json, "accuracy", score.accuracy);
    swt_json_add_number(json, "auc", auc);
    if (table->classes == 2) {
        swt_json_add_number(json, "true_positives", score.counts[1][1]);
        swt_json_add_number(json, "false_positives", score.counts[0][1]);
        swt_json_add_number(json, "false_negatives", score.counts[1][0]);
        swt_json_add_number(json, "true_negatives", score.counts[0][0]);
    }
    if (!stream)
        return score;
    fprintf(stream, "%zu %s rows: log-loss %.5f, MSE %.5f, accuracy %.4f", count, title, score.log_loss,
            score.mse, score.accuracy);
    if (!isnan(auc))
        fprintf(stream, ", AUC %.4f", auc);
    if (table->classes == 2)
        fprintf(stream, "; found %zu of %zu in class 1, with %zu false alarms", score.counts[1][1],
                score.counts[1][0] + score.counts[1][1], score.counts[0][1]);
    fputc('\n', stream);
    return score;
}

static void print_weights(FILE *stream, const SwtLogregModel *model, size_t output)
{
    size_t features = model->features,
           shown = MIN(features, WEIGHT_LINES / swt_logreg_outputs(model->classes));
    const double *weights = model->weights + output * (features + 1);
    g_autofree double *coefficients = g_new(double, features + 1);
    swt_logreg_unscale(model, output, coefficients);
    if (model->class_names)
        fprintf(stream, "\nClass '%s'", model->class_names[output]);
    fprintf(stream, "\n    per unit     per range  feature\n%12.6g  %12.6g  (bias)\n", coefficients[features],
            weights[features]);
    for (size_t feature = 0; feature < shown; feature++)
        fprintf(stream, "%12.6g  %12.6g  %s\n", coefficients[feature], weights[feature],
                model->names[feature]);
    if (features > shown)
        fprintf(stream, "%28sand %zu more, which --json and --save give\n", "", features - shown);
}

static void print_training(FILE *stream, const SwtLogregTraining *training, const SwtLogregProgress *history)
{
    const SwtLogregModel *model = &training->model;
    fprintf(stream, "Predicting '%s'", model->label);
    if (!training->minimises)
        fprintf(stream, ", in batches of %zu at rate %.4g%s", training->batch_rows, training->rate,
                training->rate_fades ? ", falling to 0" : "");
    fprintf(stream, "\n\niteration  %8s  MSE\n",
            training->is_weighted || training->is_penalised ? "loss" : "log-loss");
    size_t gap = (training->iterations + HISTORY_LINES - 1) / HISTORY_LINES;
    for (size_t done = 1; done <= training->iterations; done++)
        if (done == 1 || done % gap == 0 || done == training->iterations)
            fprintf(stream, "%9zu  %8.5f  %.5f\n", done, history[done - 1].log_loss, history[done - 1].mse);
    for (size_t output = 0; output < swt_logreg_outputs(model->classes); output++)
        print_weights(stream, model, output);
    fputc('\n', stream);
}

/* For several classes, each key has a list with an entry for each. */
static void add_output(cJSON *json, const char *key, const SwtLogregModel *model, cJSON *item)
{
    if (model->class_names)
        cJSON_AddItemToArray(cJSON_GetObjectItem(json, key) ?: cJSON_AddArrayToObject(json, key), item);
    else
        cJSON_AddItemToObject(json, key, item);
}

static void describe_training(cJSON *json, const SwtLogregTraining *training,
                              const SwtLogregProgress *history)
{
    const SwtLogregModel *model = &training->model;
    size_t features = model->features;
    swt_json_add_text(json, "label", model->label);
    swt_logreg_report_classes(json, model);
    cJSON_AddItemToObject(json, "features",
                          cJSON_CreateStringArray((const char *const *)model->names, features));
    g_autofree double *coefficients = g_new(double, features + 1);
    for (size_t output = 0; output < swt_logreg_outputs(model->classes); output++) {
        const double *weights = model->weights + output * (features + 1);
        swt_logreg_unscale(model, output, coefficients);
        add_output(json, "weights", model, swt_logreg_list(weights, features));
        add_output(json, "bias", model, swt_json_number(weights[features]));
        add_output(json, "coefficients", model, swt_logreg_list(coefficients, features));
        add_output(json, "intercept", model, swt_json_number(coefficients[features]));
    }
    swt_json_add_number(json, "loss", history[training->iterations - 1].log_loss);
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
        if (training->minimises)
            swt_json_add_number(entry, "time_ms", history[iteration].ms);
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
    if (training->minimises && !training->is_penalised && score.accuracy == 1)
        g_ptr_array_add(notes, g_strdup("a plane separates the classes, so the weights' size and the "
                                        "probabilities mean little; --l2 bounds them"));
    if (!training->minimises && score.log_loss > G_LN2 * 1.01)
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
    SwtLogregScore score =
        swt_logreg_report_score(stream, json, "training", weights, &training->table,
                                training->held_out_rows ? training->order : NULL, training->rows);
    if (training->held_out_rows)
        swt_logreg_report_score(stream, cJSON_AddObjectToObject(json, "holdout"), "held-out", weights,
                                &training->table, training->order + training->rows, training->held_out_rows);
    return list_notes(training, score);
}

bool swt_logreg_save_model(const SwtLogregModel *model, SwtOutput *output, GError **error)
{
    g_autoptr(cJSON) json = swt_logreg_model_json(model);
    g_autofree char *text = cJSON_Print(json);
    fprintf(output->stream, "%s\n", text);
    return swt_output_commit(output, error);
}

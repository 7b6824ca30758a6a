#include "kernels/logreg/scoring.h"

#include "base/csv_text.h"
#include "base/parallel.h"
#include "kernels/logreg/report.h"

#include <math.h>

typedef struct {
    const SwtLogregModel *model;
    const SwtLogregTable *table;
} Predictor;

/* Returns the likeliest class. */
static size_t predict_row(const Predictor *predictor, size_t row, double *probabilities)
{
    const SwtLogregTable *table = predictor->table;
    return swt_logreg_predict(predictor->model->weights, table, table->values + row * table->features, 0,
                              probabilities)
        .likeliest;
}

static void format_probabilities(SwtSlice slice, GString *text, void *data)
{
    const Predictor *predictor = data;
    const SwtLogregModel *model = predictor->model;
    for (size_t row = slice.begin; row < slice.end; row++) {
        double probabilities[SWT_LOGREG_MAX_CLASSES];
        size_t likeliest = predict_row(predictor, row, probabilities);
        for (size_t output = 0; output < swt_logreg_outputs(model->classes); output++)
            g_string_append_printf(text, "%.9g,", probabilities[output]);
        const char *name = model->class_names ? model->class_names[likeliest] : likeliest ? "1" : "0";
        swt_csv_append(text, name, model->class_names && isnan(swt_logreg_number(name)));
        g_string_append_c(text, '\n');
    }
}

static void write_probabilities(Predictor predictor, FILE *stream)
{
    g_autoptr(GString) header = g_string_new(predictor.model->class_names ? NULL : "probability,");
    for (char **name = predictor.model->class_names; name && *name; name++) {
        g_autofree char *title = g_strconcat("probability_", *name, NULL);
        swt_csv_append(header, title, true);
        g_string_append_c(header, ',');
    }
    fprintf(stream, "%sclass\n", header->str);
    swt_parallel_write(stream, predictor.table->rows, swt_logreg_slice_rows(predictor.table),
                       format_probabilities, &predictor);
}

static void list_probabilities(Predictor predictor, cJSON *json)
{
    cJSON *list = cJSON_AddArrayToObject(json, "probabilities");
    for (size_t row = 0; row < predictor.table->rows; row++) {
        double probabilities[SWT_LOGREG_MAX_CLASSES];
        predict_row(&predictor, row, probabilities);
        cJSON_AddItemToArray(list, predictor.model->class_names
                                       ? swt_logreg_list(probabilities, predictor.model->classes)
                                       : swt_json_number(*probabilities));
    }
}

bool swt_logreg_score_file(const SwtLogregScoring *scoring, cJSON *json, FILE *stream, FILE *spare,
                           GError **error)
{
    g_auto(SwtLogregModel) model = {0};
    g_auto(SwtOutput) output = {0};
    const char *inputs[] = {scoring->table_path, scoring->model_path, NULL};
    if ((scoring->output_path && !swt_output_open(&output, scoring->output_path, inputs, error)) ||
        !swt_logreg_model_read(&model, scoring->model_path, error))
        return false;
    if (scoring->positive && model.class_names)
        return swt_fail(error, SWT_ERROR_INPUT, "%s has %zu classes, and --positive is for two",
                        scoring->model_path, model.classes);
    SwtLogregColumns columns = {
        .label = scoring->label ?: model.label,
        .positive = scoring->positive ?: model.positive,
        .features = (const char *const *)model.names,
        .class_names = model.class_names,
        .missing = scoring->missing,
    };
    g_auto(SwtLogregTable) table = {0};
    if (!swt_logreg_table_read(&table, scoring->table_path, &columns, error))
        return false;
    if (scoring->label && !table.labels)
        return swt_fail(error, SWT_ERROR_INPUT, "%s: not every row has a label in a column '%s'",
                        scoring->table_path, scoring->label);
    swt_logreg_scale(&model, &table);
    swt_logreg_report_classes(json, &model);
    if (table.labels)
        swt_logreg_report_score(stream && swt_output_is_piped(&output) ? spare : stream, json, "scored",
                                model.weights, &table, NULL, table.rows);
    else
        swt_json_add_number(json, "rows", table.rows);
    if (output.stream || (stream && !table.labels))
        write_probabilities((Predictor){&model, &table}, output.stream ?: stream);
    else if (!stream)
        list_probabilities((Predictor){&model, &table}, json);
    return swt_output_commit(&output, error);
}

#include "kernels/logreg/scoring.h"

#include "base/parallel.h"
#include "kernels/logreg/report.h"

typedef struct {
    const SwtLogregModel *model;
    const SwtLogregTable *table;
} Predictor;

static double log_odds_of(const Predictor *predictor, size_t row)
{
    size_t features = predictor->table->features;
    return swt_logreg_log_odds(predictor->model->weights, predictor->table->values + row * features,
                               features);
}

static void format_probabilities(SwtSlice slice, GString *text, void *predictor)
{
    for (size_t row = slice.begin; row < slice.end; row++) {
        double odds = log_odds_of(predictor, row);
        g_string_append_printf(text, "%.9g,%d\n", swt_logreg_probability(odds), odds >= 0);
    }
}

/* Gives each row's probability, as CSV where there is a stream, and otherwise in the JSON. */
static void predict(Predictor predictor, FILE *stream, cJSON *json)
{
    size_t rows = predictor.table->rows;
    if (stream) {
        fputs("probability,class\n", stream);
        swt_parallel_write(stream, rows, swt_logreg_slice_rows(predictor.table), format_probabilities,
                           &predictor);
        return;
    }
    cJSON *list = cJSON_AddArrayToObject(json, "probabilities");
    for (size_t row = 0; row < rows; row++)
        cJSON_AddItemToArray(list, swt_json_number(swt_logreg_probability(log_odds_of(&predictor, row))));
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
    SwtLogregColumns columns = {
        .label = scoring->label ?: model.label,
        .positive = scoring->positive ?: model.positive,
        .features = (const char *const *)model.names,
        .missing = scoring->missing,
    };
    g_auto(SwtLogregTable) table = {0};
    if (!swt_logreg_table_read(&table, scoring->table_path, &columns, error))
        return false;
    if (scoring->label && !table.labels)
        return swt_fail(error, SWT_ERROR_INPUT, "%s: not every row has a label in a column '%s'",
                        scoring->table_path, scoring->label);
    swt_logreg_scale(&model, &table);
    if (table.labels)
        swt_logreg_report_score(stream && swt_output_is_piped(&output) ? spare : stream, json, "scored",
                                table.rows, swt_logreg_score(model.weights, &table, NULL, table.rows));
    else
        swt_json_add_number(json, "rows", table.rows);
    if (output.stream || !stream || !table.labels)
        predict((Predictor){&model, &table}, output.stream ?: stream, json);
    return swt_output_commit(&output, error);
}

#include "tune/training.h"

#include "predict/table_examples.h"
#include "predict/training.h"
#include "problem/space/config.h"
#include "tune/result.h"

enum { ALTERNATIVES = 2 };

static void report_quality(const SwtTrainingReport *report, const char *title, const SwtPredictor *predictor,
                           cJSON *model)
{
    const SwtQuality *quality = swt_predictor_quality(predictor);
    cJSON *json = cJSON_AddObjectToObject(model, "quality");
    swt_json_add_share(json, "prediction", quality->blend);
    swt_json_add_share(json, "best_of_three", quality->best_of_three);
    swt_json_add_share(json, "measured_share", quality->measured_share);
    cJSON *weights = cJSON_AddObjectToObject(json, "blend");
    for (SwtExpert expert = 0; expert < SWT_EXPERT_COUNT; expert++) {
        swt_json_add_share(json, swt_expert_names[expert], quality->experts[expert]);
        if (quality->weights[expert] > 0)
            swt_json_add_share(weights, swt_expert_names[expert], quality->weights[expert]);
    }
    if (report->on_model)
        report->on_model(title, quality, report->data);
}

static void report_model(const SwtTrainingReport *report, cJSON *models, const SwtModelEntry *entry,
                         const SwtModel *model, size_t failed_count)
{
    size_t candidate_count = swt_predictor_candidate_count(model->predictor);
    cJSON *json = swt_json_append_object(models);
    swt_json_add_text(json, "problem", entry->problem);
    swt_json_add_text(json, "device", entry->key.device);
    swt_json_add_text(json, "problem_key", entry->key.problem_key);
    swt_json_add_text(json, "options", entry->key.options + (*entry->key.options == ' '));
    swt_json_add_number(json, "inputs", (double)model->input_count);
    swt_json_add_number(json, "candidates", (double)candidate_count);
    swt_json_add_number(json, "failed", (double)failed_count);
    g_autofree char *title = g_strdup_printf(
        "%s (%.8s%s) on %s: %zu input%s, %zu candidates, %zu left out for failing", entry->problem,
        entry->key.problem_key, entry->key.options, entry->key.device, model->input_count,
        model->input_count == 1 ? "" : "s", candidate_count, failed_count);
    report_quality(report, title, model->predictor, json);
}

bool swt_train_stored(const char *database_path, const char *name, const SwtProblem *problem,
                      const SwtTrainingReport *report, GError **error)
{
    /* Reading first leaves no database behind where there was none. */
    g_autoptr(SwtDatabase) reader = swt_database_open(database_path, SWT_DATABASE_READ, error);
    g_autoptr(GArray) entries =
        reader ? swt_database_model_entries(reader, problem ? problem->problem_key : NULL, error) : NULL;
    g_autoptr(SwtDatabase) database =
        entries && entries->len ? swt_database_open(database_path, SWT_DATABASE_WRITE, error) : NULL;
    if (!entries || (entries->len && !database))
        return false;
    cJSON *models = cJSON_AddArrayToObject(report->json, "models");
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
            report_model(report, models, entry, model, g_hash_table_size(failed));
    }
    return models->child ||
           swt_fail(error, SWT_ERROR_NO_ANSWER,
                    "%s: no results of %s to learn from; run 'swarmtune tune' on a few inputs first",
                    swt_database_path(reader), name ?: "tuning");
}

static const SwtChoice *config_of(const SwtTableExamples *read, const SwtPredictor *predictor,
                                  const SwtGuess *guess)
{
    size_t config = swt_predictor_config(predictor, guess->candidate);
    return swt_table_config(read->table, g_array_index(read->config_rows, size_t, config));
}

static void add_prediction(cJSON *json, const SwtTableExamples *read, const SwtSpace *space,
                           const SwtPredictor *predictor, const SwtRanking *ranking)
{
    cJSON_AddItemToObject(json, "config",
                          swt_config_json(space, config_of(read, predictor, ranking->guesses)));
    cJSON *alternatives = cJSON_AddArrayToObject(json, "alternatives");
    for (size_t place = 1; place < MIN(ranking->count, 1 + ALTERNATIVES); place++)
        cJSON_AddItemToArray(alternatives,
                             swt_config_json(space, config_of(read, predictor, &ranking->guesses[place])));
    swt_json_add_text(json, "source", "predicted");
    swt_json_add_share(json, "confidence", ranking->guesses[0].confidence);
    cJSON_AddBoolToObject(json, "far", ranking->is_far);
}

static bool predict_new_inputs(const SwtTrainingReport *report, const SwtTableExamples *read,
                               const SwtPredictor *predictor, SwtTextTable *rows, GError **error)
{
    g_autoptr(SwtSpace) space = swt_space_new(read->table->parameters, read->table->parameter_count, NULL, 0);
    swt_text_table_row(rows, "input", "confidence", "config", NULL);
    cJSON *predictions = cJSON_AddArrayToObject(report->json, "predictions");
    for (guint input = 0; input < read->new_inputs->len; input++) {
        const char *name = read->new_inputs->pdata[input];
        const double *features =
            (const double *)read->new_features->data + input * read->examples.feature_count;
        SwtRanking ranking;
        if (!swt_predictor_rank(predictor, features, &ranking) || ranking.count == 0)
            return swt_fail(error, SWT_ERROR_NO_ANSWER, "no configuration can be predicted for '%s'", name);
        cJSON *json = swt_json_append_object(predictions);
        swt_json_add_text(json, "input", name);
        add_prediction(json, read, space, predictor, &ranking);
        g_autofree char *text = swt_config_text(space, config_of(read, predictor, ranking.guesses));
        swt_text_table_cell(rows, "%s", name);
        swt_text_table_cell(rows, "%.2f", ranking.guesses[0].confidence);
        swt_text_table_cell(rows, "%s%s", text, ranking.is_far ? "  (far from all known inputs)" : "");
        swt_text_table_end_row(rows);
    }
    if (read->new_inputs->len == 0)
        swt_note(report->notes,
                 "every input that has features also has times, so there is nothing to predict");
    return true;
}

bool swt_train_on_tables(const char *times_path, const char *features_path, SwtTextTable *rows,
                         const SwtTrainingReport *report, GError **error)
{
    g_auto(SwtTableExamples) read = {0};
    if (!swt_table_examples_read(&read, times_path, features_path, error))
        return false;
    if (read.unused_count)
        swt_note(report->notes, "warning: %s: left out %zu input%s without features or without a success",
                 times_path, read.unused_count, read.unused_count == 1 ? "" : "s");
    SwtPredictor *predictor = swt_predictor_train(&read.examples);
    if (!predictor)
        return swt_fail(error, SWT_ERROR_MACHINE, "%s: out of memory in training", times_path);
    swt_json_add_number(report->json, "inputs", (double)read.examples.input_count);
    g_autofree char *title =
        g_strdup_printf("%zu inputs, %zu features, %zu configurations", read.examples.input_count,
                        read.examples.feature_count, read.examples.config_count);
    report_quality(report, title, predictor, report->json);
    bool done = !rows || predict_new_inputs(report, &read, predictor, rows, error);
    swt_predictor_free(predictor);
    return done;
}

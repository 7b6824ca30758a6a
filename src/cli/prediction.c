#include "cli/prediction.h"

#include "base/text_table.h"
#include "predict/table_examples.h"
#include "predict/training.h"
#include "problem/space/config.h"

#include <math.h>

enum { ALTERNATIVES = 2 };

cJSON *swt_quality_json(const SwtQuality *quality)
{
    cJSON *json = cJSON_CreateObject();
    swt_json_add_share(json, "prediction", quality->blend);
    swt_json_add_share(json, "best_of_three", quality->best_of_three);
    swt_json_add_share(json, "measured_share", quality->measured_share);
    cJSON *weights = cJSON_AddObjectToObject(json, "blend");
    for (SwtExpert expert = 0; expert < SWT_EXPERT_COUNT; expert++) {
        swt_json_add_share(json, swt_expert_names[expert], quality->experts[expert]);
        if (quality->weights[expert] > 0)
            swt_json_add_share(weights, swt_expert_names[expert], quality->weights[expert]);
    }
    return json;
}

void swt_quality_print(const SwtQuality *quality, FILE *stream)
{
    if (isnan(quality->blend)) {
        fputs("  Nothing can be held out of one input or group, so the quality is unknown.\n", stream);
        return;
    }
    fprintf(stream, "  Share of the best speed on held-out inputs, and weight in the blend:\n");
    fprintf(stream, "    %-14s %.3f\n    %-14s %.3f\n", "prediction", quality->blend, "best of three",
            quality->best_of_three);
    for (SwtExpert expert = 0; expert < SWT_EXPERT_COUNT; expert++) {
        if (isnan(quality->experts[expert]))
            continue;
        fprintf(stream, "    %-14s %.3f", swt_expert_names[expert], quality->experts[expert]);
        fprintf(stream, quality->weights[expert] > 0 ? "  %3.0f%%\n" : "\n", 100 * quality->weights[expert]);
    }
    if (quality->measured_share < 0.995)
        fprintf(stream,
                "  %.0f%% of the predictions were not measured on their input; their speeds are estimates.\n",
                100 * (1 - quality->measured_share));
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

static bool predict_new_inputs(SwtInvocation *invocation, const SwtTableExamples *read,
                               const SwtPredictor *predictor, GError **error)
{
    g_autoptr(SwtSpace) space = swt_space_new(read->table->parameters, read->table->parameter_count, NULL, 0);
    g_autoptr(SwtTextTable) lines = swt_text_table_new();
    swt_text_table_row(lines, "input", "confidence", "config", NULL);
    cJSON *predictions = cJSON_AddArrayToObject(invocation->json, "predictions");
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
        swt_text_table_cell(lines, "%s", name);
        swt_text_table_cell(lines, "%.2f", ranking.guesses[0].confidence);
        swt_text_table_cell(lines, "%s%s", text, ranking.is_far ? "  (far from all known inputs)" : "");
        swt_text_table_end_row(lines);
    }
    if (read->new_inputs->len == 0)
        swt_command_note("every input that has features also has times, so there is nothing to predict");
    else if (!invocation->wants_json)
        swt_text_table_print(lines, stdout);
    return true;
}

bool swt_learn_from_tables(SwtInvocation *invocation, const char *times_path, const char *features_path,
                           bool predicts, GError **error)
{
    if (!times_path || !features_path || invocation->operands[0])
        return swt_fail(error, SWT_ERROR_INPUT, "--times and --features go together, and without a PROBLEM");
    g_auto(SwtTableExamples) read = {0};
    if (!swt_table_examples_read(&read, times_path, features_path, error))
        return false;
    if (read.unused_count)
        swt_command_note("warning: %s: left out %zu input%s without features or without a success",
                         times_path, read.unused_count, read.unused_count == 1 ? "" : "s");
    SwtPredictor *predictor = swt_predictor_train(&read.examples);
    if (!predictor)
        return swt_fail(error, SWT_ERROR_MACHINE, "%s: out of memory in training", times_path);
    swt_json_add_number(invocation->json, "inputs", (double)read.examples.input_count);
    cJSON_AddItemToObject(invocation->json, "quality", swt_quality_json(swt_predictor_quality(predictor)));
    if (!invocation->wants_json) {
        FILE *stream = predicts ? stderr : stdout;
        fprintf(stream, "%zu inputs, %zu features, %zu configurations\n", read.examples.input_count,
                read.examples.feature_count, read.examples.config_count);
        swt_quality_print(swt_predictor_quality(predictor), stream);
    }
    bool done = !predicts || predict_new_inputs(invocation, &read, predictor, error);
    swt_predictor_free(predictor);
    return done;
}

#include "predict/lookup/model.h"

#include "predict/learning/numbers.h"

#include <stdlib.h>
#include <string.h>

/* The best of many changes flatters itself, a winner's score has a bonus, and a bad change costs more than a
 * good one gains. */
#define CLEAR_GAIN 0.12F

#define LOSER_TIME 1.5 /* assumed, as a multiple of the winner's */

const char *const swt_origin_names[] = {"default", "predicted", "measured"};

/* The items of a list of `count` that starts with `texts` texts and has no list in it, else NULL. */
static const SwtValue *row_items(SwtValue row, size_t count, size_t texts)
{
    if (row.kind != SWT_VALUE_LIST || row.list.count != count)
        return NULL;
    for (size_t index = 0; index < count; index++)
        if (index < texts ? row.list.items[index].kind != SWT_VALUE_TEXT
                          : row.list.items[index].kind == SWT_VALUE_LIST)
            return NULL;
    return row.list.items;
}

/* A row has the key and the values; then a workload's defaults if the configuration is a change, or a T1
 * problem's coverage. */
static bool read_config(SwtModelConfig *config, const SwtModel *model, SwtValue row)
{
    size_t count = swt_recipe_count(&model->recipe, SWT_STEP_PARAMETER);
    bool is_workload = swt_recipe_is_workload(&model->recipe);
    const SwtValue *plain = row_items(row, 1 + count, 1);
    const SwtValue *items = plain ?: row_items(row, 1 + count + (is_workload ? count : 1), 1);
    if (!items)
        return false;
    const SwtValue *rest = plain ? NULL : items + 1 + count;
    *config = (SwtModelConfig){items[0].text, items + 1, .defaults = is_workload ? rest : NULL};
    if (!is_workload && rest && rest->kind == SWT_VALUE_TEXT)
        config->coverage = swt_coverage_parse(rest->text, model->size_count, model->feature_count);
    return is_workload || !rest || config->coverage;
}

static bool read_configs(SwtModel *model, const char *text)
{
    SwtArena *arena = &model->recipe.arena;
    SwtValue rows;
    if (!swt_list_parse(text, arena, &rows))
        return false;
    model->configs = swt_arena_allocate(arena, (rows.list.count + 1) * sizeof *model->configs);
    for (; model->configs && model->config_count < rows.list.count; model->config_count++)
        if (!read_config(&model->configs[model->config_count], model, rows.list.items[model->config_count]))
            return false;
    return model->configs;
}

static bool read_inputs(SwtModel *model, const char *text)
{
    SwtArena *arena = &model->recipe.arena;
    SwtValue rows;
    if (!swt_list_parse(text, arena, &rows))
        return false;
    model->inputs = swt_arena_allocate(arena, (rows.list.count + 1) * sizeof *model->inputs);
    for (size_t index = 0; model->inputs && index < rows.list.count; index++) {
        const SwtValue *items = row_items(rows.list.items[index], 3 + model->feature_count, 2);
        double *features = swt_arena_allocate(arena, (model->feature_count + 1) * sizeof *features);
        if (!items || !features)
            return false;
        for (size_t feature = 0; feature < model->feature_count; feature++)
            features[feature] = swt_value_number(items[3 + feature]);
        double winner = swt_value_number(items[2]);
        bool has_winner = winner >= 0 && winner < (double)model->config_count;
        model->inputs[model->input_count++] = (SwtModelInput){
            items[0].text, items[1].text, has_winner ? &model->configs[(size_t)winner] : NULL, features};
    }
    return model->inputs;
}

/* A model that was stored without coverage knows only where each configuration won. */
static bool cover_winners(SwtModel *model)
{
    const double **won = malloc((model->input_count + 1) * sizeof *won);
    bool is_covered = won;
    for (SwtModelConfig *config = model->configs; is_covered && config < model->configs + model->config_count;
         config++) {
        if (config->coverage || swt_recipe_is_workload(&model->recipe))
            continue;
        size_t count = 0;
        for (const SwtModelInput *input = model->inputs; input < model->inputs + model->input_count; input++)
            if (input->winner == config)
                won[count++] = input->features;
        char *text = swt_coverage_of_inputs(&model->recipe, won, count, NULL);
        config->coverage = swt_coverage_parse(text, model->size_count, model->feature_count);
        is_covered = config->coverage;
        free(text);
    }
    free(won);
    return is_covered;
}

/* All that is known is that each input's winner beat the other candidates there. A workload's winners are no
 * candidates, so its defaults take their place. */
static SwtPredictor *train_on_winners(const SwtModel *model, size_t candidate_count)
{
    if (candidate_count == 0 || candidate_count > model->config_count || model->input_count == 0)
        return NULL;
    SwtScratchMemory scratch = {0};
    size_t inputs = model->input_count, width = model->feature_count;
    double *features = swt_scratch_take(&scratch, inputs * width, sizeof *features);
    uint32_t *groups = swt_scratch_take(&scratch, inputs, sizeof *groups);
    SwtObservation *observations = swt_scratch_take(&scratch, inputs * candidate_count, sizeof *observations);
    for (uint32_t input = 0; !scratch.failed && input < inputs; input++) {
        memcpy(features + input * width, model->inputs[input].features, width * sizeof *features);
        groups[input] = input;
        for (uint32_t candidate = 0; candidate < candidate_count; candidate++) {
            const SwtModelConfig *config = &model->configs[candidate];
            bool has_won = config == model->inputs[input].winner || swt_config_is_own_defaults(config);
            observations[input * candidate_count + candidate] =
                (SwtObservation){input, candidate, has_won ? 1 : LOSER_TIME};
        }
    }
    SwtExamples examples = {
        .input_count = inputs,
        .feature_count = width,
        .config_count = candidate_count,
        .observation_count = inputs * candidate_count,
        .features = features,
        .groups = groups,
        .observations = observations,
        .default_config = SIZE_MAX,
        .size_count = swt_least(model->size_count, SWT_MOST_AXES),
    };
    SwtPredictor *predictor = scratch.failed ? NULL : swt_predictor_train(&examples);
    swt_arena_clear(&scratch.arena);
    return predictor;
}

static bool read_row(SwtModel *model, const SwtModelRow *row)
{
    if (!swt_recipe_parse(&model->recipe, row->recipe))
        return false;
    model->feature_count = swt_recipe_count(&model->recipe, SWT_STEP_INPUT);
    model->size_count = swt_recipe_size_count(&model->recipe);
    if (!read_configs(model, row->configs) || !read_inputs(model, row->inputs) || !cover_winners(model))
        return false;
    model->predictor =
        swt_predictor_load(row->predictor, row->predictor_size, model->input_count, model->feature_count);
    model->knows_only_winners = !model->predictor;
    if (model->knows_only_winners)
        model->predictor = train_on_winners(
            model, swt_predictor_earlier_candidate_count(row->predictor, row->predictor_size));
    return model->predictor && swt_predictor_candidate_count(model->predictor) <= model->config_count;
}

SwtModel *swt_model_new(const SwtModelRow *row)
{
    SwtModel *model = calloc(1, sizeof *model);
    if (model && read_row(model, row))
        return model;
    swt_model_free(model);
    return NULL;
}

void swt_model_free(SwtModel *model)
{
    if (!model)
        return;
    for (size_t index = 0; index < model->config_count; index++)
        if (model->configs[index].coverage)
            swt_expression_free(model->configs[index].coverage);
    swt_recipe_clear(&model->recipe);
    swt_predictor_free(model->predictor);
    free(model);
}

const SwtModelInput *swt_model_input(const SwtModel *model, const double *features)
{
    for (const SwtModelInput *input = model->inputs; input < model->inputs + model->input_count; input++) {
        size_t feature = 0;
        while (feature < model->feature_count && input->features[feature] == features[feature])
            feature++;
        if (feature == model->feature_count)
            return input;
    }
    return NULL;
}

bool swt_config_is_own_defaults(const SwtModelConfig *config)
{
    return strcmp(config->key, SWT_OWN_DEFAULTS) == 0;
}

bool swt_model_rank(const SwtModel *model, const double *features, SwtRanking *ranking)
{
    if (!swt_predictor_rank(model->predictor, features, ranking))
        return false;
    SwtGuess *guesses = ranking->guesses;
    for (size_t place = 1; place < ranking->count; place++) {
        SwtGuess guess = guesses[place];
        if (!swt_config_is_own_defaults(&model->configs[guess.candidate]))
            continue;
        for (; place > 0 && guess.score + CLEAR_GAIN > guesses[place - 1].score; place--)
            guesses[place] = guesses[place - 1];
        guesses[place] = guess;
        break;
    }
    return true;
}

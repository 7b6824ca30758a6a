#include "predict/training.h"

#include "db/coverage.h"
#include "predict/catalogue.h"
#include "predict/covering.h"
#include "predict/description.h"
#include "results/goal.h"

#include <math.h>

#define RUNNER_UP 1.001 /* a time that beats the winner's was luck, and counts as this much above it */

typedef struct {
    const SwtTrainingInput *input;
    size_t winner;
} Example;

typedef struct {
    const GArray *inputs; /* SwtTrainingInput */
    bool has_limits;      /* the latest search had */
    SwtCatalogue catalogue;
    GArray *examples, *observations, *features;
    GPtrArray *variables; /* of the recipe: for each example */
} Training;

const SwtStoredTrial *swt_trials_winner(const GArray *trials, const char *defaults)
{
    if (defaults && !swt_trials_find(trials, defaults))
        return NULL;
    const SwtStoredTrial *winner = NULL;
    size_t weight = 0;
    for (guint index = 0; index < trials->len; index++) {
        const SwtStoredTrial *stored = &g_array_index(trials, SwtStoredTrial, index);
        weight += stored->stage == SWT_STAGE_MEASURE ? 1 : 2;
        if (stored->trial.metrics[SWT_METRIC_TIME] > 0 && swt_stored_trial_beats(stored, winner))
            winner = stored;
    }
    return weight > 1 ? winner : NULL;
}

const SwtStoredTrial *swt_trials_find(const GArray *trials, const char *key)
{
    for (guint index = 0; index < trials->len; index++)
        if (g_str_equal(g_array_index(trials, SwtStoredTrial, index).config, key))
            return &g_array_index(trials, SwtStoredTrial, index);
    return NULL;
}

void swt_recipe_features(const SwtRecipe *recipe, const cJSON *object, double *features)
{
    for (size_t index = 0; index < swt_recipe_count(recipe, SWT_STEP_INPUT); index++) {
        const cJSON *item = cJSON_GetObjectItemCaseSensitive(object, recipe->steps[index].name);
        features[index] = cJSON_IsNumber(item) || cJSON_IsRaw(item) ? item->valuedouble : NAN;
    }
}

static double cost_of(const SwtStoredTrial *stored)
{
    return stored->cost ?: stored->trial.metrics[SWT_METRIC_TIME];
}

/* A change is fitted to each input, so its values say nothing. */
static bool admits(void *context, size_t input, size_t number)
{
    const Training *training = context;
    const SwtModelConfig *config = &swt_catalogue_at(&training->catalogue, number)->config;
    SwtValue *variables = training->variables->pdata[input];
    return config->defaults ||
           (variables && swt_recipe_apply(&training->catalogue.recipe, variables, config->values, NULL));
}

/* The best trial that the problem still allows on the last example, as its lists may have lost values. */
static const SwtStoredTrial *allowed_winner(Training *training, const GArray *trials)
{
    const SwtStoredTrial *winner = NULL;
    for (guint index = 0; index < trials->len; index++) {
        const SwtStoredTrial *stored = &g_array_index(trials, SwtStoredTrial, index);
        if (!(stored->trial.metrics[SWT_METRIC_TIME] > 0 && swt_stored_trial_beats(stored, winner)))
            continue;
        size_t number = swt_catalogue_number(&training->catalogue, stored->config, NULL);
        if (swt_catalogue_at(&training->catalogue, number)->config.values &&
            admits(training, training->variables->len - 1, number))
            winner = stored;
    }
    return winner;
}

static void add_input(Training *training, const SwtTrainingInput *input)
{
    swt_goal_judge(&input->goal, input->trials);
    const char *limits = g_array_index(training->inputs, SwtTrainingInput, 0).goal.limits ?: "[]";
    training->has_limits = !g_str_equal(limits, "[]");
    bool has_latest_limits = g_strcmp0(limits, input->goal.limits) == 0;
    SwtCatalogue *catalogue = &training->catalogue;
    SwtRecipe *recipe = &catalogue->recipe;
    const char *defaults = swt_recipe_is_workload(recipe) ? input->default_config : NULL;
    const SwtStoredTrial *winner = swt_trials_winner(input->trials, defaults);
    for (guint index = 0; index < input->trials->len; index++) {
        const SwtStoredTrial *stored = &g_array_index(input->trials, SwtStoredTrial, index);
        size_t plain = swt_catalogue_number(catalogue, stored->config, NULL);
        bool has_failed = stored->trial.status != SWT_STATUS_OK;
        swt_catalogue_at(catalogue, plain)->has_failed |= has_failed;
        swt_catalogue_at(catalogue, plain)->keeps_limits |= has_latest_limits;
        double time = has_failed ? INFINITY : cost_of(stored);
        if (!winner || !(time > 0))
            continue;
        SwtObservation observation = {training->examples->len,
                                      swt_catalogue_number(catalogue, stored->config, defaults),
                                      stored == winner ? time : MAX(time, RUNNER_UP * cost_of(winner))};
        g_array_append_val(training->observations, observation);
    }
    if (!winner)
        return;
    guint start = training->features->len;
    g_array_set_size(training->features, start + swt_recipe_count(recipe, SWT_STEP_INPUT));
    double *features = (double *)training->features->data + start;
    g_autoptr(cJSON) described = cJSON_Parse(input->features);
    swt_recipe_features(recipe, described, features);
    g_ptr_array_add(training->variables, swt_recipe_bind(recipe, features, &recipe->arena));
    winner = allowed_winner(training, input->trials) ?: winner;
    Example example = {input, swt_catalogue_number(catalogue, winner->config, NULL)};
    g_array_append_val(training->examples, example);
}

/* Inputs with equal features are one group. */
static uint32_t *group_inputs(const GArray *examples)
{
    uint32_t *groups = g_new(uint32_t, examples->len);
    g_autoptr(GHashTable) firsts = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint input = 0; input < examples->len; input++) {
        char *features = g_array_index(examples, Example, input).input->features;
        if (!g_hash_table_contains(firsts, features))
            g_hash_table_insert(firsts, features, GUINT_TO_POINTER(input));
        groups[input] = GPOINTER_TO_UINT(g_hash_table_lookup(firsts, features));
    }
    return groups;
}

static SwtPredictor *train(Training *training, const char *default_config)
{
    SwtCatalogue *catalogue = &training->catalogue;
    const char *defaults = swt_recipe_is_workload(&catalogue->recipe) ? default_config : NULL;
    size_t default_number =
        default_config ? swt_catalogue_number(catalogue, default_config, defaults) : SIZE_MAX;
    size_t width = swt_recipe_count(&catalogue->recipe, SWT_STEP_PARAMETER), count = catalogue->entries->len;
    g_autofree double *settings = g_new(double, (count * width) + 1);
    g_autofree bool *is_category = g_new0(bool, width + 1), *is_barred = g_new(bool, count);
    for (size_t number = 0; number < count; number++) {
        const SwtCatalogueEntry *entry = swt_catalogue_at(catalogue, number);
        const SwtCatalogueEntry *plain = swt_catalogue_at(catalogue, entry->plain);
        is_barred[number] =
            plain->has_failed || (training->has_limits && !plain->keeps_limits) || !entry->config.values;
        swt_catalogue_settings(catalogue, number, settings + number * width, is_category);
    }
    g_autofree uint32_t *groups = group_inputs(training->examples);
    SwtExamples all = {
        .input_count = training->examples->len,
        .feature_count = swt_recipe_count(&training->catalogue.recipe, SWT_STEP_INPUT),
        .config_count = count,
        .parameter_count = width,
        .observation_count = training->observations->len,
        .features = (double *)training->features->data,
        .groups = groups,
        .settings = settings,
        .is_category = is_category,
        .observations = (SwtObservation *)training->observations->data,
        .is_barred = is_barred,
        .default_config = default_number,
        .admits = admits,
        .context = training,
        .size_count = MIN(swt_recipe_size_count(&catalogue->recipe), SWT_MOST_AXES),
    };
    return swt_predictor_train(&all);
}

/* An application cannot tell inputs with equal features apart. */
static bool winner_stands(const Training *training, const Example *example)
{
    const SwtCatalogueEntry *winner = swt_catalogue_at(&training->catalogue, example->winner);
    for (guint index = 0; winner->has_failed && index < training->inputs->len; index++) {
        const SwtTrainingInput *other = &g_array_index(training->inputs, SwtTrainingInput, index);
        const SwtStoredTrial *stored = g_str_equal(other->features, example->input->features)
                                           ? swt_trials_find(other->trials, winner->config.key)
                                           : NULL;
        if (stored && stored->trial.status != SWT_STATUS_OK)
            return false;
    }
    return true;
}

static void write_lists(Training *training, const SwtPredictor *predictor, GHashTable *coverage,
                        char **configs_text, char **inputs_text)
{
    g_autoptr(cJSON) configs = cJSON_CreateArray(), inputs = cJSON_CreateArray();
    for (size_t candidate = 0; candidate < swt_predictor_candidate_count(predictor); candidate++)
        swt_catalogue_list(&training->catalogue, swt_predictor_config(predictor, candidate), configs);
    size_t width = swt_recipe_count(&training->catalogue.recipe, SWT_STEP_INPUT);
    for (guint index = 0; index < training->examples->len; index++) {
        const Example *example = &g_array_index(training->examples, Example, index);
        cJSON *row =
            cJSON_CreateStringArray((const char *[]){example->input->label, example->input->driver}, 2);
        cJSON_AddItemToArray(
            row, cJSON_CreateNumber(winner_stands(training, example)
                                        ? swt_catalogue_list(&training->catalogue, example->winner, configs)
                                        : -1));
        for (size_t feature = 0; feature < width; feature++) {
            double value = g_array_index(training->features, double, index *width + feature);
            cJSON_AddItemToArray(row, swt_describe_value((SwtValue){.kind = SWT_VALUE_REAL, .real = value}));
        }
        cJSON_AddItemToArray(inputs, row);
    }
    swt_covering_append(configs, &training->catalogue.recipe, training->inputs, coverage);
    *configs_text = cJSON_PrintUnformatted(configs);
    *inputs_text = cJSON_PrintUnformatted(inputs);
}

static void clear_training(Training *training)
{
    g_array_unref(training->examples);
    g_array_unref(training->observations);
    g_array_unref(training->features);
    g_ptr_array_unref(training->variables);
    swt_catalogue_clear(&training->catalogue);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Training, clear_training)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwtPredictor, swt_predictor_free)

bool swt_model_train(SwtDatabase *database, const SwtModelKey *key, bool stores, SwtModel **model,
                     GError **error)
{
    g_auto(SwtTrainingSet) set = {0};
    if (!swt_database_training_set(database, key, &set, error))
        return false;
    g_autoptr(GHashTable) coverage = swt_database_coverage(database, key, error);
    if (!coverage)
        return false;
    g_auto(Training) training = {
        .inputs = set.inputs,
        .examples = g_array_new(false, false, sizeof(Example)),
        .observations = g_array_new(false, false, sizeof(SwtObservation)),
        .features = g_array_sized_new(false, false, sizeof(double), 1),
        .variables = g_ptr_array_new(),
    };
    bool has_recipe = swt_catalogue_init(&training.catalogue, set.recipe);
    for (guint index = 0; has_recipe && index < set.inputs->len; index++)
        add_input(&training, &g_array_index(set.inputs, SwtTrainingInput, index));
    g_autoptr(SwtPredictor) predictor = training.examples->len ? train(&training, set.default_config) : NULL;
    if (training.examples->len && !predictor)
        return swt_fail(error, SWT_ERROR_MACHINE, "out of memory in training");
    g_autofree char *configs = NULL, *inputs = NULL;
    if (predictor)
        write_lists(&training, predictor, coverage, &configs, &inputs);
    SwtModelRow row = {.key = *key, .recipe = set.recipe, .configs = configs, .inputs = inputs};
    if (predictor)
        row.predictor = swt_predictor_bytes(predictor, &row.predictor_size);
    if (stores && !swt_database_store_model(database, &set, &row, error))
        return false;
    if (model)
        *model = swt_model_new(&row);
    return true;
}

static void load(const SwtModelRow *row, void *model)
{
    if (swt_predictor_earlier_candidate_count(row->predictor, row->predictor_size) == 0)
        *(SwtModel **)model = swt_model_new(row);
}

bool swt_model_obtain(SwtDatabase *database, const SwtModelKey *key, SwtModel **model, GError **error)
{
    *model = NULL;
    return swt_database_visit_model(database, key, load, model, error) &&
           (*model || swt_model_train(database, key, false, model, error));
}

bool swt_models_refresh(SwtDatabase *database, GError **error)
{
    g_autoptr(GArray) entries = swt_database_model_entries(database, NULL, error);
    for (guint index = 0; entries && index < entries->len; index++) {
        const SwtModelEntry *entry = &g_array_index(entries, SwtModelEntry, index);
        if (!entry->is_current && !swt_model_train(database, &entry->key, true, NULL, error))
            return false;
    }
    return entries;
}

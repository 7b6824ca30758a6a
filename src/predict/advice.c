#include "predict/advice.h"

#include "predict/description.h"
#include "problem/launch.h"
#include "problem/space/config.h"
#include "results/goal.h"

#include <math.h>

enum { MOST_DRAWS = 1000 };

#define BORROWED_TRUST 0.6 /* in another device's model */

typedef struct {
    const SwtAdviceRequest *request;
    SwtAdvice *advice;
    GArray *known;       /* this input's trials */
    GHashTable *failed;  /* the keys of configurations that are not to be suggested */
    SwtChoice *config;   /* the one under consideration */
    SwtValue *variables; /* of the model's recipe, for this input */
} Adviser;

static bool is_usable(const Adviser *adviser, const SwtChoice *config)
{
    const SwtAdviceRequest *request = adviser->request;
    if (!swt_space_valid(request->problem->space, config))
        return false;
    if (!request->problem->has_launch_sizes)
        return true;
    g_autoptr(SwtLaunch) launch = swt_launch_new(request->problem, config, NULL);
    return (launch && (double)launch->local[0] * launch->local[1] * launch->local[2] <=
                          request->subject->device->max_group_size);
}

/* The value itself, else the nearest number, else `otherwise`. */
static SwtChoice nearest_choice(const SwtParameter *parameter, SwtValue wanted, SwtChoice otherwise)
{
    double least = INFINITY;
    for (SwtChoice choice = 0; choice < parameter->value_count; choice++) {
        if (swt_value_equal(parameter->values[choice], wanted))
            return choice;
        double distance = fabs(swt_value_number(parameter->values[choice]) - swt_value_number(wanted));
        otherwise = distance < least ? choice : otherwise;
        least = fmin(least, distance);
    }
    return otherwise;
}

/* What is to `standard` as `value` is to `former`, but not far beyond both, where nothing has run. */
static SwtValue change_alike(SwtValue value, SwtValue former, SwtValue standard)
{
    double tried = swt_value_number(value), usual = swt_value_number(standard);
    double scaled = tried / swt_value_number(former) * usual;
    if (swt_value_equal(value, former))
        return standard;
    return scaled > 0 && isfinite(scaled)
               ? (SwtValue){.kind = SWT_VALUE_REAL,
                            .real = CLAMP(scaled, MIN(tried, usual) / 2, 2 * MAX(tried, usual))}
               : value;
}

/* One of the model's configurations, as it would be on this input. A workload's values follow the input.
 * A change says little of an input whose defaults choose other methods, so there it needs a trial. */
static bool adopt(const Adviser *adviser, SwtModelConfig config)
{
    const SwtAdviceRequest *request = adviser->request;
    const SwtSpace *space = request->problem->space;
    if (!request->plan)
        return swt_config_from_key(space, config.key, true, adviser->config);
    const SwtRecipe *recipe = &adviser->advice->model->recipe;
    for (size_t index = 0; index < swt_space_parameter_count(space); index++) {
        const SwtParameter *parameter = &swt_space_parameters(space)[index];
        SwtChoice standard = adviser->config[index] = request->problem->start[index];
        for (size_t stored = 0;
             !swt_config_is_own_defaults(&config) && stored < swt_recipe_count(recipe, SWT_STEP_PARAMETER);
             stored++) {
            if (!g_str_equal(swt_recipe_steps(recipe, SWT_STEP_PARAMETER)[stored].name, parameter->name))
                continue;
            if (config.defaults && config.defaults[stored].kind == SWT_VALUE_TEXT && !request->will_verify &&
                !swt_value_equal(config.defaults[stored], parameter->values[standard]))
                return false;
            SwtValue value = config.defaults ? change_alike(config.values[stored], config.defaults[stored],
                                                            parameter->values[standard])
                                             : config.values[stored];
            adviser->config[index] = nearest_choice(parameter, value, standard);
        }
    }
    swt_space_settle(space, adviser->config);
    return true;
}

/* This input's own trial outweighs a failure on another. */
static bool is_allowed(const Adviser *adviser, const SwtChoice *config)
{
    if (!is_usable(adviser, config))
        return false;
    g_autofree char *key = swt_config_key(adviser->request->problem->space, config);
    const SwtStoredTrial *stored = swt_trials_find(adviser->known, key);
    return stored ? stored->trial.status == SWT_STATUS_OK : !g_hash_table_contains(adviser->failed, key);
}

/* Whether a configuration of the model was right on this input, or on inputs like it. */
static bool is_covered(const Adviser *adviser, const SwtModelConfig *config)
{
    return adviser->request->will_verify || swt_coverage_holds(config->coverage, adviser->variables) ||
           swt_trials_find(adviser->known, config->key);
}

static void suggest(Adviser *adviser, SwtOrigin source, double confidence)
{
    SwtAdvice *advice = adviser->advice;
    const SwtSpace *space = adviser->request->problem->space;
    if (advice->suggestions->len == adviser->request->count || !is_allowed(adviser, adviser->config))
        return;
    for (guint place = 0; place < advice->suggestions->len; place++)
        if (memcmp(swt_advice_at(advice, place)->config, adviser->config,
                   swt_space_parameter_count(space) * sizeof(SwtChoice)) == 0)
            return;
    g_autofree char *key = swt_config_key(space, adviser->config);
    const SwtStoredTrial *stored = swt_trials_find(adviser->known, key);
    if (advice->suggestions->len == 0)
        advice->source = source;
    SwtSuggestion suggestion = {swt_config_copy(space, adviser->config), confidence,
                                stored ? stored->trial.metrics[SWT_METRIC_TIME] : NAN};
    g_array_append_val(advice->suggestions, suggestion);
}

static int compare_trials(const void *left, const void *right)
{
    return swt_stored_trial_beats(right, left) - swt_stored_trial_beats(left, right);
}

static void suggest_measured(Adviser *adviser)
{
    g_autoptr(GArray) successes = g_array_new(false, false, sizeof(SwtStoredTrial));
    const SwtProblem *problem = adviser->request->problem;
    g_autofree char *defaults =
        adviser->request->plan ? swt_config_key(problem->space, problem->start) : NULL;
    const SwtStoredTrial *winner = swt_trials_winner(adviser->known, defaults);
    for (guint index = 0; winner && index < adviser->known->len; index++)
        if (g_array_index(adviser->known, SwtStoredTrial, index).trial.metrics[SWT_METRIC_TIME] > 0)
            g_array_append_vals(successes, &g_array_index(adviser->known, SwtStoredTrial, index), 1);
    g_array_sort(successes, compare_trials);
    for (guint index = 0;
         winner && index < successes->len && adviser->advice->suggestions->len < adviser->request->count;
         index++) {
        const SwtStoredTrial *stored = &g_array_index(successes, SwtStoredTrial, index);
        if (swt_config_from_key(adviser->request->problem->space, stored->config, true, adviser->config))
            suggest(adviser, SWT_MEASURED,
                    MIN(winner->trial.metrics[SWT_METRIC_TIME] / stored->trial.metrics[SWT_METRIC_TIME], 1));
    }
}

/* Of the other devices with this problem, one of the same kind goes first, and then the one run last. */
static bool borrow_model(Adviser *adviser, SwtModelKey own, GError **error)
{
    const SwtAdviceRequest *request = adviser->request;
    SwtAdvice *advice = adviser->advice;
    g_autoptr(GArray) entries = swt_database_model_entries(request->database, own.problem_key, error);
    for (int wants_alike = 1; wants_alike >= 0; wants_alike--)
        for (guint index = 0; entries && !advice->model && index < entries->len; index++) {
            const SwtModelEntry *entry = &g_array_index(entries, SwtModelEntry, index);
            bool is_alike = entry->is_processor == request->subject->device->is_processor;
            if (is_alike != wants_alike || entry->key.problem != own.problem ||
                !g_str_equal(entry->key.options, own.options))
                continue;
            if (!swt_model_obtain(request->database, &entry->key, &advice->model, error))
                return false;
            advice->lender = advice->model ? g_strdup(entry->key.device) : NULL;
        }
    return entries;
}

/* Takes the configuration's values as they are. */
static bool take_for_nearest(Adviser *adviser, const SwtModelConfig *config)
{
    if (swt_config_is_own_defaults(config) || !is_covered(adviser, config) ||
        !adopt(adviser, (SwtModelConfig){config->key, .values = config->values}) ||
        !is_usable(adviser, adviser->config))
        return false;
    g_free(adviser->advice->nearest_config);
    adviser->advice->nearest_config = swt_config_copy(adviser->request->problem->space, adviser->config);
    return true;
}

static void find_nearest(Adviser *adviser, size_t input)
{
    const SwtModel *model = adviser->advice->model;
    adviser->advice->nearest = &model->inputs[input];
    if (model->inputs[input].winner && take_for_nearest(adviser, model->inputs[input].winner))
        return;
    float best = 0;
    for (size_t candidate = 0; candidate < swt_predictor_candidate_count(model->predictor); candidate++) {
        float speed = swt_predictor_speed(model->predictor, input, candidate);
        if (speed > best && take_for_nearest(adviser, &model->configs[candidate]))
            best = speed;
    }
}

static bool differs_only_in_flags(const SwtSpace *space, const SwtChoice *one, const SwtChoice *other)
{
    for (size_t index = 0; index < swt_space_parameter_count(space); index++)
        if (one[index] != other[index] &&
            swt_space_parameters(space)[index].role != SWT_PARAMETER_DEVICE_FLAG)
            return false;
    return true;
}

/* A device's flags seldom matter, so a suggestion's variants in them would be no real alternatives. */
static void suggest_ranked(Adviser *adviser, const SwtRanking *ranking, bool takes_variants)
{
    SwtAdvice *advice = adviser->advice;
    for (const SwtGuess *guess = ranking->guesses;
         guess < ranking->guesses + ranking->count && advice->suggestions->len < adviser->request->count;
         guess++) {
        const SwtModelConfig *config = &advice->model->configs[guess->candidate];
        bool is_wanted = is_covered(adviser, config) && adopt(adviser, *config);
        for (guint place = 0; is_wanted && !takes_variants && place < advice->suggestions->len; place++)
            is_wanted = !differs_only_in_flags(adviser->request->problem->space, adviser->config,
                                               swt_advice_at(advice, place)->config);
        if (is_wanted)
            suggest(adviser, SWT_PREDICTED, guess->confidence * (advice->lender ? BORROWED_TRUST : 1));
    }
}

static bool suggest_predicted(Adviser *adviser, GError **error)
{
    const SwtAdviceRequest *request = adviser->request;
    SwtAdvice *advice = adviser->advice;
    SwtModelKey key = swt_database_model_key(request->database, request->subject);
    if (!swt_model_obtain(request->database, &key, &advice->model, error) ||
        (!advice->model && request->borrows && !borrow_model(adviser, key, error)))
        return false;
    const SwtModel *model = advice->model;
    if (!model)
        return true;
    g_autoptr(cJSON) described = swt_describe_features(request->problem, request->plan);
    g_autofree double *features = g_new(double, model->feature_count + 1);
    swt_recipe_features(&model->recipe, described, features);
    SwtRanking ranking;
    if (!swt_model_rank(model, features, &ranking))
        return swt_fail(error, SWT_ERROR_MACHINE, "out of memory in predicting");
    adviser->variables = swt_recipe_bind(&model->recipe, features, &advice->model->recipe.arena);
    advice->is_far = ranking.is_far || advice->lender;
    find_nearest(adviser, ranking.nearest);
    suggest_ranked(adviser, &ranking, false);
    suggest_ranked(adviser, &ranking, true);
    return true;
}

/* The default; failing that, the nearest valid configuration; failing that, any. */
static void suggest_default(Adviser *adviser)
{
    const SwtProblem *problem = adviser->request->problem;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    memcpy(adviser->config, problem->start, swt_space_parameter_count(problem->space) * sizeof(SwtChoice));
    bool has_config = swt_space_valid(problem->space, adviser->config) ||
                      swt_space_repair(problem->space, random, adviser->config);
    for (size_t draw = 0; has_config && draw < MOST_DRAWS; draw++) {
        suggest(adviser, SWT_DEFAULT, 0);
        has_config = adviser->advice->suggestions->len == 0 &&
                     swt_space_sample(problem->space, random, adviser->config);
    }
}

static void clear_suggestion(void *suggestion)
{
    g_free(((SwtSuggestion *)suggestion)->config);
}

bool swt_advice_make(SwtAdvice *advice, const SwtAdviceRequest *request, GError **error)
{
    advice->suggestions = g_array_new(false, false, sizeof(SwtSuggestion));
    g_array_set_clear_func(advice->suggestions, clear_suggestion);
    SwtModelKey key = swt_database_model_key(request->database, request->subject);
    g_autoptr(GArray) known = swt_database_known(request->database, request->subject, NULL, error);
    g_autoptr(GHashTable) failed = known ? swt_database_failed_configs(request->database, &key, error) : NULL;
    g_auto(SwtStoredGoal) goal = {0};
    if (!failed || !swt_database_goal(request->database, request->subject, &goal, error))
        return false;
    swt_goal_judge(&goal, known);
    g_autofree SwtChoice *config = swt_config_copy(request->problem->space, request->problem->start);
    Adviser adviser = {request, advice, known, failed, .config = config};
    suggest_measured(&adviser);
    if (advice->suggestions->len < request->count && !suggest_predicted(&adviser, error))
        return false;
    if (advice->suggestions->len == 0)
        suggest_default(&adviser);
    return true;
}

void swt_advice_clear(SwtAdvice *advice)
{
    g_clear_pointer(&advice->suggestions, g_array_unref);
    swt_model_free(advice->model);
    g_free(advice->lender);
    g_free(advice->nearest_config);
}

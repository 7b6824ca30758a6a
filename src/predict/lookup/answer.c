/* Answering an application's questions. */
#include "predict/lookup/tuning.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FEW_FEATURES = 64 };

#define OTHER_DRIVER_CONFIDENCE 0.9

static SwtOrigin use_default(SwtSettings *settings, const char *reason)
{
    memset(settings, 0, offsetof(SwtSettings, options) + 1);
    settings->reason = reason;
    settings->kernel_name = "";
    return SWT_DEFAULT;
}

static bool try_config(const SwtTuning *tuning, const SwtModelConfig *config, SwtValue *variables,
                       SwtSettings *settings)
{
    const SwtModel *model = tuning->model;
    size_t index = config - model->configs;
    if (config->defaults && !swt_recipe_has_defaults(&model->recipe, variables, config->defaults))
        return false;
    if (tuning->has_failed[index] || !swt_recipe_apply(&model->recipe, variables, config->values, settings))
        return false;
    settings->kernel_name = tuning->kernel_names[index];
    settings->value_count = swt_recipe_count(&model->recipe, SWT_STEP_PARAMETER);
    settings->values = tuning->values + index * settings->value_count;
    return true;
}

/* Returns whether the answer may be remembered. */
static bool choose(const SwtTuning *tuning, const double *features, SwtValue *variables,
                   SwtSettings *settings)
{
    const SwtModel *model = tuning->model;
    const SwtModelInput *input = swt_model_input(model, features);
    if (input && input->winner && try_config(tuning, input->winner, variables, settings)) {
        bool is_same_driver = !tuning->driver || strcmp(tuning->driver, input->driver) == 0;
        settings->source = is_same_driver ? SWT_MEASURED : SWT_PREDICTED;
        settings->confidence = is_same_driver ? 1 : OTHER_DRIVER_CONFIDENCE;
        return true;
    }
    SwtRanking ranking;
    bool is_ranked = swt_model_rank(model, features, &ranking);
    for (const SwtGuess *guess = ranking.guesses; is_ranked && guess < ranking.guesses + ranking.count;
         guess++) {
        if (swt_recipe_is_workload(&model->recipe) &&
            swt_config_is_own_defaults(&model->configs[guess->candidate])) {
            use_default(settings, "the workload's own defaults are expected to be as fast as any");
            return true;
        }
        if (swt_coverage_holds(model->configs[guess->candidate].coverage, variables) &&
            try_config(tuning, &model->configs[guess->candidate], variables, settings)) {
            settings->source = SWT_PREDICTED;
            settings->confidence = guess->confidence;
            settings->is_far = ranking.is_far;
            return true;
        }
    }
    use_default(settings, is_ranked ? "no configuration that was tuned is known to be right for such an input"
                                    : "out of memory");
    return is_ranked;
}

static void answer(SwtTuning *tuning, const double *features, SwtSettings *settings)
{
    const SwtModel *model = tuning->model;
    if (swt_cache_find(&tuning->cache, features, model->feature_count, settings))
        return;
    SwtArena arena = {0};
    SwtValue *variables = swt_recipe_bind(&model->recipe, features, &arena);
    use_default(settings, variables ? "" : "the problem's expressions fail for this input");
    bool is_final = variables && choose(tuning, features, variables, settings);
    settings->is_outdated = tuning->is_outdated;
    if (is_final)
        swt_cache_add(&tuning->cache, features, model->feature_count, settings);
    swt_arena_clear(&arena);
}

/* Starts at the position in which the features are usually given. */
static size_t find_feature(const SwtModel *model, const char *name, size_t usual)
{
    for (size_t step = 0; name && step < model->feature_count; step++)
        if (strcmp(model->recipe.steps[(usual + step) % model->feature_count].name, name) == 0)
            return (usual + step) % model->feature_count;
    return SIZE_MAX;
}

/* Without `names`, the values are those of the first features. */
static SwtOrigin ask(SwtTuning *tuning, const char *const *names, const double *values, size_t count,
                     SwtSettings *settings)
{
    const SwtModel *model = tuning->model;
    double few[FEW_FEATURES];
    double *features =
        model->feature_count <= FEW_FEATURES ? few : malloc(model->feature_count * sizeof *features);
    const char *fault = features ? NULL : "out of memory";
    for (size_t feature = 0; features && feature < model->feature_count; feature++)
        features[feature] = swt_value_number(model->recipe.steps[feature].argument);
    for (size_t index = 0; !fault && index < count; index++) {
        size_t feature = names ? find_feature(model, names[index], index) : index;
        if (feature == SIZE_MAX)
            fault = "the problem has no feature of a name that was given";
        else if (!isfinite(values[index]) || (feature < tuning->model->size_count && values[index] < 1))
            fault = "a size is below 1, or a feature is not finite";
        else
            features[feature] = values[index];
    }
    if (fault)
        use_default(settings, fault);
    else
        answer(tuning, features, settings);
    if (features != few)
        free(features);
    return settings->source;
}

static bool can_answer(const SwtTuning *tuning, SwtSettings *settings)
{
    if (settings && !(tuning && tuning->model))
        use_default(settings, tuning ? tuning->reason : "out of memory");
    return settings && tuning && tuning->model;
}

SwtOrigin swt_tuning_for_size(SwtTuning *tuning, const size_t *sizes, size_t count, SwtSettings *settings)
{
    double values[3];
    if (!can_answer(tuning, settings))
        return SWT_DEFAULT;
    if (count != tuning->model->size_count || count > 3 || (count && !sizes))
        return use_default(settings, "the problem's ProblemSize has another number of dimensions");
    for (size_t axis = 0; axis < count; axis++)
        values[axis] = (double)sizes[axis];
    return ask(tuning, NULL, values, count, settings);
}

SwtOrigin swt_tuning_for_features(SwtTuning *tuning, const char *const *names, const double *values,
                                  size_t count, SwtSettings *settings)
{
    if (!can_answer(tuning, settings))
        return SWT_DEFAULT;
    if (count && !(names && values))
        return use_default(settings, "the features' names or values are not given");
    return ask(tuning, names, values, count, settings);
}

static const SwtTunedValue *find_value(const SwtSettings *settings, const char *name)
{
    for (size_t index = 0; settings && name && index < settings->value_count; index++)
        if (strcmp(settings->values[index].name, name) == 0)
            return &settings->values[index];
    return NULL;
}

double swt_settings_number(const SwtSettings *settings, const char *name, double otherwise)
{
    const SwtTunedValue *value = find_value(settings, name);
    return value && !isnan(value->number) ? value->number : otherwise;
}

const char *swt_settings_text(const SwtSettings *settings, const char *name, const char *otherwise)
{
    const SwtTunedValue *value = find_value(settings, name);
    return value ? value->text : otherwise;
}

const char *swt_settings_source_name(const SwtSettings *settings)
{
    return swt_origin_names[settings && settings->source <= SWT_MEASURED ? settings->source : SWT_DEFAULT];
}

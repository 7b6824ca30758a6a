#include "advice/awkward.h"

#include "space/config.h"

#include <math.h>

enum { MOST_POWERS = 20, STARTS = 6, MOST_VALUES = 8 /* of a parameter, among which a stand-in chooses */ };

#define LEAST_GAIN 1.05
#define LEAST_PROMISE 0.02

void swt_awkward_bind(const SwtRecipe *recipe, const double *features, SwtArena *arena, GPtrArray *variables)
{
    size_t count = swt_recipe_count(recipe, SWT_STEP_INPUT), axes = swt_recipe_size_count(recipe);
    for (size_t changed = 0; changed < axes + (axes > 1); changed++)
        for (int power = 0; power < MOST_POWERS; power++) {
            g_autofree double *variant = g_memdup2(features, count * sizeof *variant);
            bool is_new = false;
            for (size_t axis = 0; axis < axes; axis++)
                if ((axis == changed || changed == axes) && variant[axis] >= ldexp(2, power)) {
                    variant[axis] = ldexp(2 * floor(ldexp(variant[axis], -power - 1)) + 1, power);
                    is_new = true;
                }
            SwtValue *bound = is_new ? swt_recipe_bind(recipe, variant, arena) : NULL;
            if (bound)
                g_ptr_array_add(variables, bound);
        }
}

/* A parameter's value promises the speed of the best candidate that has it, and a configuration the product
 * of its values' promises. */
typedef struct {
    size_t parameter;
    SwtChoice choice;
    SwtValue value;
    double promise;
} Setting;

typedef struct {
    const SwtStandInQuery *query;
    size_t width;
    GArray *settings;
    SwtChoice *config;
    SwtValue *values; /* the same, for the recipe */
    double *promises; /* by parameter */
} Climber;

typedef struct {
    SwtChoice *config;
    double gain;
} Offer;

static double speed_of(const SwtRanking *ranking, const SwtGuess *guess)
{
    return fmax(guess->score / ranking->guesses[0].score, LEAST_PROMISE);
}

static const Setting *find_setting(const Climber *climber, size_t parameter, size_t *others)
{
    for (guint index = 0; index < climber->settings->len; index++) {
        const Setting *setting = &g_array_index(climber->settings, Setting, index);
        if (setting->parameter == parameter && setting->choice == climber->config[parameter])
            return setting;
        *others += setting->parameter == parameter;
    }
    return NULL;
}

/* Stands on a candidate, and lists its values that no better one has. */
static bool visit(Climber *climber, const SwtGuess *guess)
{
    const SwtStandInQuery *query = climber->query;
    const SwtModelConfig *candidate = &query->model->configs[guess->candidate];
    if (!swt_config_from_key(query->space, candidate->key, true, climber->config))
        return false;
    for (size_t parameter = 0; parameter < climber->width; parameter++) {
        size_t others = 0;
        const Setting *known = find_setting(climber, parameter, &others);
        Setting own = {parameter, climber->config[parameter], candidate->values[parameter],
                       speed_of(query->ranking, guess)};
        if (!known && others < MOST_VALUES)
            g_array_append_val(climber->settings, own);
        climber->values[parameter] = own.value;
        climber->promises[parameter] = (known ?: &own)->promise;
    }
    return true;
}

/* Returns what it replaces. */
static Setting take(Climber *climber, Setting setting)
{
    size_t index = setting.parameter;
    Setting former = {index, climber->config[index], climber->values[index], climber->promises[index]};
    climber->config[index] = setting.choice;
    climber->values[index] = setting.value;
    climber->promises[index] = setting.promise;
    return former;
}

static bool permits(Climber *climber, const Setting *one, const Setting *other, SwtValue *variables)
{
    const SwtStandInQuery *query = climber->query;
    Setting first = take(climber, *one), second = take(climber, *other);
    bool is_valid = swt_recipe_apply(&query->model->recipe, variables, climber->values, NULL) &&
                    query->allows(query->context, climber->config);
    take(climber, second);
    take(climber, first);
    return is_valid;
}

/* Takes the best valid change of one or two values. It may take two: one factor of a tile can grow only as
 * another shrinks. */
static bool climb(Climber *climber, SwtValue *variables)
{
    const Setting *settings = (const Setting *)climber->settings->data, *best[2] = {NULL, NULL};
    double best_factor = 1.001;
    for (const Setting *one = settings; one < settings + climber->settings->len; one++)
        for (const Setting *other = settings; other <= one; other++) {
            double factor = one->promise / climber->promises[one->parameter] *
                            (other == one ? 1 : other->promise / climber->promises[other->parameter]);
            if (factor > best_factor && (other == one || other->parameter != one->parameter) &&
                permits(climber, one, other, variables)) {
                best_factor = factor;
                best[0] = one;
                best[1] = other;
            }
        }
    for (size_t index = 0; index < G_N_ELEMENTS(best) && best[index]; index++)
        take(climber, *best[index]);
    return best[0];
}

static double promise_of(const Climber *climber)
{
    double promise = 1;
    for (size_t parameter = 0; parameter < climber->width; parameter++)
        promise *= climber->promises[parameter];
    return promise;
}

/* Climbs from the best few candidates that fit an awkward size. The gain is a factor over the first of them.
 */
static Offer make_offer(Climber *climber, SwtValue *variables)
{
    const SwtModel *model = climber->query->model;
    const SwtRanking *ranking = climber->query->ranking;
    Offer offer = {NULL, LEAST_GAIN};
    double first = 0;
    for (size_t place = 0, starts = 0; place < ranking->count && starts < STARTS; place++) {
        const SwtGuess *guess = &ranking->guesses[place];
        if (!swt_recipe_apply(&model->recipe, variables, model->configs[guess->candidate].values, NULL) ||
            !visit(climber, guess))
            continue;
        first = starts++ ? first : promise_of(climber);
        size_t steps = 0;
        while (first * offer.gain < 1 && climb(climber, variables))
            steps++;
        if (steps > 0 && promise_of(climber) > first * offer.gain) {
            g_free(offer.config);
            offer =
                (Offer){swt_config_copy(climber->query->space, climber->config), promise_of(climber) / first};
        }
    }
    return offer;
}

static bool is_candidate(const SwtStandInQuery *query, const SwtChoice *config)
{
    g_autofree char *key = swt_config_key(query->space, config);
    for (size_t index = 0; index < query->model->config_count; index++)
        if (g_str_equal(query->model->configs[index].key, key))
            return true;
    return false;
}

static int compare_offers(const void *left, const void *right)
{
    double first = ((const Offer *)left)->gain, second = ((const Offer *)right)->gain;
    return (first < second) - (first > second);
}

static GPtrArray *choose_offers(const SwtStandInQuery *query, GArray *offers, size_t count)
{
    size_t width = swt_space_parameter_count(query->space);
    GPtrArray *configs = g_ptr_array_new_with_free_func(g_free);
    g_array_sort(offers, compare_offers);
    for (guint index = 0; index < offers->len; index++) {
        g_autofree SwtChoice *config = g_array_index(offers, Offer, index).config;
        bool is_wanted = configs->len < count && !is_candidate(query, config);
        for (guint place = 0; place < configs->len; place++)
            is_wanted &= memcmp(configs->pdata[place], config, width * sizeof *config) != 0;
        if (is_wanted)
            g_ptr_array_add(configs, g_steal_pointer(&config));
    }
    return configs;
}

/* The model's recipe is that of the latest run, which may have had other flags. */
static bool has_same_parameters(const SwtRecipe *recipe, const SwtSpace *space)
{
    bool is_same = swt_recipe_count(recipe, SWT_STEP_PARAMETER) == swt_space_parameter_count(space);
    for (size_t index = 0; is_same && index < swt_space_parameter_count(space); index++)
        is_same = g_str_equal(swt_recipe_steps(recipe, SWT_STEP_PARAMETER)[index].name,
                              swt_space_parameters(space)[index].name);
    return is_same;
}

GPtrArray *swt_stand_ins_find(const SwtStandInQuery *query, size_t count)
{
    size_t width = swt_space_parameter_count(query->space);
    g_autoptr(GArray) settings = g_array_new(false, false, sizeof(Setting)),
                      offers = g_array_new(false, false, sizeof(Offer));
    g_autofree SwtChoice *config = g_new(SwtChoice, swt_config_width(query->space));
    g_autofree SwtValue *values = g_new(SwtValue, width + 1);
    g_autofree double *promises = g_new(double, width + 1);
    Climber climber = {query, width, settings, config, values, promises};
    g_autoptr(GPtrArray) sizes = g_ptr_array_new();
    SwtArena arena = {0};
    if (has_same_parameters(&query->model->recipe, query->space))
        swt_awkward_bind(&query->model->recipe, query->features, &arena, sizes);
    for (size_t place = 0; sizes->len && place < query->ranking->count; place++)
        visit(&climber, &query->ranking->guesses[place]);
    for (guint size = 0; size < sizes->len; size++) {
        Offer offer = make_offer(&climber, sizes->pdata[size]);
        if (offer.config)
            g_array_append_val(offers, offer);
    }
    swt_arena_clear(&arena);
    return choose_offers(query, offers, count);
}

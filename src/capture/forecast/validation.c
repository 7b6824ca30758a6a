#include "capture/forecast/validation.h"

#include "capture/forecast/examples.h"

#include <math.h>

enum { LEAST_CHOICES = 4 };

#define NO_FOLD G_MAXUINT

const char *swt_way_name(size_t way)
{
    static const char *const others[] = {"prediction", "own", "best"};
    return way < SWT_EXPERT_COUNT ? swt_expert_names[way] : others[way - SWT_EXPERT_COUNT];
}

static bool is_training(const SwtStoredLaunch *launch)
{
    return g_str_equal(launch->program, SWT_TRAINING_PROGRAM);
}

static guint *deal_folds(const GPtrArray *launches, const SwtValidationOptions *options, guint *count)
{
    guint *folds = g_new(guint, launches->len + 1);
    g_autoptr(GHashTable) programs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint index = 0; index < launches->len; index++) {
        folds[index] = NO_FOLD;
        if (options->spares_training && is_training(launches->pdata[index]))
            continue;
        char *program = swt_launch_program(launches->pdata[index]);
        guint number =
            GPOINTER_TO_UINT(g_hash_table_lookup(programs, program)) ?: g_hash_table_size(programs) + 1;
        g_hash_table_insert(programs, program, GUINT_TO_POINTER(number));
        folds[index] = (number - 1) % options->folds;
    }
    *count = MIN(g_hash_table_size(programs), options->folds);
    return folds;
}

/* They borrow the launch's texts. */
static GArray *allowed_choices(const SwtStoredLaunch *launch, const SwtValidationOptions *options)
{
    GArray *choices = g_array_new(false, false, sizeof(SwtTried));
    bool may_reshape = options->shapes == SWT_SHAPES_CHECKED || (launch->is_proven && !launch->has_aliases);
    for (guint index = 0; index < launch->tried->len; index++) {
        const SwtTried *tried = &g_array_index(launch->tried, SwtTried, index);
        if (tried->flags <= options->flags &&
            (may_reshape || memcmp(tried->local, launch->original->local, sizeof tried->local) == 0))
            g_array_append_vals(choices, tried, 1);
    }
    return choices;
}

static double time_of(const SwtStoredLaunch *launch, const SwtTried *choice)
{
    return (choice->status == SWT_STATUS_OK ? choice : launch->original)->time_ms;
}

/* Fills in one way of choosing. */
static void judge(const SwtForecaster *forecaster, const SwtValidationOptions *options, size_t way,
                  SwtHeldOutLaunch *result)
{
    g_autoptr(GArray) choices = allowed_choices(result->launch, options);
    SwtForecast forecast = swt_forecast(forecaster, result->launch, choices);
    result->times_ms[way] = time_of(result->launch, forecast.choice);
    if (way == SWT_WAY_PREDICTION)
        result->confidence = forecast.confidence;
}

static void add_held_out(const SwtStoredLaunch *launch, const SwtValidationOptions *options, GArray *results)
{
    g_autoptr(GArray) choices = allowed_choices(launch, options);
    bool is_of_another_mode =
        !is_training(launch) && launch->is_loosened != (options->flags == SWT_FLAGS_FAST);
    if (is_of_another_mode || choices->len < LEAST_CHOICES || launch->original->status != SWT_STATUS_OK)
        return;
    SwtHeldOutLaunch result = {.launch = launch};
    result.times_ms[SWT_WAY_OWN] = result.times_ms[SWT_WAY_BEST] = launch->original->time_ms;
    for (guint index = 0; index < choices->len; index++)
        result.times_ms[SWT_WAY_BEST] =
            fmin(result.times_ms[SWT_WAY_BEST], time_of(launch, &g_array_index(choices, SwtTried, index)));
    g_array_append_val(results, result);
}

GArray *swt_forecasts_validate(const GPtrArray *launches, const SwtValidationOptions *options)
{
    GArray *results = g_array_new(false, false, sizeof(SwtHeldOutLaunch));
    guint fold_count = 0;
    g_autofree guint *folds = deal_folds(launches, options, &fold_count);
    for (guint fold = 0; fold < fold_count; fold++) {
        g_autoptr(GPtrArray) known = g_ptr_array_new();
        guint first = results->len;
        for (guint index = 0; index < launches->len; index++) {
            if (folds[index] == fold)
                add_held_out(launches->pdata[index], options, results);
            else if (!options->only_training || is_training(launches->pdata[index]))
                g_ptr_array_add(known, launches->pdata[index]);
        }
        if (first == results->len)
            continue;
        g_autoptr(SwtForecaster) forecaster = swt_forecaster_new(known, options->kind);
        for (size_t way = SWT_WAY_PREDICTION + 1; way-- > 0;) {
            if (way < SWT_WAY_PREDICTION)
                swt_forecaster_choose_experts(forecaster, 1U << way);
            for (guint index = first; index < results->len; index++)
                judge(forecaster, options, way, &g_array_index(results, SwtHeldOutLaunch, index));
        }
    }
    return results;
}

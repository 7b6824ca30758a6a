#include "capture/forecast/prediction.h"

#include "capture/forecast/choices.h"
#include "capture/plan.h"
#include "capture/verdict.h"
#include "features/extract.h"
#include "problem/launch.h"
#include "problem/space/config.h"
#include "tune/measure.h"

#include <math.h>

enum { CHECK_ROUNDS = 7, SLOW_CHECK_ROUNDS = 3, SLOW_LAUNCH_MS = 20 };

void swt_forecaster_cache_clear(SwtForecasterCache *cache)
{
    g_clear_pointer(&cache->forecaster, swt_forecaster_free);
    g_clear_pointer(&cache->device, g_free);
}

void swt_kernel_prediction_clear(SwtKernelPrediction *prediction)
{
    g_free(prediction->config);
    g_free(prediction->predicted);
}

static const SwtForecaster *obtain_forecaster(const SwtSession *session, SwtForecasterCache *cache,
                                              GError **error)
{
    if (g_strcmp0(cache->device, session->device.name) == 0)
        return cache->forecaster;
    swt_forecaster_cache_clear(cache);
    g_autoptr(GPtrArray) launches = swt_forecast_launches(session->database, session->device.name, error);
    if (launches)
        *cache = (SwtForecasterCache){swt_forecaster_new(launches, SWT_TRAITS_BOTH),
                                      g_strdup(session->device.name)};
    return cache->forecaster;
}

/* NAN unless the configuration is stored as right. */
static double known_time(const SwtSession *session, const SwtChoice *config)
{
    const SwtStoredTrial *stored = swt_session_known(session, config);
    return stored && stored->trial.status == SWT_STATUS_OK ? stored->trial.metrics[SWT_METRIC_TIME] : NAN;
}

/* Sets `predicted` and the confidence. */
static bool choose(SwtSession *session, const SwtForecaster *forecaster, SwtKernelPrediction *prediction,
                   GError **error)
{
    const SwtProblem *problem = session->problem;
    SwtProber prober = swt_session_prober(session);
    SwtFeatures features;
    g_autoptr(SwtLaunch) own_launch = swt_launch_new(problem, problem->start, error);
    if (!own_launch || !swt_extract_remember(&prober, &features, error) ||
        (isnan(prediction->own_ms) && !swt_extract_time(&prober, problem->start, &prediction->own_ms, error)))
        return false;
    SwtTried own = {.options = "", .time_ms = prediction->own_ms};
    SwtStoredLaunch launch = {.dimensions = own_launch->dimensions, .original = &own, .features = &features};
    memcpy(own.local, own_launch->local, launch.dimensions * sizeof(size_t));
    memcpy(launch.global, own_launch->global, launch.dimensions * sizeof(size_t));

    g_auto(SwtChoices) choices = swt_choices_list(problem->space);
    SwtForecast forecast = swt_forecast(forecaster, &launch, choices.settings);
    prediction->confidence = forecast.confidence;
    if (forecast.choice != &own)
        prediction->predicted = swt_config_copy(
            problem->space,
            choices.configs->pdata[forecast.choice - (const SwtTried *)choices.settings->data]);
    return true;
}

/* What `apply` falls back on where the flags fail or do not repay their build; NULL if it is nothing new. */
static SwtChoice *without_flags(const SwtProblem *problem, const SwtChoice *predicted)
{
    g_autofree SwtChoice *plain = swt_config_copy(problem->space, predicted);
    size_t bytes = swt_space_parameter_count(problem->space) * sizeof *plain;
    swt_config_drop_flags(problem->space, plain);
    bool is_new = memcmp(plain, predicted, bytes) != 0 && memcmp(plain, problem->start, bytes) != 0;
    return is_new ? g_steal_pointer(&plain) : NULL;
}

static bool gains_clearly(const SwtStoredTrial *stored, const SwtStoredTrial *own)
{
    return swt_gain_is_clear(SWT_STAGE_MEASURE, stored->trial.metrics[SWT_METRIC_TIME], stored->trial.high_ms,
                             own->trial.metrics[SWT_METRIC_TIME], own->trial.low_ms);
}

/* Where the stored answer would be another than the check's, that is stored as the winner. */
static bool settle_doubt(SwtSession *session, GError **error)
{
    const SwtStoredTrial *champion = swt_session_champion(session),
                         *own = swt_session_known(session, session->problem->start);
    if (!champion || !own ||
        (champion == own ? own->stage != SWT_STAGE_WINNER : gains_clearly(champion, own)))
        return true;
    return swt_captured_store_finals(session, error) && swt_session_recall(session, NULL, error);
}

/* Judges by what is stored, as `apply` will. */
static bool check(SwtSession *session, SwtKernelPrediction *prediction, GError **error)
{
    const SwtChoice *own = session->problem->start;
    g_autoptr(GPtrArray) configs = g_ptr_array_new();
    g_ptr_array_add(configs, (gpointer)own);
    g_ptr_array_add(configs, prediction->predicted);
    g_autofree SwtChoice *plain = without_flags(session->problem, prediction->predicted);
    if (plain)
        g_ptr_array_add(configs, plain);
    size_t rounds = prediction->own_ms > SLOW_LAUNCH_MS ? SLOW_CHECK_ROUNDS : CHECK_ROUNDS;
    if ((!swt_session_known(session, own) || !swt_session_known(session, prediction->predicted)) &&
        (!swt_measure(session, configs, rounds, false, error) || !settle_doubt(session, error)))
        return false;
    double time_ms = known_time(session, prediction->predicted);
    double plain_ms = plain ? known_time(session, plain) : NAN;
    if (isfinite(plain_ms) && !swt_time_gains(time_ms, plain_ms)) {
        g_free(prediction->predicted);
        prediction->predicted = g_steal_pointer(&plain);
        time_ms = plain_ms;
    }
    prediction->time_ms = prediction->own_ms = known_time(session, own);
    bool gains =
        isfinite(time_ms + prediction->own_ms) &&
        gains_clearly(swt_session_known(session, prediction->predicted), swt_session_known(session, own));
    prediction->outcome = isnan(time_ms + prediction->own_ms) ? SWT_PREDICTION_FAILED
                          : !gains                            ? SWT_PREDICTION_NO_FASTER
                                                              : SWT_PREDICTION_STORED;
    if (prediction->outcome != SWT_PREDICTION_STORED)
        return true;
    prediction->time_ms = time_ms;
    memcpy(prediction->config, prediction->predicted,
           swt_config_width(session->problem->space) * sizeof(SwtChoice));
    return true;
}

/* The application's own settings may also have won against an earlier prediction, which settles nothing. */
static bool is_tuned(const SwtSession *session, const SwtStoredTrial *champion)
{
    bool is_searched = champion != swt_session_known(session, session->problem->start);
    const SwtStoredTrial *stored = NULL;
    GHashTableIter known;
    g_hash_table_iter_init(&known, session->known);
    while (g_hash_table_iter_next(&known, NULL, (gpointer *)&stored))
        is_searched |= stored->stage == SWT_STAGE_SEARCH;
    return champion->stage == SWT_STAGE_WINNER && is_searched;
}

bool swt_predict_captured(SwtSession *session, const SwtFreedom *freedom, SwtForecasterCache *cache,
                          SwtKernelPrediction *prediction, GError **error)
{
    const SwtProblem *problem = session->problem;
    prediction->config = swt_config_copy(problem->space, problem->start);
    if (!swt_session_recall(session, NULL, error))
        return false;
    prediction->time_ms = prediction->own_ms = known_time(session, problem->start);
    const SwtStoredTrial *champion = swt_session_champion(session);
    if (champion && is_tuned(session, champion)) {
        swt_config_from_key(problem->space, champion->config, true, prediction->config);
        prediction->outcome = SWT_PREDICTION_TUNED;
        prediction->confidence = 1;
        prediction->time_ms = champion->trial.metrics[SWT_METRIC_TIME];
        return true;
    }
    prediction->confidence = freedom->choices <= 1;
    if (freedom->choices <= 1)
        return true;
    prediction->outcome = SWT_PREDICTION_UNTRAINED;
    const SwtForecaster *forecaster = obtain_forecaster(session, cache, error);
    if (!forecaster || swt_forecaster_launch_count(forecaster) == 0)
        return forecaster;
    if (!choose(session, forecaster, prediction, error))
        return false;
    prediction->outcome = SWT_PREDICTION_NO_GAIN;
    prediction->time_ms = prediction->own_ms;
    return !prediction->predicted || check(session, prediction, error);
}

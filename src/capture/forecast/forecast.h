/* Chooses the work-group and the flags of a launch that was never tuned, from launches that were. */
#pragma once

#include "capture/stored_launches.h"
#include "predict/learning/predictor.h"

typedef enum { SWT_TRAITS_BOTH, SWT_TRAITS_STATIC, SWT_TRAITS_DYNAMIC, SWT_TRAITS_KIND_COUNT } SwtTraitsKind;

/* The device's launches, training kernels included, as swt_stored_launches_read gives them for learning. */
GPtrArray *swt_forecast_launches(SwtDatabase *database, const char *device, GError **error);

typedef struct SwtForecaster SwtForecaster;

/* Learns from an array of SwtStoredLaunch of one device, which it does not keep. */
SwtForecaster *swt_forecaster_new(const GPtrArray *launches, SwtTraitsKind kind);
void swt_forecaster_free(SwtForecaster *forecaster);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwtForecaster, swt_forecaster_free)

/* How many of the launches it learnt from. */
size_t swt_forecaster_launch_count(const SwtForecaster *forecaster);

/* As swt_predictor_choose_experts. */
void swt_forecaster_choose_experts(SwtForecaster *forecaster, unsigned experts);

typedef struct {
    const SwtTried *choice; /* the launch's `original` where no other is likely to gain */
    double speedup;         /* to expect over that */
    double confidence;      /* the share of the best speed to expect; 0 where nothing is known */
} SwtForecast;

/* Reads the launch's sizes, features and `original`, and chooses among `choices`, an array of SwtTried whose
 * results are not read. */
SwtForecast swt_forecast(const SwtForecaster *forecaster, const SwtStoredLaunch *launch,
                         const GArray *choices);

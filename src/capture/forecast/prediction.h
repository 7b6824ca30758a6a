/* Settings for a captured launch without searching. */
#pragma once

#include "capture/forecast/forecast.h"
#include "capture/narrow.h"

/* Trains a device's forecaster when it is first needed, so that the launches of a folder share it. */
typedef struct {
    SwtForecaster *forecaster;
    char *device;
} SwtForecasterCache;

void swt_forecaster_cache_clear(SwtForecasterCache *cache);

typedef enum {
    SWT_PREDICTION_NO_CHOICE,
    SWT_PREDICTION_UNTRAINED, /* nothing is known of the device */
    SWT_PREDICTION_TUNED,     /* a search's winner is stored */
    SWT_PREDICTION_NO_GAIN,   /* none is expected */
    SWT_PREDICTION_FAILED,    /* the predicted settings gave other outputs, or did not run */
    SWT_PREDICTION_NO_FASTER, /* than the application's own, when both were timed */
    SWT_PREDICTION_STORED,
} SwtPredictionOutcome;

typedef struct {
    SwtPredictionOutcome outcome;
    SwtChoice *config;    /* to use: the application's own, unless the outcome is "tuned" or "stored" */
    SwtChoice *predicted; /* the other settings that were checked, or NULL */
    double confidence;
    double own_ms, time_ms; /* NAN where not known */
} SwtKernelPrediction;

/* In a narrowed session, fills a zeroed record. Settings other than the application's are verified and timed
 * beside those, and the trials are stored. Fails with SWT_ERROR_NO_ANSWER when its own do not work here. */
bool swt_predict_captured(SwtSession *session, const SwtFreedom *freedom, SwtForecasterCache *cache,
                          SwtKernelPrediction *prediction, GError **error);

void swt_kernel_prediction_clear(SwtKernelPrediction *prediction);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SwtKernelPrediction, swt_kernel_prediction_clear)

/* Judges forecasts on programs that their forecaster has not seen. */
#pragma once

#include "capture/forecast/forecast.h"

/* The ways of choosing: each expert alone, and these. */
enum { SWT_WAY_PREDICTION = SWT_EXPERT_COUNT, SWT_WAY_OWN, SWT_WAY_BEST, SWT_WAY_COUNT };

const char *swt_way_name(size_t way);

typedef struct {
    const SwtStoredLaunch *launch;
    double times_ms[SWT_WAY_COUNT]; /* a choice that fails has the time of the application's own */
    double confidence;
} SwtHeldOutLaunch;

typedef struct {
    SwtTraitsKind kind;
    size_t folds;         /* the programs are dealt out to at most so many */
    bool spares_training; /* the training kernels are always learnt from, and never judged */
    bool only_training;   /* nothing else is learnt from */
    SwtShapeLevel shapes; /* with `flags`, the freedom of the launches that are judged */
    SwtFlagLevel flags;
} SwtValidationOptions;

/* An array with an SwtHeldOutLaunch for each launch that had a choice, among the settings that it has tried.
 */
GArray *swt_forecasts_validate(const GPtrArray *launches, const SwtValidationOptions *options);

/* Tunes a range of sizes: its ends, and then always the size of which the model is least sure. */
#pragma once

#include "tune/run.h"
#include "tune/tune.h"

typedef struct {
    guint64 from[3], to[3]; /* above 0 */
    guint axes;
    guint64 step;  /* sizes between are multiples of it; 0: of the power of two that both ends share */
    guint64 count; /* of new sizes */
    SwtTuneOptions tuning;
} SwtSweep;

/* The setup has no sizes. Each result is a session's `best`, and one of the "runs" of `json`, if given. */
bool swt_sweep_run(const SwtRunSetup *setup, const SwtSweep *sweep, cJSON *json, GError **error);

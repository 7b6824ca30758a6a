/* Tuning captured launches. */
#pragma once

#include "capture/walk.h"
#include "tune/tune.h"

typedef struct {
    SwtTuneOptions search; /* with a folder, its budget and seconds are for the whole */
    double kernel_budget;  /* for each of a folder's kernels, where there is neither; NAN when not given */
    SwtShapeLevel shapes;
} SwtCapturedTuning;

/* swt_tune_task for any problem, which is narrowed first if it is a captured one. `tuning` is an
 * SwtCapturedTuning. */
bool swt_narrow_and_tune_task(SwtSession *session, cJSON *json, const void *tuning, GError **error);

/* Tunes an open folder. Its JSON also gets `measured`, `reused` and `speedup`. */
bool swt_folder_tune(const SwtFolder *folder, const SwtCapturedTuning *tuning, GError **error);

/* Tuning a captured build, and building with the result. */
#pragma once

#include "tune/run.h"
#include "tune/tune.h"

enum { SWT_PREDICTION_TRIALS = 2 }; /* the plain build and the predicted one */

/* Searches the folder that the setup names; without `options`, only checks what is predicted for it. Leaves
 * the tuned record there, and a compiler launcher for Make and CMake. `json` gets what `tune` gives, with
 * `speedup`, `files` (each with its `name`, `compiler` and `flags`), `link_flags`, `runs_on`, `launcher`, and
 * for a prediction the number of builds that it was `learnt_from`. */
bool swt_tune_build(const SwtRunSetup *setup, const SwtTuneOptions *options, cJSON *json, GError **error);

/* The path of the tuned record, for `level` or else for safe flags, that belongs to a row of the database's
 * runs; NULL for a run of anything but commands. The file need not exist. */
char *swt_tuned_build_of(const cJSON *run, SwtFlagLevel level);

/* The same for the latest build that was captured in, above or below this folder; or NULL. */
char *swt_tuned_build_find(const char *database_path, SwtFlagLevel level);

/* Tuning a captured build, and building with the result. */
#pragma once

#include "tune/run.h"
#include "tune/tune.h"

/* Searches the folder that the setup names, cuts the winner down to the flags that matter, and leaves the
 * tuned record there, with files for Make and CMake. `json` gets what `tune` gives, with `speedup`, `files`
 * (each with its `name`, `compiler` and `flags`), `link_flags`, `runs_on` and `exports`. */
bool swt_tune_build(const SwtRunSetup *setup, const SwtTuneOptions *options, cJSON *json, GError **error);

/* The path of the tuned record of the latest build that was captured in, above or below this folder; or NULL.
 */
char *swt_tuned_build_find(const char *database_path, SwtFlagLevel level);

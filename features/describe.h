/* All features of a kernel, a problem or a workload, as the JSON of `swarmtune features`: an object for each
 * kind and for the `input`, the `kernels`, and in `lacking` why a kind is missing. */
#pragma once

#include "features/extract.h"

/* Of a bare source file; `kernel` is NULL for all of its kernels. The features are stored, and recalled where
 * there is no LLVM. */
bool swt_describe_source(const char *database_path, const char *path, const char *options, const char *kernel,
                         cJSON *json, GError **error);

/* Of a configuration, as the evaluator's first work; they are stored. One that does not work only lacks the
 * dynamic kind. */
bool swt_describe_config(const SwtProber *prober, const SwtChoice *config, bool launches, cJSON *json,
                         GError **error);

/* Whether the stored settings pay in whole runs of an application, and keep its results. */
#pragma once

#include "capture/apply.h"

typedef struct {
    SwtApplyRequest apply;
    const char *const *files; /* that the application writes; NULL-terminated, or NULL */
    unsigned rounds;
} SwtProveRequest;

/* Runs the application alone and tuned, in turns, with no input. Stores which kernels `apply` is to leave
 * alone in this mode. Adds to `json`: `alone_ms` and `kernel_share`; the `kernels` that were changed, each
 * with its `kernel` and `verdict`; the `results`, each with its `name` and `verdict`; and where settings were
 * tried `tuned_ms`, `speedup` and its `speedup_low` and `speedup_high`, of those that are kept if any are. */
bool swt_prove(const SwtProveRequest *request, cJSON *json, GError **error);

/* Records a user's build and a run of its program, as a problem with commands. */
#pragma once

#include "base/json.h"

typedef struct {
    const char *build; /* a shell command, which is run here */
    char *const *command;
    char *const *other_runs;  /* shell commands for further inputs; NULL-terminated, or NULL */
    const char *architecture; /* as swt_compiler_choices takes it */
    const char *folder;       /* new or empty; a failure leaves it empty */
} SwtBuildCapture;

/* Adds the `program`, and its hot `files` and `functions` with their `name` and `share`. */
bool swt_capture_build(const SwtBuildCapture *request, cJSON *json, GError **error);

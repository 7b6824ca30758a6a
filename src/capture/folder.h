/* Captures an application's launches into a folder, which only the user can read. */
#pragma once

#include "base/json.h"
#include "capture/run.h"

typedef struct {
    SwtApplicationCommand command;
    const char *folder; /* new or empty */
    guint64 byte_limit;
    unsigned launches_per_kernel;
} SwtCaptureRequest;

/* Runs the application. Sets `status` as waitpid does, and adds its `exit_status` and the members of
 * capture.json to `json`. */
bool swt_capture(const SwtCaptureRequest *request, int *status, cJSON *json, GError **error);

/* As swt_capture, for another input: it goes into a new folder inside one that has a capture, whose index
 * gets its kernels. `json` has them too, with their shares of all inputs' time. */
bool swt_capture_add(const SwtCaptureRequest *request, int *status, cJSON *json, GError **error);

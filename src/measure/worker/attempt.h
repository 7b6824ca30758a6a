/* A T1 configuration's turn on the device: launch, verify, time. */
#pragma once

#include "measure/worker/baseline.h"

/* Serves a SWT_REQUEST_ATTEMPT. `timing` needs only its data. A kernel's faults go into its trial, and its
 * aftermath says what they mean for the worker. Fails for trouble with the machine, and with SWT_ERROR_INPUT
 * for a problem whose results cannot be verified. */
bool swt_attempt(SwtRig *rig, SwtTiming timing, const SwtMessage *message, GError **error);

/* One configuration's turn on the device: launch, verify, time. */
#pragma once

#include "worker/baseline.h"

/* Serves a SWT_REQUEST_ATTEMPT. A kernel's faults go into the trial, and `aftermath` says what they mean for
 * the worker. Fails only for trouble with the machine. */
bool swt_attempt(SwtRig *rig, const SwtMessage *message, SwtTrial *trial, SwtAftermath *aftermath,
                 GError **error);

/* `train --kernels`. */
#pragma once

#include "cli/sessions.h"

/* Measures the training kernels on each device of `setup`, and reports how well new kernels are predicted. */
bool swt_train_kernels(SwtInvocation *invocation, const SwtRunSetup *setup, GError **error);

/* What capture, tune and apply do for a program's build, where they otherwise serve its kernels. */
#pragma once

#include "capture/compiler/capture.h"
#include "cli/sessions.h"
#include "tune/tune.h"

bool swt_builds_capture(SwtInvocation *invocation, const SwtBuildCapture *request, GError **error);

bool swt_builds_tune(SwtInvocation *invocation, const SwtRunSetup *setup, const SwtTuneOptions *options,
                     GError **error);

/* Where a tuned build lies here and is still as it was captured, sets this process's environment so that the
 * compilers of its children use the result. `log` then gets the path to give to swt_builds_report. */
bool swt_builds_apply(const SwtInvocation *invocation, SwtFlagLevel level, char **log, GError **error);

/* Adds the number of `compilations` that were changed, and returns it. */
size_t swt_builds_report(SwtInvocation *invocation, const char *log);

/* `tune`, as a campaign runs it. */
#pragma once

#include "cli/command.h"

typedef enum {
    SWT_TUNE_AS_TYPED,
    SWT_TUNE_IN_CAMPAIGN, /* a time limit counts what earlier runs have spent */
    SWT_TUNE_CHECK_ONLY,  /* the options, the problem and the devices */
} SwtTuneMode;

extern const SwtCommand swt_tune_command;

bool swt_tune_run(SwtInvocation *invocation, SwtTuneMode mode, GError **error);

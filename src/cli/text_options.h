/* For `run` commands whose options are plain texts, the first of them the workload's settings. */
#pragma once

#include "cli/execution.h"

typedef struct {
    const char *name, *value, *help;
} SwtTextOption;

/* Parses as swt_execution_parse does, and returns each option's text or NULL, in their order. `flag` is one
 * more option, or NULL. */
GPtrArray *swt_text_options_parse(SwtExecution *execution, SwtInvocation *invocation,
                                  const SwtTextOption *options, size_t count, const GOptionEntry *flag,
                                  GError **error);

/* "NAME=VALUE" for those of the first `count` options that were given. */
GStrv swt_text_options_settings(const SwtTextOption *options, char *const *texts, size_t count);

/* `predict` for captured kernels. */
#pragma once

#include "cli/sessions.h"

/* Whether `path` is a folder of captured problems, or one of them. */
bool swt_path_is_captured(const char *path);

/* `shapes` and `least_share` are the texts of --shapes and --min-share, or NULL. */
bool swt_predict_kernels(SwtInvocation *invocation, const SwtRunSetup *setup, const char *shapes,
                         const char *least_share, GError **error);

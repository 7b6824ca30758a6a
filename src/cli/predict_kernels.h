/* `predict` for captured kernels. */
#pragma once

#include "cli/sessions.h"

/* Whether `path` is a folder of captured problems, or one of them. */
bool swt_path_is_captured(const char *path);

/* `shapes` is the text of --shapes, or NULL. */
bool swt_predict_kernels(SwtInvocation *invocation, const SwtSessionWords *words, const char *shapes,
                         GError **error);

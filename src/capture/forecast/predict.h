/* Predicts for the launches of a captured folder, or for one of them. */
#pragma once

#include "capture/walk.h"

/* Whether `path` is a folder of captured problems, or one of them. */
bool swt_path_is_captured(const char *path);

/* `folder` is not open yet, and may be a single problem. Counts the predictions that were `stored`. A whole
 * folder's JSON also gets the `speedup`. */
bool swt_predict_kernels(SwtFolder *folder, unsigned *stored, GError **error);

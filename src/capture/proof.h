/* Whether a captured kernel's results can depend on its work-group, on the session's device. */
#pragma once

#include "base/feature_list.h"
#include "tune/session.h"

/* Analyses the code that the driver sees, and stores the proof or the lack of one. Without the analyser, what
 * is stored stands. `features` are the static ones. Sets `reason`, a constant, to NULL where results cannot
 * depend on the work-group; with `reads_group`, as long as the kernel sees the ids and sizes of its own. */
bool swt_captured_judge(SwtSession *session, const SwtFeatures *features, const char **reason,
                        bool *reads_group, GError **error);

/* Whether a captured kernel's results can depend on its work-group, on the session's device. */
#pragma once

#include "base/feature_list.h"
#include "db/proofs.h"
#include "tune/session.h"

/* Analyses the code that the driver sees, and stores the proof or the lack of one. Without the analyser, what
 * is stored stands. `features` are the static ones. Sets `reason`, a constant, to NULL where results cannot
 * depend on the work-group; if the `proof` says that it reads its group, as long as it sees the ids and sizes
 * of its own. */
bool swt_captured_judge(SwtSession *session, const SwtFeatures *features, const char **reason,
                        SwtProof *proof, GError **error);

/* Whether such a reason is one that `--flags fast` lifts. */
bool swt_reason_is_rounding(const char *reason);

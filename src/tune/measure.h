/* Verifying and timing configurations of the user's choice. */
#pragma once

#include "tune/session.h"

/* Gives the session an entry for each of `configs`, an array of valid configurations, in their order; all are
 * measured afresh, interleaved. With `rounds` 0, there are as many as a few seconds allow. Results that a
 * user will rely on should be checked for races. */
bool swt_measure(SwtSession *session, const GPtrArray *configs, size_t rounds, bool checks_races,
                 GError **error);

/* Finding out on which other sizes a run's leaders are right, so that they can be predicted for those. */
#pragma once

#include "tune/session.h"

/* After the run has ended: stores the coverage of the winner, and of the next best while that takes a small
 * share of the run's time. One whose stored coverage has the run's size is passed over. So is one
 * whose check the time limit cuts short, which is then not predicted for other sizes. */
bool swt_other_sizes_check(SwtSession *session, GError **error);

/* How much of the time limit to keep for that. */
double swt_other_sizes_reserve_s(const SwtSession *session);

/* Choosing the winner of a search. */
#pragma once

#include "tune/session.h"

/* Re-measures the finalists and the default, interleaved, until none can be noticeably faster than the
 * leader, and sets the session's best. Where the stored finals already cover every trial, it measures
 * nothing. */
bool swt_finals_run(SwtSession *session, GError **error);

/* How much of a time limit to keep for them. */
double swt_finals_reserve_s(double time_limit_s);

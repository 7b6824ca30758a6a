/* Choosing the winner of a search. */
#pragma once

#include "tune/session.h"

/* Re-measures the finalists and the default, interleaved, until none can be noticeably faster than the
 * leader, and sets the session's best. Where the stored finals already cover every trial, it times
 * nothing. Either way the best is verified under contention, and one that fails there gives way to the next.
 */
bool swt_finals_run(SwtSession *session, GError **error);

/* Near the end of a search, begins what the checks of its likely winners need. */
void swt_finals_look_ahead(const SwtSession *session);

/* How much of the time limit to keep for them; none until something has run. */
double swt_finals_reserve_s(const SwtSession *session);

/* Whether a searched entry that beats the session's best may replace it. A winner stays where no time is left
 * for new finals, unless the rival is clearly faster: then those are held anyway. */
bool swt_finals_allow_rival(const SwtSession *session, const SwtEntry *rival);

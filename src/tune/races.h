/* The last check of a configuration that is about to win: whether its result survives contention. */
#pragma once

#include "tune/session.h"

/* Begins the analyses that the check of an entry needs, in threads; not on a processor, whose times they
 * would disturb. */
void swt_races_look_ahead(const SwtSession *session, SwtEntry *entry);

/* Sets the entry's `is_race_free`, or else replaces `trial` by its failure. It may cost a build. Call
 * swt_rounds_start_afresh before. */
bool swt_races_check(SwtSession *session, SwtEntry *entry, SwtTrial *trial, GError **error);

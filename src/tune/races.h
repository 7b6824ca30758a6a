/* The last check of a configuration that is about to win: whether its result survives contention. */
#pragma once

#include "tune/session.h"

/* What one run's checks have found. All but the session starts zeroed. */
typedef struct {
    SwtSession *session;
    const SwtEntry *passed; /* the latest to do so */
    size_t failures;
    GPtrArray *recent; /* the entries that have failed since others were last suspected */
} SwtRaces;

void swt_races_clear(SwtRaces *races);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SwtRaces, swt_races_clear)

/* Replaces `trial` by the failure, if the entry has one. A check costs a build, so after a few failures the
 * entries that have all the values which those share become suspects. Call swt_rounds_start_afresh before. */
bool swt_races_check(SwtRaces *races, SwtEntry *entry, SwtTrial *trial, GError **error);

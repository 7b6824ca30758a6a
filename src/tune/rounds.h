/* Interleaved re-measurement: in each round, every active contender is launched a few times and verified. */
#pragma once

#include "tune/session.h"

typedef struct {
    SwtEntry *entry;
    bool is_active;    /* takes part in the next round */
    SwtTrial trial;    /* all its samples so far, or its failure */
    GArray *rounds_ms; /* by round: its median, or NAN where it sat out */
    size_t rounds_taken;
} SwtContender;

typedef struct {
    SwtSession *session;
    GPtrArray *contenders;
    size_t round; /* how many were run */
} SwtRounds;

/* Drops all that is under way, and hands the device to a fresh worker. */
void swt_rounds_start_afresh(SwtSession *session);

void swt_rounds_init(SwtRounds *rounds, SwtSession *session);
void swt_rounds_clear(SwtRounds *rounds);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SwtRounds, swt_rounds_clear)

/* The entry's contender, which is added if it has none. */
SwtContender *swt_rounds_enter(SwtRounds *rounds, SwtEntry *entry);

/* A contender that fails stays inactive. */
bool swt_rounds_run(SwtRounds *rounds, GError **error);

/* Gives a contender's entry the re-measured trial, with its confidence interval, if it took a round. */
bool swt_rounds_settle(SwtRounds *rounds, SwtContender *contender, SwtStage stage, GError **error);

/* Runs searches on a table of recorded outcomes, without a device. */
#pragma once

#include "search/config_map.h"
#include "search/search.h"
#include "search/table.h"

typedef struct {
    /* Set by the caller. */
    SwtSearchOptions options; /* only the strategy and the first seed */
    guint64 budget;           /* 0 for none; without `seconds` too, a run lasts until the search settles */
    guint64 parallel;         /* proposals that await their outcomes at once; at least 1 */
    bool is_timed;  /* those are built side by side, in their recorded times, and then launched in turn */
    double seconds; /* the length of a timed run; 0 for none */

    SwtTable *table;
    SwtSpace *space;
    SwtConfigMap *lines; /* by configuration: its element of the table's `lines`, which tells its row */
    GArray *priors;
    SwtMetric objectives[SWT_MAX_OBJECTIVES];
    size_t row_count;       /* of the chosen input */
    double optimum;         /* its best time */
    double failed_build_ms; /* for the rows that failed: the mean of the others */
} SwtReplay;

/* `input` chooses among a table's several, `objectives` has names between commas, and `priors` are the paths
 * of more tables; each may be NULL. Clear the replay even after a failure. */
bool swt_replay_read(SwtReplay *replay, const char *path, const char *input, const char *objectives,
                     char **priors, GError **error);
void swt_replay_clear(SwtReplay *replay);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SwtReplay, swt_replay_clear)

typedef struct {
    GArray *rows;    /* size_t: the table's rows that one search measured, in order */
    GArray *seconds; /* double: when each outcome was known, in a timed run */
} SwtReplayRun;

SwtReplayRun *swt_replay_run(const SwtReplay *replay, guint64 seed, GError **error);
void swt_replay_run_free(SwtReplayRun *run);

/* When a timed run first had that fraction of the optimum's speed; INFINITY if it never did. */
double swt_replay_seconds_to(const SwtReplay *replay, const SwtReplayRun *run, double fraction);

/* The optimum's time over the best time in the first `count` rows; 0 when all of them failed. */
double swt_replay_fraction(const SwtReplay *replay, const GArray *rows, size_t count);

/* The rows that no other of `rows` dominates. */
GArray *swt_replay_front(const SwtReplay *replay, const GArray *rows);

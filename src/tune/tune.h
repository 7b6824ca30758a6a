/* The tuning loop: budget, reuse, and feeding the workers. */
#pragma once

#include "tune/session.h"

#include <math.h>

/* Where neither `budget` nor `seconds` is given, the problem's Budget holds; without one, the search stops
 * when it has settled. */
typedef struct {
    const char *strategy; /* NULL: the problem's, else the swarm */
    guint64 seed;
    double budget, seconds;          /* NAN when not given */
    bool counts_earlier_runs;        /* a time limit is for all runs of the search together */
    bool only_searches;              /* no finals, and no checks for races or of other sizes */
    const char *const *prior_tables; /* NULL-terminated paths, or NULL */
} SwtTuneOptions;

#define SWT_TUNE_DEFAULTS ((SwtTuneOptions){.seed = 1, .budget = NAN, .seconds = NAN})

/* Searches, re-measures the finalists and stores all. The session keeps the trials, also on failure; its best
 * is NULL when no configuration succeeded within the limits. */
bool swt_tune(SwtSession *session, const SwtTuneOptions *options, GError **error);

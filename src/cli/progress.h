/* A run's progress on standard error: one line that is redrawn on a terminal, a line now and then elsewhere.
 * Runs that go on at once share the terminal's line. Whoever holds the lock of standard output is not
 * disturbed by it. */
#pragma once

#include "tune/session.h"

typedef struct {
    GPtrArray *lines; /* NULL, or the latest texts of the runs that go on at once, of which this has `line` */
    size_t line;
    double shown_s;       /* when the last line was shown */
    double first_trial_s; /* when the first trial was seen, which is where the pace is counted from */
    size_t first_trials;
} SwtProgress;

/* A session's on_progress, with an SwtProgress as its data. */
void swt_progress_show(const SwtSession *session, void *data);
void swt_progress_clear(SwtProgress *progress);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SwtProgress, swt_progress_clear)

/* Clears the terminal's line, before anything else is printed. */
void swt_progress_end(void);

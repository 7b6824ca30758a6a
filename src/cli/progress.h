/* A run's progress on standard error: one line that is redrawn on a terminal, a line now and then elsewhere.
 */
#pragma once

#include "tune/session.h"

typedef struct {
    double shown_s;       /* when the last line was shown */
    double first_trial_s; /* when the first trial was seen, which is where the pace is counted from */
    size_t first_trials;
} SwtProgress;

/* A session's on_progress, with a zeroed SwtProgress as its data. */
void swt_progress_show(const SwtSession *session, void *data);

/* Clears the terminal's line, before anything else is printed. */
void swt_progress_end(void);

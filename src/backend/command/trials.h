/* Builds, runs, checks and times the configurations of a problem with commands. */
#pragma once

#include "base/trial.h"
#include "problem/problem.h"

#include <stdatomic.h>

typedef struct SwtCommandTrials SwtCommandTrials;

/* All must last as long as the trials. */
typedef struct {
    const SwtProblem *problem;
    const char *folder;   /* empty, and theirs alone */
    double run_timeout_s; /* NAN: follows the default's time */
    double build_timeout_s;
    double tolerance; /* NAN: none */
    const atomic_bool *is_cancelled;
    bool times_builds; /* so they get no cache */
} SwtCommandSetup;

SwtCommandTrials *swt_command_trials_new(SwtCommandSetup setup);
void swt_command_trials_free(SwtCommandTrials *trials);

/* Any number of threads may call it. The first call runs the default, and fails if that does not work or
 * leaves nothing to compare. With `is_repeated` there is one run on each input. Without, code that was tried
 * gets its earlier trial, and a time that rivals `best_ms` gets more runs. The log of a success is what
 * Measure prints. */
bool swt_command_try(SwtCommandTrials *trials, const SwtChoice *config, bool is_repeated, double best_ms,
                     SwtTrial *trial, GError **error);

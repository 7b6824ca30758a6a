/* What the commands that run sessions share: their options, and showing what happens. */
#pragma once

#include "cli/command.h"
#include "tune/run.h"

typedef struct {
    SwtRunSetup setup;                        /* owns its lists */
    cJSON *json;                              /* the command's, with --json; else NULL */
    void (*print)(const SwtSession *session); /* a result for people, or NULL */
} SwtCommandRun;

void swt_command_run_clear(SwtCommandRun *run);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SwtCommandRun, swt_command_run_clear)

/* Parses the command's `own` options together with the common ones, into a run that has only its `print`. */
bool swt_sessions_parse(SwtInvocation *invocation, const GOptionEntry *own, SwtCommandRun *run,
                        GError **error);

/* For a command that has parsed fewer of the common options itself: sets all but the lists. */
bool swt_sessions_set_up(const SwtInvocation *invocation, const char *flags, const char *workers,
                         SwtCommandRun *run, GError **error);

/* What `tune` and `measure` share: their common options, and a session for each device and input. */
#pragma once

#include "cli/command.h"
#include "measure/cluster/cluster.h"
#include "tune/session.h"

/* How several devices are used. Those that work at once share a search if they are identical. */
typedef enum {
    SWT_ONE_AT_A_TIME,      /* and only this process's */
    SWT_FIRST_KIND_AT_ONCE, /* the first and its like */
    SWT_ALL_AT_ONCE,        /* each kind in a thread of its own, in which the task runs */
} SwtSpreading;

typedef struct {
    char **devices, **sizes, **inputs, **settings, **baseline_per, **objectives, **limits;
    char *flags, *timeout, *build_timeout, *tolerance, *workers;
    gboolean cold_cache;
    SwtSpreading spreading;
    bool recalls_goal; /* as in SwtSessionOptions */
    bool only_reads;   /* the task stores nothing */
    bool only_checks;  /* the options, the inputs and the devices; no session is run */
} SwtSessionWords;

void swt_session_words_clear(SwtSessionWords *words);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SwtSessionWords, swt_session_words_clear)

/* Parses the command's `own` options together with the common ones. */
bool swt_sessions_parse(SwtInvocation *invocation, const GOptionEntry *own, SwtSessionWords *words,
                        GError **error);

/* Reads --flags; NULL is the default. */
bool swt_flags_option(const char *text, SwtFlagLevel *level, GError **error);

/* The valid configuration that --config means: the default, but for what `text` sets. Free it with g_free. */
SwtChoice *swt_config_option(const SwtProblem *problem, const char *text, GError **error);

/* Does a command's work in an open session, and reports it into `json`, or for people when that is NULL. */
typedef bool (*SwtSessionTask)(SwtSession *session, cJSON *json, const void *data, GError **error);

/* Runs the task for each size or input on each device. The JSON of several goes into
 * "runs". One that has no answer does not stop the others. */
bool swt_sessions_run(SwtInvocation *invocation, const SwtSessionWords *words, SwtSessionTask task,
                      const void *data, GError **error);

/* The same for the problem at `path`, as a step of another command. The task always reports into `json`. */
bool swt_sessions_run_step(const SwtInvocation *whole, char *path, cJSON *json, const SwtSessionWords *words,
                           SwtSessionTask task, const void *data, GError **error);

/* Where the failure of one run among several is only that it has no answer, notes and clears it. */
bool swt_sessions_forgive(GError **failure);

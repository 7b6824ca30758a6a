/* What `tune` and `measure` share: their common options, and a session for each device and input. */
#pragma once

#include "cli/command.h"
#include "tune/session.h"

typedef struct {
    char **devices, **sizes, **inputs, **settings, **baseline_per, **objectives, **limits;
    char *flags, *timeout, *build_timeout, *tolerance, *workers;
    gboolean cold_cache;
    bool only_reads; /* the task stores nothing */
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

/* Runs the task for each size or input on each device, one after another. The JSON of several goes into
 * "runs". One that has no answer does not stop the others. */
bool swt_sessions_run(SwtInvocation *invocation, const SwtSessionWords *words, SwtSessionTask task,
                      const void *data, GError **error);

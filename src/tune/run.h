/* A run: a task that is done in a session for each input on each device. Any thread may carry one out, also
 * beside others. It prints nothing and handles no signals. */
#pragma once

#include "measure/cluster/cluster.h"
#include "tune/session.h"

/* How several devices are used. Those that work at once share a search if they are identical. */
typedef enum {
    SWT_ONE_AT_A_TIME,      /* and only this process's */
    SWT_FIRST_KIND_AT_ONCE, /* the first and its like */
    SWT_ALL_AT_ONCE,        /* each kind in a thread of its own, which calls the task and the observer */
} SwtSpreading;

/* It owns nothing. Lists are NULL-terminated, or NULL. */
typedef struct {
    SwtTargetWords target;
    const char *const *sizes, *const *inputs; /* each in turn is the target's `size` or `input` */
    const char *const *devices;               /* as tune/device_choice.h reads them */
    const char *database_path;                /* NULL: the user's */
    SwtSessionOptions options;
    SwtSpreading spreading;
    bool only_reads;     /* the task stores nothing */
    bool forgets;        /* the database is a temporary one */
    bool skips_training; /* the models are trained when they are next needed */
    bool only_checks;    /* the inputs and the devices; no session is run */
    SwtCluster *cluster; /* NULL: this process's devices */
    SwtObserver observer;
} SwtRunSetup;

/* The defaults for a problem, which is named as in SwtTargetWords. */
SwtRunSetup swt_run_setup(const char *problem);

/* Reads none, safe or fast; NULL is safe. */
bool swt_flags_option(const char *text, SwtFlagLevel *level, GError **error);

/* Works in an open session, and reports into `json` unless that is NULL. tune/tasks.h has the usual ones. */
typedef bool (*SwtSessionTask)(SwtSession *session, cJSON *json, const void *data, GError **error);

/* Carries out a run, and retrains on what it stored. `json` may be NULL; that of several sessions goes into
 * its "runs". It is for printing: numbers and trials are raw text in it. A session that has no answer does
 * not stop the others. */
bool swt_sessions_run(const SwtRunSetup *setup, SwtSessionTask task, const void *data, cJSON *json,
                      GError **error);

/* Where the failure of one run among several is only that it has no answer, notes and clears it. */
bool swt_sessions_forgive(SwtNotes notes, GError **failure);

/* Brings the stored models up to date with changed results. A failure is only noted: the results are safe. */
void swt_retrain(SwtDatabase *database, SwtNotes notes);

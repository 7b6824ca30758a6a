/* One problem on one kind of device: its workers, what the database knows of it, and the trials of the
 * present run.
 */
#pragma once

#include "db/database.h"
#include "features/extract.h"
#include "measure/target.h"
#include "predict/advice.h"
#include "results/goal.h"
#include "search/search.h"
#include "tune/recorder.h"
#include "tune/shared_best.h"

#include <stdatomic.h>

typedef struct {
    SwtFlagLevel flags;
    double launch_timeout_s; /* NAN: follows the baseline's time */
    double build_timeout_s;
    double tolerance; /* NAN: the problem's */
    bool cold_cache;
    bool recalls_goal; /* objectives, limits and tolerance are those that the problem was tuned with, unless
                          given */
    bool is_fresh;     /* no stored trial is reused */
    size_t samples;    /* timed launches of each searched configuration; 0: as many as it deserves */
    size_t max_workers;
    const char *const *baseline_per, *const *objectives, *const *limits; /* each NULL-terminated, or NULL */
} SwtSessionOptions;

/* A configuration that the run has tried or reused. */
typedef struct {
    SwtChoice *config;
    bool is_done; /* the rest is set */
    SwtTrial trial;
    double *metrics; /* the problem's named ones; NAN where not known */
    SwtOutcome outcome;
    SwtStage stage;
    const SwtMemberDevice *site; /* where it was tried, if that is one of several devices */
    GThread *analysis;           /* under way for tune/races.h, or NULL */
    cJSON *findings;             /* what it gave */
    bool is_race_free;           /* it has passed tune/races.h in this run */
    bool is_suspect;             /* others have a race, and no time was left to check it */
    gint64 stored_id;            /* of the reused trial; 0 for one measured in this run */
} SwtEntry;

typedef struct SwtSession SwtSession;

typedef enum {
    SWT_EVENT_START,    /* the session is open */
    SWT_EVENT_PROGRESS, /* comes often */
    SWT_EVENT_RESULT,   /* what the task has found is complete */
    SWT_EVENT_END,
} SwtSessionEvent;

/* How a caller follows and stops sessions. Each member may be left out. */
typedef struct {
    SwtNotes notes;
    void (*on_event)(const SwtSession *session, SwtSessionEvent event, void *data);
    void *data;
    const atomic_bool *is_cancelled; /* any thread or a signal handler may set it; results so far are kept */
    /* A new trial has succeeded, and its named metrics that have no formula may be set. */
    void (*on_timed)(const SwtSession *session, SwtEntry *entry, void *data);
    void (*on_trial)(const SwtSession *session, const SwtEntry *entry, bool is_reused,
                     void *data); /* it is done, or again */
    SwtInspector inspector;       /* what it thinks of stored trials is unknown, so the run is fresh */
} SwtObserver;

typedef enum {
    SWT_GUIDANCE_NONE,
    SWT_GUIDANCE_CLAIMED,  /* `config` is to be tried, and the search has been told */
    SWT_GUIDANCE_FINISHED, /* nothing is left that could work */
} SwtGuidance;

/* What is known of a kind of target, for a search to follow. */
typedef struct {
    /* Asked before each of the search's own proposals. */
    SwtGuidance (*propose)(const SwtSession *session, SwtSearch *search, double budget, SwtChoice *config);
    /* After the finals: may crown another entry as the session's best. Or NULL. */
    bool (*refine)(SwtSession *session, GError **error);
    bool needs_default; /* nothing can be verified where the default configuration fails */
} SwtGuide;

struct SwtSession {
    /* Set by the caller before swt_session_open. The session owns the target and the evaluator. */
    SwtTargetWords target_words; /* what it was loaded from */
    SwtTarget *target;
    SwtEvaluator *evaluator;
    SwtDatabase *database;
    SwtDeviceInfo device;
    size_t device_count;        /* of identical ones */
    SwtSharedBest *shared_best; /* shared with the sessions on unlike devices that run meanwhile, or NULL */
    size_t place;               /* among those */
    bool is_in_series;          /* the user tunes several inputs at once, and so probably wants predictions */
    gint64 start_us;
    const SwtObserver *observer;

    const SwtProblem *problem; /* the target's */
    const SwtGuide *guide;     /* may be set before a search */
    SwtGoal *goal;
    SwtSubject subject;
    SwtEvaluatorSettings settings;
    GPtrArray *entries; /* SwtEntry, in the order of their proposal */
    SwtEntry *best, *default_entry;
    const SwtMemberDevice *finals_site; /* where all was re-measured, if that is one of several devices */
    size_t measured, reused, failed;
    double expected_trials, time_limit_s; /* INFINITY when not known */
    double restart_s; /* what a workload's fresh worker takes to load its input and verify a first result */
    double finals_s;  /* what the last finals took; INFINITY before any */
    double sizes_reserve_s; /* of the limit, for tune/other_sizes.h */
    bool is_fresh, only_searches, stops_by_itself, is_remeasuring;
    bool has_new_goal;  /* the stored finalists were chosen under other objectives or limits */
    const char *ending; /* as SwtRunEnd has it */
    char *failure_log;  /* of the first failure that had one */

    SwtAdvice advice;    /* what is predicted, where a task has asked */
    GPtrArray *warnings; /* about the result */

    GArray *stored;
    GHashTable *known; /* the stored trials that can be reused, by their configurations' bytes */
    gint64 run;
    SwtRecorder *recorder;
};

/* Adds the device's flags to the problem and gives it to the workers. */
bool swt_session_open(SwtSession *session, const SwtSessionOptions *options, GError **error);
void swt_session_clear(SwtSession *session);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SwtSession, swt_session_clear)

/* Reads the stored trials, and takes the baselines from them. */
bool swt_session_recall(SwtSession *session, const char *search_key, GError **error);

/* Records the run's start. `start` needs only its command and what describes a search. From here to
 * swt_session_end_run, the database is the recorder's. */
bool swt_session_start_run(SwtSession *session, SwtRunStart start, GError **error);

/* The parameters with their value lists, as JSON. */
char *swt_session_parameters(const SwtSession *session);

/* Commits all, and records the run's end with its best configuration and Pareto front. Unless the run has
 * `finished`, `error` already holds why, and keeps it. */
bool swt_session_end_run(SwtSession *session, bool finished, GError **error);

/* The stored trial that stands for `config`, or NULL. */
const SwtStoredTrial *swt_session_known(const SwtSession *session, const SwtChoice *config);

/* The reusable trial to build on: a winner if there is one, and the fastest. NULL when none succeeded. */
const SwtStoredTrial *swt_session_champion(const SwtSession *session);

/* Appends an entry that awaits its trial. */
SwtEntry *swt_session_add(SwtSession *session, const SwtChoice *config);

/* The first entry of `config`, or NULL. */
SwtEntry *swt_session_find(const SwtSession *session, const SwtChoice *config);

/* Give an entry its trial, which the session takes over, or a stored one; and record that. */
bool swt_session_settle(SwtSession *session, SwtEntry *entry, SwtTrial *trial, SwtStage stage,
                        GError **error);
bool swt_session_reuse(SwtSession *session, SwtEntry *entry, const SwtStoredTrial *stored, GError **error);

/* Lets the workers work for a moment, at most until `until_us`. Fails when the run is cancelled. */
bool swt_session_work(SwtSession *session, gint64 until_us, GError **error);

SwtProber swt_session_prober(SwtSession *session);
void swt_session_tell(const SwtSession *session, SwtSessionEvent event);
bool swt_session_is_cancelled(const SwtSession *session);
SwtCapacity swt_session_capacity(const SwtSession *session);
double swt_session_elapsed_s(const SwtSession *session);

/* The elapsed time at which the workers must be done, to keep the time limit; or INFINITY. */
double swt_session_end_s(const SwtSession *session);

/* The monotonic clock at an elapsed time, which may be INFINITY. */
gint64 swt_session_clock_us(const SwtSession *session, double elapsed_s);

/* The entries that succeeded within the limits, best first: by each objective in turn, then by time. */
GPtrArray *swt_session_ranking(const SwtSession *session);

/* Those of them that no other dominates, in the same order. */
GPtrArray *swt_session_front(const SwtSession *session);

bool swt_entry_is_feasible(const SwtEntry *entry);
int swt_entry_compare(const SwtEntry *left, const SwtEntry *right);

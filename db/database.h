/* The results database: opening it, and all that a tuning run reads and writes. */
#pragma once

#include "base/device.h"
#include "base/error.h"
#include "base/trial.h"

typedef struct SwtDatabase SwtDatabase;

typedef enum {
    SWT_DATABASE_READ,      /* never writes; a missing file reads as an empty database */
    SWT_DATABASE_WRITE,     /* creates the file and its folders, and migrates an older one */
    SWT_DATABASE_TEMPORARY, /* starts empty, whatever the path, and is lost when it is closed */
} SwtDatabaseMode;

/* `path`; when that is NULL, $SWARMTUNE_DB, else swarmtune/results.db in the XDG data directory. */
char *swt_database_choose_path(const char *path);

/* Opens that file. A newer, foreign or damaged file is refused untouched. One thread uses the handle at a
 * time. */
SwtDatabase *swt_database_open(const char *path, SwtDatabaseMode mode, GError **error);
void swt_database_close(SwtDatabase *database);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwtDatabase, swt_database_close)

const char *swt_database_path(const SwtDatabase *database);

/* With its name, what tells a problem from others; see db/identity.h. Any field may be NULL. */
typedef struct {
    const char *path;               /* of its file, absolute; NULL for a workload */
    const char *parameters;         /* JSON: an object of value lists, in the file's order */
    const char *first_config;       /* the key of the configuration that others are compared with */
    const char *language, *backend; /* NULL is "opencl" */
} SwtIdentity;

/* What is measured, where, and how. Results are reused only where the three keys and the device are equal. */
typedef struct {
    const char *problem_name, *kernel_name, *problem_key;
    const char *input_label, *input_key;
    const char *method_key; /* the way of verifying and timing */
    const SwtDeviceInfo *device;
    SwtIdentity identity;
} SwtSubject;

typedef enum {
    SWT_STAGE_SEARCH,   /* a few launches during a search */
    SWT_STAGE_FINALIST, /* re-measured beside the other finalists */
    SWT_STAGE_WINNER,   /* the finalist that a run chose as the fastest, under no limits */
    SWT_STAGE_MEASURE,  /* asked for by `measure`: changes a stored result only by failing, or by being the
                           first */
} SwtStage;

/* A configuration's current result: its latest trial, but for the rule of SWT_STAGE_MEASURE. */
typedef struct {
    gint64 id;
    char *config; /* as swt_config_key writes it */
    SwtStage stage;
    SwtTrial trial; /* without `log` and samples */
    bool in_search; /* a run with the search key that was asked for has tried or reused the configuration */
    double cost;    /* above 0: what stands for the time under another objective; see results/goal.h */
    char *extra;    /* JSON: an object of named metrics; or NULL */
} SwtStoredTrial;

/* Whether `stored` succeeded and is a better answer than `other`, which may be NULL: a winner goes before any
 * other, since those times may be luck. */
static inline bool swt_stored_trial_beats(const SwtStoredTrial *stored, const SwtStoredTrial *other)
{
    if (stored->trial.status != SWT_STATUS_OK || !other)
        return stored->trial.status == SWT_STATUS_OK;
    if ((stored->stage == SWT_STAGE_WINNER) != (other->stage == SWT_STAGE_WINNER))
        return stored->stage == SWT_STAGE_WINNER;
    if (stored->cost != other->cost)
        return stored->cost < other->cost;
    return stored->trial.metrics[SWT_METRIC_TIME] < other->trial.metrics[SWT_METRIC_TIME];
}

/* The current results measured here for `subject`, never imported ones, in the order in which their
 * configurations were first tried: an array of SwtStoredTrial that frees its elements. The problem's own go
 * first; another's are added if it found `first_config` right, since both then judge alike. */
GArray *swt_database_known(SwtDatabase *database, const SwtSubject *subject, const char *search_key,
                           GError **error);

/* What a search was for. All is NULL where there was none. */
typedef struct {
    char *objectives, *limits; /* JSON: arrays of texts */
    char *chosen;              /* the key of its answer, if it was on this very subject; or NULL */
} SwtStoredGoal;

void swt_stored_goal_clear(SwtStoredGoal *goal);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SwtStoredGoal, swt_stored_goal_clear)

/* The goal of the problem's latest search: on this subject, else on its device and input, its device, or any.
 * `method_key` may be NULL. */
bool swt_database_goal(SwtDatabase *database, const SwtSubject *subject, SwtStoredGoal *goal, GError **error);

typedef struct {
    GPtrArray *configs; /* keys */
    GArray *times_ms;   /* doubles; INFINITY for a failure */
} SwtStoredTable;

/* Results to start from: a table for each of at most `limit` other subjects with the same problem key,
 * problem name or kernel name, imported ones included; the most alike first. One of over 20,000 results is
 * thinned to its fastest 2,000 and a sample. An array of SwtStoredTable that frees them. */
GPtrArray *swt_database_related(SwtDatabase *database, const SwtSubject *subject, size_t limit,
                                GError **error);

typedef struct {
    const char *command; /* "tune" or "measure" */
    const char *problem_path;
    const char *strategy; /* NULL for `measure` */
    guint64 seed;
    const char *search_key;        /* equal for runs that carry on one search; NULL for `measure` */
    const char *parameters;        /* JSON: an object of value lists, in the file's order */
    const char *default_config;    /* a key, or NULL */
    const char *objectives;        /* JSON: an array of names */
    const char *limits;            /* JSON: an array of texts */
    const char *recipe, *features; /* JSON, as predict/description.h makes it; or NULL */
} SwtRunStart;

/* Records a run and returns its id, or 0 on failure. */
gint64 swt_database_start_run(SwtDatabase *database, const SwtSubject *subject, const SwtRunStart *start,
                              GError **error);

/* One step of a run: a new trial, or the reuse of a stored one. */
typedef struct {
    gint64 reused_id; /* then only `elapsed_s` and `extra` are read */
    const char *config;
    SwtStage stage;
    const SwtTrial *trial;
    double elapsed_s;  /* since the run started */
    const char *extra; /* JSON: an object of named metrics, which a reused trial gains; or NULL */
} SwtRunStep;

/* Commits the steps together, or none of them. */
bool swt_database_add_steps(SwtDatabase *database, gint64 run, const SwtRunStep *steps, size_t count,
                            GError **error);

typedef struct {
    const char *config;
    const double *objectives; /* as many as the run has */
} SwtFrontPoint;

typedef struct {
    const char *ending; /* "budget", "time", "exhausted", "settled", "interrupted", "failed" or "measured" */
    const char *best_config;    /* the run's answer under its objectives and limits, or NULL */
    const SwtFrontPoint *front; /* its Pareto front */
    size_t front_count, objective_count;
} SwtRunEnd;

bool swt_database_end_run(SwtDatabase *database, gint64 run, const SwtRunEnd *end, GError **error);

/* Removes an earlier run that measured nothing, and says nothing that the ended `run` does not. */
bool swt_database_remove_repeat(SwtDatabase *database, gint64 run, GError **error);

/* Sets `settled` to whether the latest run of this search that ended did so as "settled". */
bool swt_database_search_settled(SwtDatabase *database, const SwtSubject *subject, const char *search_key,
                                 bool *settled, GError **error);

/* Gives the seconds that the runs of this search took up to their last trials, and whether one ran out of
 * time. */
bool swt_database_search_spent(SwtDatabase *database, const SwtSubject *subject, const char *search_key,
                               double *seconds, bool *ran_out, GError **error);

/* The configurations that wait for a worker, the programs that hold their code, and their baselines. */
#pragma once

#include "measure/worker/message.h"
#include "problem/launch.h"

typedef struct {
    GPtrArray *codes; /* SwtCode, in the order of their copies */
    bool is_built;
    GPid builder;
    double build_ms;
    unsigned opening; /* the latest for which it is known to be right */
} SwtProgram;

/* What all configurations with the same options and macros share. */
typedef struct {
    const char *key;
    SwtChoice *config; /* one of them */
    char *options;
    SwtProgram *program; /* NULL until a worker takes it on */
    size_t position;
    bool builds_alone; /* a combined program failed */
    bool is_retry;     /* its build ended a worker, which something else may be to blame for */
    SwtTrial failure;  /* of its build; ok otherwise */
} SwtCode;

typedef struct SwtJob SwtJob;

/* The configurations that must give the same output. */
typedef struct {
    unsigned number;
    SwtChoice *baseline; /* NULL while none is known, and with a reference kernel */
    SwtCode *baseline_code;
    const SwtJob *goes_first; /* the job that becomes the baseline if it runs; the others wait for it */
} SwtClass;

/* What the configurations of a class have in common. */
GBytes *swt_class_key(const SwtSpace *space, const bool *divides_classes, const SwtChoice *config);

/* Orders configurations by how many parameters differ from the default, then by how far. */
int swt_compare_nearness(const SwtProblem *problem, const SwtChoice *left, const SwtChoice *right);

/* The launch of a configuration. Returns NULL and fails the trial when the device cannot run it. */
SwtLaunch *swt_launch_for_device(const SwtProblem *problem, const SwtDeviceInfo *device,
                                 const SwtChoice *config, SwtTrial *trial);

struct SwtJob {
    size_t id;
    SwtChoice *config;
    SwtCode *code;
    SwtClass *class;
    SwtEffort effort;
    bool was_suspended; /* in an attempt, which was therefore repeated */
    bool is_retry;      /* it failed where something else may be to blame, so it needs a fresh worker */
    SwtTrial trial;
};

typedef struct {
    const SwtProblem *problem;
    SwtDeviceInfo device;
    bool is_workload;
    const bool *divides_classes; /* one a parameter */
    GQueue waiting, finished;    /* SwtJob */
    GHashTable *codes, *classes;
    GPtrArray *programs;
    unsigned opening; /* how often the problem was replaced */
    bool has_success;
    int combining_credit; /* programs are combined while this is above 0 */
} SwtJobs;

void swt_jobs_init(SwtJobs *jobs, const SwtProblem *problem, const SwtWorkerSettings *settings,
                   const bool *divides_classes, bool may_combine);
void swt_jobs_clear(SwtJobs *jobs);

/* Takes the same problem at another size, and keeps only the programs. No worker may hold a job or a program.
 */
void swt_jobs_reopen(SwtJobs *jobs, const SwtProblem *problem, const bool *divides_classes);

void swt_job_free(SwtJob *job);

/* Queues a job. One that cannot be launched on the device, or whose code is known not to build, finishes at
 * once. */
void swt_jobs_add(SwtJobs *jobs, size_t id, const SwtChoice *config, SwtEffort effort);

/* Makes `config` its class's baseline, unless the class has one. */
void swt_jobs_adopt_baseline(SwtJobs *jobs, const SwtChoice *config);
bool swt_jobs_has_baseline(SwtJobs *jobs, const SwtChoice *config);

/* How many waiting jobs have code that no worker has taken on. */
size_t swt_jobs_unbuilt(const SwtJobs *jobs);

/* Forms a program from the first code to build among the waiting jobs `from` a link on, and up to `limit` - 1
 * more; NULL when there is none. */
SwtProgram *swt_jobs_form_program(SwtJobs *jobs, const GList *from, size_t limit);

/* Ends a build. The codes of a combined program that failed go back to be built alone. */
void swt_jobs_end_build(SwtJobs *jobs, SwtProgram *program, const SwtTrial *outcome);

/* Gives up a build, so that its codes can be taken on again. */
void swt_jobs_abandon_build(SwtProgram *program);

/* Whether a waiting job can be launched now. Ask in the order of the queue. Even where no baseline is needed,
 * the first goes alone: it is the default, whose time sets the deadlines and shows which others are hopeless.
 */
bool swt_jobs_is_ready(const SwtJobs *jobs, SwtJob *job);

/* Moves a job that is not waiting to `finished`, with the result that is in its trial. */
void swt_jobs_finish(SwtJobs *jobs, SwtJob *job);

/* Drops the waiting jobs; and one that was taken from the queue. */
void swt_jobs_cancel_waiting(SwtJobs *jobs);
void swt_job_cancel(SwtJob *job);

/* The configurations of a program, after `first` if that is not NULL: the rows that workers are sent. */
GByteArray *swt_jobs_rows(const SwtJobs *jobs, const SwtChoice *first, const SwtProgram *program);

/* The outcome of trying one configuration. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef enum {
    SWT_STATUS_OK,
    SWT_STATUS_OVER_LIMIT,
    SWT_STATUS_BUILD_FAILED,
    SWT_STATUS_LAUNCH_FAILED,
    SWT_STATUS_WRONG_RESULT,
    SWT_STATUS_CRASHED,
    SWT_STATUS_TIMED_OUT,
    SWT_STATUS_COUNT,
} SwtStatus;

typedef enum {
    SWT_PHASE_PLAN, /* before any build: launch sizes against the device's limits */
    SWT_PHASE_BUILD,
    SWT_PHASE_LAUNCH,
    SWT_PHASE_VERIFY,
    SWT_PHASE_COUNT,
} SwtPhase;

typedef enum {
    SWT_METRIC_TIME,         /* ms: the median of the samples */
    SWT_METRIC_ERROR,        /* the largest relative difference from the expected output */
    SWT_METRIC_ENERGY,       /* J a launch */
    SWT_METRIC_BUILD_TIME,   /* ms */
    SWT_METRIC_LOCAL_MEMORY, /* bytes a work-group */
    SWT_METRIC_COUNT,
} SwtMetric;

/* Numbers that are not known are NAN. */
typedef struct {
    SwtStatus status;
    SwtPhase phase; /* where it failed */
    char *reason;   /* why it failed, in one line of UTF-8; NULL when it did not */
    char *log;      /* the compiler's or the worker's output for a failure, as UTF-8; the JSON of a command's
                       Measure; or NULL */
    double metrics[SWT_METRIC_COUNT];
    double *samples_ms;
    size_t sample_count;
    double low_ms, high_ms; /* the 95% confidence interval of the time, for re-measured trials */
    double deadline_s;      /* the deadline that a timed-out trial missed */
    double checksum;        /* of a wrong output: configurations that agree have nearly equal ones */
} SwtTrial;

/* A successful trial with nothing known. */
SwtTrial swt_trial_empty(void);

/* A copy with its own texts and samples. What memory does not suffice for is left out. */
SwtTrial swt_trial_copy(const SwtTrial *trial);

/* Makes the trial a failure, with a printf-style reason. */
void swt_trial_fail(SwtTrial *trial, SwtStatus status, SwtPhase phase, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/* Appends a sample and sets the time to the samples' median. They do not stay in order. */
void swt_trial_add_sample(SwtTrial *trial, double ms);

/* Releases `reason`, `log` and `samples_ms` with free(), and leaves the trial empty. */
void swt_trial_clear(SwtTrial *trial);

/* The names that JSON and the database use, by enumeration value. */
extern const char *const swt_status_names[SWT_STATUS_COUNT];
extern const char *const swt_phase_names[SWT_PHASE_COUNT];
extern const char *const swt_metric_names[SWT_METRIC_COUNT];

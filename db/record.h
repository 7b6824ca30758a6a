/* Private to db/: the rows that tuning and importing both write, inside the caller's transaction. */
#pragma once

#include "db/connection.h"

enum { SWT_STAGE_COUNT = SWT_STAGE_MEASURE + 1 };
extern const char *const swt_stage_names[SWT_STAGE_COUNT];

/* The subject's id, or 0 when it is not stored. */
gint64 swt_record_find_subject(SwtDatabase *database, const SwtSubject *subject, bool imported);

/* Where a run's next step goes. */
typedef struct {
    gint64 run, subject;
    gint64 step_count, reused_count;
} SwtRunCursor;

/* `source` names the file of an imported run, and is NULL for others. */
SwtRunCursor swt_record_run(SwtDatabase *database, const SwtSubject *subject, const SwtRunStart *start,
                            const char *uuid, const char *source);

typedef struct {
    double measured_at;  /* seconds since 1970, or NAN */
    const char *samples; /* JSON, or NULL */
    const char *extra;   /* JSON, or NULL */
} SwtTrialDetails;

/* Adds a step with a new trial, whose own samples are not read. */
void swt_record_trial(SwtDatabase *database, SwtRunCursor *cursor, const SwtRunStep *step,
                      const SwtTrialDetails *details);

/* Stores the cursor's counts in its run. */
void swt_record_counts(SwtDatabase *database, const SwtRunCursor *cursor);

void swt_record_end(SwtDatabase *database, gint64 run, const SwtRunEnd *end);

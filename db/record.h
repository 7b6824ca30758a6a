/* Private to db/: the rows that tuning and importing both write, inside the caller's transaction. */
#pragma once

#include "db/connection.h"
#include "db/query.h"

enum { SWT_STAGE_COUNT = SWT_STAGE_MEASURE + 1 };
extern const char *const swt_stage_names[SWT_STAGE_COUNT];

/* Statements that take all columns but the id, and return the id of the row, new or not. */
#define SWT_ADD_DEVICE(values)                      \
    "INSERT INTO devices VALUES (NULL, " values ")" \
    " ON CONFLICT DO UPDATE SET properties = ifnull(properties, excluded.properties) RETURNING id"
#define SWT_ADD_SUBJECT(values)                      \
    "INSERT INTO subjects VALUES (NULL, " values ")" \
    " ON CONFLICT DO UPDATE SET features = ifnull(excluded.features, features) RETURNING id"

/* The id of the subject as measured here, or 0. */
gint64 swt_record_find_subject(SwtDatabase *database, const SwtSubject *subject);

/* The SwtStoredTrial of rows with an id, `in_search` and SWT_RESULT_COLUMNS. */
GArray *swt_recall_rows(SwtDatabase *database, sqlite3_stmt *row);

/* swt_database_known and swt_database_goal, by ids. `own` may be NULL, for no trials of other problems. */
GArray *swt_recall_trials(SwtDatabase *database, gint64 problem, gint64 subject, const SwtIdentity *own,
                          const char *search_key);
SwtStoredGoal swt_recall_goal(SwtDatabase *database, gint64 problem, gint64 subject, const char *problem_key,
                              const char *device, const char *input_key);

#define SWT_USUAL_BACKEND "opencl"

/* Where a run's next step goes. */
typedef struct {
    gint64 run, subject;
    gint64 step_count, reused_count;
} SwtRunCursor;

/* `source` names the file of an imported run, and is NULL for others. A NULL `uuid` is drawn at random. */
SwtRunCursor swt_record_run(SwtDatabase *database, const SwtSubject *subject, const SwtRunStart *start,
                            const char *uuid, const char *source);

/* Returns the trial's id. */
gint64 swt_record_trial(SwtDatabase *database, gint64 subject, gint64 uid, const SwtResult *result);

/* Adds a step with a trial that the run has just made. */
void swt_record_step(SwtDatabase *database, SwtRunCursor *cursor, gint64 trial, double elapsed_s);

/* Stores the cursor's counts in its run. */
void swt_record_counts(SwtDatabase *database, const SwtRunCursor *cursor);

void swt_record_end(SwtDatabase *database, gint64 run, const SwtRunEnd *end);

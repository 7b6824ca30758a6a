/* Questions that people ask of the database.
 *
 * Answers are rows: JSON objects, in an array that the caller deletes. Numbers, configurations and other
 * stored JSON are raw items, so they print exactly; read them with the swt_row functions. */
#pragma once

#include "base/json.h"
#include "db/database.h"

/* A member's text, or NULL; a member's number, or NAN. */
const char *swt_row_text(const cJSON *row, const char *key);
double swt_row_number(const cJSON *row, const char *key);

/* Stored JSON as a raw item; as a text if it is not valid, and null for NULL. */
cJSON *swt_row_json(const char *text);

/* Chooses runs. A field that is NULL or 0 admits all. */
typedef struct {
    gint64 run;
    const char *problem; /* its name, or its kernel's */
    const char *problem_key;
    gint64 problem_id; /* with `problem_key`: only this problem, and imports under `file_name` */
    const char *file_name;
    const char *device, *driver; /* part of the name, in any letter case */
    const char *input;
    const char *since, *until; /* ISO 8601 in UTC, against a run's start; `until` is excluded */
    const char *settings;      /* "A=1,B=2": only configurations with these values, and runs that have one */
    /* What a problem's file says now. Other data under its input's label is out of date, and on that input
     * only a configuration that the file admits can be the best. */
    const char *file_input_label, *file_input_key;
    bool (*file_admits)(const char *config, void *file);
    void *file;
} SwtFilter;

/* The best configuration of each problem and subject that the filter's runs measured, sorted by problem,
 * device and input, the newest first. `outdated` is null, or says why the row is not the current one. */
cJSON *swt_database_best(SwtDatabase *database, const SwtFilter *filter, GError **error);

/* The filter's runs, the newest last. */
cJSON *swt_database_runs(SwtDatabase *database, const SwtFilter *filter, GError **error);

/* Whether one of the filter's runs seems to be going on, or has ended in the last `within_s` seconds. */
bool swt_database_is_busy(SwtDatabase *database, const SwtFilter *filter, int within_s, bool *is_busy,
                          GError **error);

/* The row of one run; fails when there is none. Run 0 stands for the newest. */
cJSON *swt_database_run(SwtDatabase *database, gint64 run, GError **error);

/* A run's fastest configurations, ranked as `best` ranks them, each with the run's latest trial of it. */
cJSON *swt_database_top(SwtDatabase *database, gint64 run, const char *settings, size_t limit,
                        GError **error);

/* A run's failures by status, phase and reason, the most frequent first, each with one example and its log.
 */
cJSON *swt_database_failures(SwtDatabase *database, gint64 run, const char *settings, GError **error);

/* The Pareto front that a run ended with. */
cJSON *swt_database_front(SwtDatabase *database, gint64 run, const char *settings, GError **error);

/* A set of results: a problem's current ones on a subject or, when `run` is set, that run's latest of each
 * configuration. */
typedef struct {
    gint64 problem, subject, run;
    const char *settings;
    size_t sample; /* when set, a run with more steps than this gives an even sample of them */
} SwtScope;

/* The texts last until the visitor returns. */
typedef struct {
    const char *config;
    SwtStage stage;
    SwtTrial trial;      /* without `log` and samples */
    double measured_at;  /* seconds since 1970, or NAN */
    const char *samples; /* JSON: an array of times in ms; or NULL */
    const char *extra;   /* JSON: an object of further measurements; or NULL */
} SwtResult;

typedef void (*SwtResultVisitor)(const SwtResult *result, void *context);

/* Visits the results in the order in which their configurations were first tried. */
bool swt_database_visit(SwtDatabase *database, const SwtScope *scope, SwtResultVisitor visit, void *context,
                        GError **error);

/* Gets the names of the columns first, and then each row's values, as an array. Returns false to fail. */
typedef bool (*SwtRowVisitor)(const cJSON *values, void *context, GError **error);

/* Runs a user's statement, which may only read. */
bool swt_database_sql(SwtDatabase *database, const char *sql, SwtRowVisitor visit, void *context,
                      GError **error);

/* Removes the runs of these rows, and the trials that no other run holds: all of them, or none. */
bool swt_database_remove(SwtDatabase *database, const cJSON *runs, GError **error);

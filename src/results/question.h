/* A database opened for reading, with the filter that chooses results from it. */
#pragma once

#include "db/query.h"
#include "problem/problem.h"
#include "results/listing.h"

typedef struct {
    SwtDatabase *database;
    SwtFilter filter;
    SwtProblem *problem; /* when the filter names its file */
    bool is_filtered;
    gboolean wants_all; /* also results that are out of date */
    SwtListingStyle style;
    GPtrArray *texts;               /* that the filter points to */
    void (*note)(const char *text); /* gets remarks for the user; may be NULL */
} SwtQuestion;

void swt_question_clear(SwtQuestion *question);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SwtQuestion, swt_question_clear)

/* Takes over a text that the filter points to. */
const char *swt_question_keep(SwtQuestion *question, char *text);

/* What narrows the filter further, as the user wrote it. Each may be NULL. */
typedef struct {
    const char *problem, *size, *since, *until, *run;
} SwtQuestionWords;

bool swt_question_open(SwtQuestion *question, const char *path, const SwtQuestionWords *words,
                       GError **error);

/* Sees what has happened since: also a database that was created or migrated meanwhile. */
bool swt_question_reopen(SwtQuestion *question, GError **error);

/* The rows of the runs that `names` name, each once; and of those that the filter admits. Both fail on none.
 */
cJSON *swt_question_named_runs(const SwtQuestion *question, char **names, GError **error);
cJSON *swt_question_runs(const SwtQuestion *question, bool only_outdated, GError **error);

/* Reads a run's number, or "last", and fetches its row. */
cJSON *swt_question_run(const SwtQuestion *question, const char *text, GError **error);

/* Narrows the filter to that run. */
bool swt_question_choose_run(SwtQuestion *question, const char *text, GError **error);

typedef cJSON *(*SwtRowQuery)(SwtDatabase *database, const SwtFilter *filter, GError **error);

/* The rows of `query` that are not out of date, or all with --all or --run. Fails when there is none. */
cJSON *swt_question_current(const SwtQuestion *question, SwtRowQuery query, GError **error);

/* Replaces the file at once, unless it is the database or the problem's file. */
bool swt_question_save(const SwtQuestion *question, const char *path, const GString *text, GError **error);

/* Loads the T1 file that `name` names into `problem`; leaves that NULL when it is the name of a stored
 * problem. */
bool swt_problem_named(const char *name, const char *size, SwtProblem **problem, GError **error);

/* Respells 64X64 or 64,64 in place as runs are labelled, 64x64. */
static inline char *swt_size_label(char *size)
{
    return g_strdelimit(size, "X,", 'x');
}

/* Fails with SWT_ERROR_NO_ANSWER: the database has no `things`, or none that pass the filters. */
bool swt_question_fail_empty(const SwtQuestion *question, const char *things, GError **error);

/* How `list` shows a run. */
extern const SwtColumn swt_run_columns[];

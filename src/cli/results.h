/* What the commands that read results share: their filters, and their tables. */
#pragma once

#include "cli/command.h"
#include "db/query.h"
#include "problem/problem.h"
#include "results/listing.h"

typedef struct {
    SwtDatabase *database;
    SwtFilter filter;
    SwtProblem *problem; /* when the filter names its file */
    bool is_filtered;
    gboolean wants_all;    /* --all, with SWT_OPTION_ALL */
    SwtListingStyle style; /* with SWT_OPTION_CSV */
    GPtrArray *texts;      /* that the filter points to */
} SwtQuestion;

void swt_question_clear(SwtQuestion *question);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SwtQuestion, swt_question_clear)

typedef enum {
    SWT_OPTION_FILTERS = 1 << 0, /* --problem, --device, --driver, --input, --size, --since, --until */
    SWT_OPTION_PROBLEM = 1 << 1, /* the operand, if any, stands for --problem */
    SWT_OPTION_WHERE = 1 << 2,
    SWT_OPTION_RUN = 1 << 3,
    SWT_OPTION_ALL = 1 << 4,
    SWT_OPTION_CSV = 1 << 5,
} SwtQuestionOptions;

/* Parses the command's own `options` (or NULL) with the `shared` ones, and opens the database for reading. */
bool swt_question_parse(SwtQuestion *question, SwtInvocation *invocation, SwtQuestionOptions shared,
                        const GOptionEntry *options, GError **error);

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

/* Hands `rows` over to the invocation's JSON under `key`, and prints them unless that is what was asked for.
 */
void swt_question_answer(const SwtQuestion *question, SwtInvocation *invocation, const char *key, cJSON *rows,
                         const SwtColumn *columns);

/* How `list` shows a run. */
extern const SwtColumn swt_run_columns[];

/* What a run minimises and the limits that it keeps: expressions of a trial's metrics and its parameters. */
#pragma once

#include "db/database.h"
#include "problem/metrics.h"
#include "search/search.h"

#define SWT_MAXIMISE "max:"

typedef struct SwtGoal SwtGoal;

/* Each of `objectives` is a comma-separated list of expressions; "max:" before one maximises it. A named
 * metric of any spelling is one, and may say that it is maximised. Each of `limits` is one comparison, as in
 * "error < 1e-4". Both are NULL-terminated, or NULL for run time alone and no limits. */
SwtGoal *swt_goal_new(const SwtProblem *problem, const char *const *objectives, const char *const *limits,
                      GError **error);
void swt_goal_free(SwtGoal *goal);

/* NULL-terminated, as the user wrote them. */
const char *const *swt_goal_objectives(const SwtGoal *goal);
const char *const *swt_goal_limits(const SwtGoal *goal);
size_t swt_goal_objective_count(const SwtGoal *goal);

/* Whether one of the objectives is just this, minimised or maximised. */
bool swt_goal_has_objective(const SwtGoal *goal, const char *text);

/* The position of plain run time among the objectives, or SIZE_MAX. */
size_t swt_goal_time_objective(const SwtGoal *goal);

/* `metric` is an SwtMetric, or SWT_METRIC_COUNT more than the position of a named one. */
bool swt_goal_needs(const SwtGoal *goal, size_t metric);

/* The bound of a limit of the form "error < NUMBER", or NAN. */
double swt_goal_error_limit(const SwtGoal *goal);

/* A trial for which an expression has no finite value counts as failed. */
SwtOutcome swt_goal_outcome(const SwtGoal *goal, const SwtChoice *config, const SwtTrial *trial,
                            const double *named);

/* An outcome's objective with the sign that the user wrote. */
double swt_goal_shown_value(const SwtGoal *goal, const SwtOutcome *outcome, size_t objective);

/* The outcome of a stored success, under texts from swt_goal_texts. */
SwtOutcome swt_goal_stored_outcome(GStrv objectives, GStrv limits, const SwtStoredTrial *stored);

/* Applies a stored goal to an array of SwtStoredTrial. Those that break a limit become failures, those that
 * lack a metric are removed, the search's answer is the only winner, and each gets a `cost` if time is not
 * the first objective. */
void swt_goal_judge(const SwtStoredGoal *goal, GArray *trials);

/* The texts of a stored goal's objectives or limits; NULL when there are none. */
GStrv swt_goal_texts(const char *json);

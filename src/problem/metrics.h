/* A problem's named metrics, such as GFLOP/s. They change none of its keys. */
#pragma once

#include "base/trial.h"
#include "problem/formula.h"
#include "problem/problem.h"

typedef struct SwtNamedMetric {
    const char *name;
    const SwtFormula *formula; /* NULL: the library's caller reports it */
    bool is_maximised;
    guint64
        sources; /* a bit for each SwtMetric, then for each named one, that it follows from; also its own */
} SwtNamedMetric;

/* Evaluates those of `values`, one a metric, that have a formula: NAN where that gives no number. */
void swt_metrics_evaluate(const SwtProblem *problem, const SwtChoice *config, const SwtTrial *trial,
                          double *values);

/* The finite values as a JSON object; NULL when there is none. */
char *swt_metrics_json(const SwtProblem *problem, const double *values);

/* A metric's value in such a text, which may be NULL; else NAN. */
double swt_metric_in_json(const char *json, const char *name);

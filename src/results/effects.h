/* Which parameters matter. */
#pragma once

#include "results/dataset.h"

/* A row for each parameter that has several values, the most important first:
 * {name, importance, best_value, values: [{value, tried, failed, best_ms, lower_ms, median_ms, upper_ms,
 * worst_ms}]}. `importance` is the share of the variance of log(time) that the parameter explains alone, less
 * what chance would explain; null when no value has two times. `best_value` has the lowest median; `lower_ms`
 * and `upper_ms` are the quartiles. `values`, unless NULL, has a number or NAN for each result to take the
 * place of its time; their logarithms are taken only if all are above 0. */
cJSON *swt_effects(const SwtDataset *dataset, const double *values);

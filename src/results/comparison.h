/* Two sets of results side by side. */
#pragma once

#include "results/dataset.h"
#include "results/question.h"

/* Adds to `row`: each side's best time and configuration; `ratio`, the second's time over the first's;
 * `shared`, the configurations with a time on both sides, and `shared_ratio`, their geometric mean ratio;
 * `newly_failing`; and `verdict`. That is "regression" when a configuration that worked fails now, or the
 * best time is higher by more than the fraction `threshold` and the two intervals, where known, are apart;
 * "improvement" for the like gain; else "same". Returns whether it is a regression. */
bool swt_compare(const SwtDataset *before, const SwtDataset *after, double threshold, cJSON *row);

/* Such a row for each problem and input that two runs, devices or drivers share; `by` says which they are.
 * Where the device or the input differs, the verdict says just that. */
cJSON *swt_compare_named(const SwtQuestion *question, const char *by, const char *first, const char *second,
                         double threshold, int *regressions, GError **error);

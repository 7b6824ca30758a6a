/* Describes a problem and its input for the database, so that they can be predicted without their files. */
#pragma once

#include "backend/workload/plan.h"
#include "base/json.h"
#include "problem/problem.h"

/* The recipe of predict/lookup/recipe.h. `plan` is a workload's, or NULL. */
cJSON *swt_describe_recipe(const SwtProblem *problem, const SwtPlan *plan, const SwtDeviceInfo *device);

/* An object of the input's features: a workload's own, or the ProblemSize and the scalars that do not follow
 * from it. */
cJSON *swt_describe_features(const SwtProblem *problem, const SwtPlan *plan);

/* A scalar as JSON that keeps its kind; booleans are 1 and 0. A number is a raw item with its `valuedouble`.
 */
cJSON *swt_describe_value(SwtValue value);

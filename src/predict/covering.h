/* Gives the configurations of a model that is being trained their coverage; see predict/lookup/coverage.h. */
#pragma once

#include "base/json.h"
#include "db/models.h"
#include "predict/lookup/recipe.h"

/* Appends the coverage to each of a T1 problem's `rows` of configurations. It is what runs have `found`, by
 * key, or else what the trials on `inputs`, an array of SwtTrainingInput, vouch for. */
void swt_covering_append(cJSON *rows, const SwtRecipe *recipe, const GArray *inputs, GHashTable *found);

/* Training models on the database's results. A model is never used once those have changed. */
#pragma once

#include "base/json.h"
#include "db/models.h"
#include "predict/lookup/model.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwtModel, swt_model_free)

/* These set `model` to NULL when no input has results to learn from. The first does without it if need be. */
bool swt_model_train(SwtDatabase *database, const SwtModelKey *key, bool stores, SwtModel **model,
                     GError **error);

/* The stored model if it is current, else one that is trained now and not stored. */
bool swt_model_obtain(SwtDatabase *database, const SwtModelKey *key, SwtModel **model, GError **error);

/* Trains and stores every model that is not current. Commands that change results end with it. */
bool swt_models_refresh(SwtDatabase *database, GError **error);

/* The best of an input's SwtStoredTrial, or NULL when none succeeded or only one was measured, and not
 * searched for. Nor is there one until a workload's `defaults`, a key or else NULL, were tried: they may be
 * far faster. */
const SwtStoredTrial *swt_trials_winner(const GArray *trials, const char *defaults);

const SwtStoredTrial *swt_trials_find(const GArray *trials, const char *key);

/* The values of the recipe's features in a JSON object; NAN for those that it lacks. */
void swt_recipe_features(const SwtRecipe *recipe, const cJSON *object, double *features);

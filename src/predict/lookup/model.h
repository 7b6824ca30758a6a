/* A stored model: all that answers for one problem on one device. Uses libc only. */
#pragma once

#include "db/model_rows.h"
#include "predict/learning/predictor.h"
#include "predict/lookup/coverage.h"

/* A workload's defaults follow the input. This key stands for them, whatever they are, and competes as a
 * candidate. */
#define SWT_OWN_DEFAULTS "{}"

extern const char *const swt_origin_names[SWT_MEASURED + 1];

typedef struct {
    const char *key;          /* as the database has it */
    const SwtValue *values;   /* one for each of the recipe's parameters */
    const SwtValue *defaults; /* NULL; or the same for the workload's defaults, to which this is a change */
    SwtExpression *coverage;  /* the inputs for which it may be predicted; NULL for a workload */
} SwtModelConfig;

typedef struct {
    const char *label, *driver;
    const SwtModelConfig *winner; /* NULL when the recipe cannot express it */
    double *features;
} SwtModelInput;

typedef struct {
    SwtRecipe recipe;
    SwtPredictor *predictor;
    SwtModelConfig *configs; /* the predictor's candidates, then winners that are none */
    SwtModelInput *inputs;   /* the predictor's, the newest first */
    size_t config_count, input_count, feature_count;
    size_t size_count;       /* the first features are the ProblemSize */
    bool knows_only_winners; /* an earlier release made the row, so the predictor was trained from its winners
                              */
} SwtModel;

/* Keeps nothing of `row`. NULL when it is damaged or of a later release, or memory runs out. */
SwtModel *swt_model_new(const SwtModelRow *row);
void swt_model_free(SwtModel *model);

/* Ranks the candidates. A workload's own defaults go before all that are not expected to be clearly faster.
 */
bool swt_model_rank(const SwtModel *model, const double *features, SwtRanking *ranking);

bool swt_config_is_own_defaults(const SwtModelConfig *config);

/* The newest input with exactly these features, or NULL. */
const SwtModelInput *swt_model_input(const SwtModel *model, const double *features);

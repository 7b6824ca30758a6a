/* A fitted model: how it scales a row, what it makes of it, and its file. */
#pragma once

#include "base/json.h"
#include "kernels/logreg/table.h"

typedef struct {
    double minimum, maximum, mean; /* of the training rows */
} SwtLogregScale;

typedef struct {
    char *label, *positive; /* as in SwtLogregColumns */
    size_t features, classes;
    GStrv names, class_names; /* as in SwtLogregTable */
    SwtLogregScale *scales;
    double *weights; /* for each output: those of the scaled features, and then the bias */
} SwtLogregModel;

void swt_logreg_model_clear(SwtLogregModel *model);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SwtLogregModel, swt_logreg_model_clear)

/* Two classes have one output, for class 1. More have one each. */
static inline size_t swt_logreg_outputs(size_t classes)
{
    return classes > 2 ? classes : 1;
}

static inline size_t swt_logreg_weight_count(const SwtLogregTable *table)
{
    return swt_logreg_outputs(table->classes) * (table->features + 1);
}

/* An output's weights and bias for the features as the file has them. */
void swt_logreg_unscale(const SwtLogregModel *model, size_t output, double *coefficients);

/* The rows that a thread takes at once. */
static inline size_t swt_logreg_slice_rows(const SwtLogregTable *table)
{
    return (1 << 18) / (table->features + 4);
}

/* Scales every row in place: the minimum becomes 0, the maximum 1, and a constant column 0. A missing value
 * stands for the mean. */
void swt_logreg_scale(const SwtLogregModel *model, SwtLogregTable *table);

/* The log-odds of class 1 for a scaled row, and the probability that they stand for. */
double swt_logreg_log_odds(const double *weights, const double *values, size_t features);
double swt_logreg_probability(double log_odds);

typedef struct {
    size_t likeliest; /* class */
    double log_loss;
} SwtLogregPrediction;

/* Sets the probability of each output for a scaled row of the table. The loss is that for `label`. */
SwtLogregPrediction swt_logreg_predict(const double *weights, const SwtLogregTable *table,
                                       const double *values, size_t label, double *probabilities);

typedef struct {
    double log_loss, mse, accuracy;
    size_t counts[2][2]; /* by whether the label is class 1, then by whether the prediction is */
} SwtLogregScore;

/* Scores `count` rows of a scaled table: those listed, or with NULL the first. */
SwtLogregScore swt_logreg_score(const double *weights, const SwtLogregTable *table, const uint32_t *rows,
                                size_t count);

/* The same, with the gradient of the log-loss. A row's losses count with its class's weight, if there are
 * any. */
SwtLogregScore swt_logreg_score_and_gradient(const double *weights, const SwtLogregTable *table,
                                             const uint32_t *rows, size_t count, const double *class_weights,
                                             double *gradient);

cJSON *swt_logreg_model_json(const SwtLogregModel *model);

/* Clear `model` after a failure too. */
bool swt_logreg_model_read(SwtLogregModel *model, const char *path, GError **error);

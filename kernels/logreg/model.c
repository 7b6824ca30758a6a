#include "kernels/logreg/model.h"

#include "base/parallel.h"

#include <math.h>

#define FORMAT "swarmtune logistic regression"
enum { FORMAT_VERSION = 1, MAX_MODEL_BYTES = 16 << 20 };

void swt_logreg_model_clear(SwtLogregModel *model)
{
    g_free(model->label);
    g_free(model->positive);
    g_strfreev(model->names);
    g_free(model->scales);
    g_free(model->weights);
}

typedef struct {
    const SwtLogregScale *scales;
    SwtLogregTable *table;
} Scaling;

static void scale_rows(SwtSlice slice, void *data)
{
    const Scaling *scaling = data;
    size_t features = scaling->table->features;
    for (size_t row = slice.begin; row < slice.end; row++) {
        double *value = scaling->table->values + row * features;
        for (const SwtLogregScale *scale = scaling->scales; scale < scaling->scales + features; scale++) {
            double span = scale->maximum / 2 - scale->minimum / 2; /* in halves, which cannot overflow */
            *value = span > 0 ? ((isnan(*value) ? scale->mean : *value) / 2 - scale->minimum / 2) / span : 0;
            value++;
        }
    }
}

void swt_logreg_scale(const SwtLogregModel *model, SwtLogregTable *table)
{
    swt_parallel(table->rows, swt_logreg_slice_rows(table), scale_rows, &(Scaling){model->scales, table});
}

double swt_logreg_log_odds(const double *weights, const double *values, size_t features)
{
    double sum = weights[features];
    for (size_t feature = 0; feature < features; feature++)
        sum += weights[feature] * values[feature];
    return sum;
}

double swt_logreg_probability(double log_odds)
{
    return 1 / (1 + exp(-log_odds));
}

typedef struct {
    const double *weights;
    const SwtLogregTable *table;
    const uint32_t *rows;
    SwtLogregScore *sums; /* by slice */
    double *gradients;    /* by slice, or NULL */
} Scoring;

static void score_rows(SwtSlice slice, void *data)
{
    const Scoring *scoring = data;
    const SwtLogregTable *table = scoring->table;
    SwtLogregScore sum = {0};
    size_t features = table->features;
    g_autofree double *gradient = scoring->gradients ? g_new0(double, features + 1) : NULL;
    for (size_t index = slice.begin; index < slice.end; index++) {
        size_t row = scoring->rows ? scoring->rows[index] : index;
        const double *values = table->values + row * features;
        double odds = swt_logreg_log_odds(scoring->weights, values, features);
        double small = exp(-fabs(odds)), error = (odds < 0 ? small : 1) / (1 + small) - table->labels[row];
        sum.log_loss += MAX(odds, 0) - table->labels[row] * odds + log1p(small);
        sum.mse += error * error;
        sum.counts[table->labels[row]][odds >= 0]++;
        if (!gradient)
            continue;
        for (size_t feature = 0; feature < features; feature++)
            gradient[feature] += error * values[feature];
        gradient[features] += error;
    }
    scoring->sums[slice.index] = sum;
    if (gradient)
        memcpy(scoring->gradients + slice.index * (features + 1), gradient,
               (features + 1) * sizeof *gradient);
}

SwtLogregScore swt_logreg_score(const double *weights, const SwtLogregTable *table, const uint32_t *rows,
                                size_t count)
{
    return swt_logreg_score_and_gradient(weights, table, rows, count, NULL);
}

SwtLogregScore swt_logreg_score_and_gradient(const double *weights, const SwtLogregTable *table,
                                             const uint32_t *rows, size_t count, double *gradient)
{
    size_t grain = swt_logreg_slice_rows(table), slices = swt_slice_count(count, grain);
    g_autofree SwtLogregScore *sums = g_new(SwtLogregScore, slices);
    size_t size = gradient ? table->features + 1 : 0;
    g_autofree double *gradients = g_new(double, slices *size);
    swt_parallel(count, grain, score_rows, &(Scoring){weights, table, rows, sums, gradients});
    for (size_t column = 0; column < size; column++) {
        gradient[column] = 0;
        for (size_t slice = 0; slice < slices; slice++)
            gradient[column] += gradients[slice * size + column] / count;
    }
    SwtLogregScore score = {0};
    for (const SwtLogregScore *sum = sums; sum < sums + slices; sum++) {
        score.log_loss += sum->log_loss;
        score.mse += sum->mse;
        for (size_t cell = 0; cell < 4; cell++)
            score.counts[cell / 2][cell % 2] += sum->counts[cell / 2][cell % 2];
    }
    score.log_loss /= count;
    score.mse /= count;
    score.accuracy = (double)(score.counts[0][0] + score.counts[1][1]) / count;
    return score;
}

cJSON *swt_logreg_model_json(const SwtLogregModel *model)
{
    cJSON *json = cJSON_CreateObject();
    swt_json_add_text(json, "format", FORMAT);
    swt_json_add_number(json, "version", FORMAT_VERSION);
    swt_json_add_text(json, "label", model->label);
    swt_json_add_text(json, "positive", model->positive);
    swt_json_add_number(json, "bias", model->weights[model->features]);
    cJSON *features = cJSON_AddArrayToObject(json, "features");
    for (size_t index = 0; index < model->features; index++) {
        cJSON *feature = swt_json_append_object(features);
        swt_json_add_text(feature, "name", model->names[index]);
        swt_json_add_number(feature, "weight", model->weights[index]);
        swt_json_add_number(feature, "minimum", model->scales[index].minimum);
        swt_json_add_number(feature, "maximum", model->scales[index].maximum);
        swt_json_add_number(feature, "mean", model->scales[index].mean);
    }
    return json;
}

/* NaN or NULL where the member is absent or of another type. */
static double number_of(const cJSON *object, const char *key)
{
    return cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(object, key));
}

static const char *text_of(const cJSON *object, const char *key)
{
    return cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(object, key));
}

static bool read_feature(SwtLogregModel *model, size_t index, const cJSON *feature)
{
    SwtLogregScale scale = {number_of(feature, "minimum"), number_of(feature, "maximum"),
                            number_of(feature, "mean")};
    model->scales[index] = scale;
    model->weights[index] = number_of(feature, "weight");
    model->names[index] = g_strdup(text_of(feature, "name"));
    return model->names[index] && *model->names[index] && scale.minimum <= scale.maximum &&
           !isnan(scale.mean) && !isnan(model->weights[index]);
}

bool swt_logreg_model_read(SwtLogregModel *model, const char *path, GError **error)
{
    g_autoptr(cJSON) json = swt_json_read_file(path, MAX_MODEL_BYTES, error);
    if (!json)
        return false;
    if (g_strcmp0(text_of(json, "format"), FORMAT) != 0)
        return swt_fail(error, SWT_ERROR_INPUT, "%s: this is no model written by 'run logreg --save'", path);
    if (number_of(json, "version") != FORMAT_VERSION)
        return swt_fail(error, SWT_ERROR_INPUT, "%s: this release reads only models of version %d", path,
                        FORMAT_VERSION);
    const cJSON *features = cJSON_GetObjectItemCaseSensitive(json, "features"), *feature = NULL;
    size_t count = cJSON_IsArray(features) ? cJSON_GetArraySize(features) : 0, index = 0;
    *model = (SwtLogregModel){
        .label = g_strdup(text_of(json, "label")),
        .positive = g_strdup(text_of(json, "positive")),
        .features = count,
        .names = g_new0(char *, count + 1),
        .scales = g_new(SwtLogregScale, count),
        .weights = g_new(double, count + 1),
    };
    model->weights[count] = number_of(json, "bias");
    if (count == 0 || !model->label || isnan(model->weights[count]))
        return swt_fail(error, SWT_ERROR_INPUT, "%s: a model needs a label, a bias and a list of features",
                        path);
    cJSON_ArrayForEach(feature, features)
        if (!read_feature(model, index++, feature))
            return swt_fail(
                error, SWT_ERROR_INPUT,
                "%s: features[%zu] needs a name, a weight, a mean, and a minimum up to its maximum", path,
                index - 1);
    return true;
}

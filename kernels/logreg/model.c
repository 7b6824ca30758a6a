#include "kernels/logreg/model.h"

#include "base/parallel.h"

#include <math.h>

#define FORMAT "swarmtune logistic regression"
enum { TWO_CLASS_VERSION = 1, SEVERAL_CLASS_VERSION = 2, MAX_MODEL_BYTES = 32 << 20 };

void swt_logreg_model_clear(SwtLogregModel *model)
{
    g_free(model->label);
    g_free(model->positive);
    g_strfreev(model->names);
    g_strfreev(model->class_names);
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

void swt_logreg_unscale(const SwtLogregModel *model, size_t output, double *coefficients)
{
    size_t features = model->features;
    const double *weights = model->weights + output * (features + 1);
    coefficients[features] = weights[features];
    for (size_t feature = 0; feature < features; feature++) {
        double half_span = model->scales[feature].maximum / 2 - model->scales[feature].minimum / 2;
        coefficients[feature] = half_span > 0 ? weights[feature] / 2 / half_span : 0;
        coefficients[features] -= coefficients[feature] * model->scales[feature].minimum;
    }
}

double swt_logreg_log_odds(const double *weights, const double *values, size_t features)
{
    double sums[4] = {weights[features]}; /* which need not wait for each other */
    size_t feature = 0;
    for (; feature + 4 <= features; feature += 4)
        for (size_t lane = 0; lane < 4; lane++)
            sums[lane] += weights[feature + lane] * values[feature + lane];
    double sum = sums[0] + sums[1] + (sums[2] + sums[3]);
    for (; feature < features; feature++)
        sum += weights[feature] * values[feature];
    return sum;
}

double swt_logreg_probability(double log_odds)
{
    return 1 / (1 + exp(-log_odds));
}

SwtLogregPrediction swt_logreg_predict(const double *weights, const SwtLogregTable *table,
                                       const double *values, size_t label, double *probabilities)
{
    size_t features = table->features, classes = table->classes, likeliest = 0;
    if (classes <= 2) {
        double odds = swt_logreg_log_odds(weights, values, features), small = exp(-fabs(odds));
        *probabilities = (odds < 0 ? small : 1) / (1 + small);
        return (SwtLogregPrediction){odds >= 0, MAX(odds, 0) - (double)label * odds + log1p(small)};
    }
    for (size_t output = 0; output < classes; output++) {
        probabilities[output] = swt_logreg_log_odds(weights + output * (features + 1), values, features);
        likeliest = probabilities[output] > probabilities[likeliest] ? output : likeliest;
    }
    double most = probabilities[likeliest], gap = most - probabilities[label], total = 0;
    for (size_t output = 0; output < classes; output++)
        total += probabilities[output] = exp(probabilities[output] - most);
    for (size_t output = 0; output < classes; output++)
        probabilities[output] /= total;
    return (SwtLogregPrediction){likeliest, gap + log(total)};
}

typedef struct {
    const double *weights, *class_weights;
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
    size_t features = table->features, outputs = swt_logreg_outputs(table->classes),
           size = swt_logreg_weight_count(table);
    g_autofree double *gradient = scoring->gradients ? g_new0(double, size) : NULL;
    for (size_t index = slice.begin; index < slice.end; index++) {
        size_t row = scoring->rows ? scoring->rows[index] : index, label = table->labels[row];
        const double *values = table->values + row * features;
        double probabilities[SWT_LOGREG_MAX_CLASSES],
            weight = scoring->class_weights ? scoring->class_weights[label] : 1;
        SwtLogregPrediction prediction =
            swt_logreg_predict(scoring->weights, table, values, label, probabilities);
        sum.log_loss += weight * prediction.log_loss;
        sum.accuracy += prediction.likeliest == label;
        sum.counts[label == 1][prediction.likeliest == 1]++;
        for (size_t output = 0; output < outputs; output++) {
            double error = probabilities[output] - (label == (outputs == 1 ? 1 : output));
            sum.mse += weight * error * error * (outputs == 1 ? 1 : 0.5);
            if (!gradient)
                continue;
            double *own = gradient + output * (features + 1);
            error *= weight;
            for (size_t feature = 0; feature < features; feature++)
                own[feature] += error * values[feature];
            own[features] += error;
        }
    }
    scoring->sums[slice.index] = sum;
    if (gradient)
        memcpy(scoring->gradients + slice.index * size, gradient, size * sizeof *gradient);
}

SwtLogregScore swt_logreg_score(const double *weights, const SwtLogregTable *table, const uint32_t *rows,
                                size_t count)
{
    return swt_logreg_score_and_gradient(weights, table, rows, count, NULL, NULL);
}

SwtLogregScore swt_logreg_score_and_gradient(const double *weights, const SwtLogregTable *table,
                                             const uint32_t *rows, size_t count, const double *class_weights,
                                             double *gradient)
{
    size_t grain = MAX(swt_logreg_slice_rows(table), 16 * table->classes),
           slices = swt_slice_count(count, grain);
    g_autofree SwtLogregScore *sums = g_new(SwtLogregScore, slices);
    size_t size = gradient ? swt_logreg_weight_count(table) : 0;
    g_autofree double *gradients = g_new(double, slices *size);
    swt_parallel(count, grain, score_rows, &(Scoring){weights, class_weights, table, rows, sums, gradients});
    for (size_t column = 0; column < size; column++) {
        gradient[column] = 0;
        for (size_t slice = 0; slice < slices; slice++)
            gradient[column] += gradients[slice * size + column] / count;
    }
    SwtLogregScore score = {0};
    for (const SwtLogregScore *sum = sums; sum < sums + slices; sum++) {
        score.log_loss += sum->log_loss;
        score.mse += sum->mse;
        score.accuracy += sum->accuracy;
        for (size_t cell = 0; cell < 4; cell++)
            score.counts[cell / 2][cell % 2] += sum->counts[cell / 2][cell % 2];
    }
    score.log_loss /= count;
    score.mse /= count;
    score.accuracy /= count;
    return score;
}

/* A number for two classes, and otherwise a list. */
static void add_column(cJSON *json, const char *key, const SwtLogregModel *model, size_t column)
{
    if (!model->class_names) {
        swt_json_add_number(json, key, model->weights[column]);
        return;
    }
    cJSON *list = cJSON_AddArrayToObject(json, key);
    for (size_t output = 0; output < model->classes; output++)
        cJSON_AddItemToArray(list, swt_json_number(model->weights[output * (model->features + 1) + column]));
}

cJSON *swt_logreg_model_json(const SwtLogregModel *model)
{
    cJSON *json = cJSON_CreateObject();
    swt_json_add_text(json, "format", FORMAT);
    swt_json_add_number(json, "version", model->class_names ? SEVERAL_CLASS_VERSION : TWO_CLASS_VERSION);
    swt_json_add_text(json, "label", model->label);
    swt_json_add_text(json, "positive", model->positive);
    if (model->class_names)
        cJSON_AddItemToObject(
            json, "classes",
            cJSON_CreateStringArray((const char *const *)model->class_names, model->classes));
    add_column(json, "bias", model, model->features);
    cJSON *features = cJSON_AddArrayToObject(json, "features");
    for (size_t index = 0; index < model->features; index++) {
        cJSON *feature = swt_json_append_object(features);
        swt_json_add_text(feature, "name", model->names[index]);
        add_column(feature, "weight", model, index);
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

static bool read_column(SwtLogregModel *model, size_t column, const cJSON *object, const char *key)
{
    const cJSON *item = cJSON_GetObjectItemCaseSensitive(object, key);
    if (model->class_names && !(cJSON_IsArray(item) && (size_t)cJSON_GetArraySize(item) == model->classes))
        return false;
    item = model->class_names ? item->child : item;
    for (size_t output = 0; output < swt_logreg_outputs(model->classes); output++, item = item->next) {
        if (!cJSON_IsNumber(item))
            return false;
        model->weights[output * (model->features + 1) + column] = item->valuedouble;
    }
    return true;
}

static bool read_classes(SwtLogregModel *model, const cJSON *json)
{
    const cJSON *list = cJSON_GetObjectItemCaseSensitive(json, "classes"), *name = NULL;
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    cJSON_ArrayForEach(name, list)
        if (cJSON_IsString(name))
            g_strv_builder_add(names, name->valuestring);
    model->class_names = g_strv_builder_end(names);
    model->classes = g_strv_length(model->class_names);
    return model->classes > 2 && model->classes <= SWT_LOGREG_MAX_CLASSES && !model->positive;
}

static bool read_feature(SwtLogregModel *model, size_t index, const cJSON *feature)
{
    SwtLogregScale scale = {number_of(feature, "minimum"), number_of(feature, "maximum"),
                            number_of(feature, "mean")};
    model->scales[index] = scale;

    model->names[index] = g_strdup(text_of(feature, "name"));
    return model->names[index] && *model->names[index] && scale.minimum <= scale.maximum &&
           !isnan(scale.mean) && read_column(model, index, feature, "weight");
}

bool swt_logreg_model_read(SwtLogregModel *model, const char *path, GError **error)
{
    g_autoptr(cJSON) json = swt_json_read_file(path, MAX_MODEL_BYTES, error);
    if (!json)
        return false;
    if (g_strcmp0(text_of(json, "format"), FORMAT) != 0)
        return swt_fail(error, SWT_ERROR_INPUT, "%s: this is no model written by 'run logreg --save'", path);
    double version = number_of(json, "version");
    if (version != TWO_CLASS_VERSION && version != SEVERAL_CLASS_VERSION)
        return swt_fail(error, SWT_ERROR_INPUT, "%s: this release reads only models of version %d and %d",
                        path, TWO_CLASS_VERSION, SEVERAL_CLASS_VERSION);
    const cJSON *features = cJSON_GetObjectItemCaseSensitive(json, "features"), *feature = NULL;
    size_t count = cJSON_IsArray(features) ? cJSON_GetArraySize(features) : 0, index = 0;
    *model = (SwtLogregModel){
        .label = g_strdup(text_of(json, "label")),
        .positive = g_strdup(text_of(json, "positive")),
        .features = count,
        .classes = 2,
        .names = g_new0(char *, count + 1),
        .scales = g_new(SwtLogregScale, count),
    };
    if (version == SEVERAL_CLASS_VERSION && !read_classes(model, json))
        return swt_fail(error, SWT_ERROR_INPUT,
                        "%s: a model of version %d needs 3 to %d classes, and no positive label", path,
                        SEVERAL_CLASS_VERSION, SWT_LOGREG_MAX_CLASSES);
    model->weights = g_new(double, swt_logreg_outputs(model->classes) * (count + 1));
    if (count == 0 || !model->label || !read_column(model, count, json, "bias"))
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

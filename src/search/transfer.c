#include "search/transfer.h"

#include "search/config_map.h"
#include "search/scores.h"

#include <math.h>

enum { MAX_SOURCES = 8, FAVOURITES = 32, MODEL_POINTS = 112, FIT_STEPS = 20 };

/* A loss is made of the speed that is missed, and of a score, which tells close times apart. */
#define SLOWNESS_SHARE 0.6
#define SCORE_SHARE 0.1

typedef struct {
    double loss;
    size_t count; /* of the priors that are averaged */
    SwtChoice config[];
} Record;

typedef struct {
    GPtrArray *records;
    SwtConfigMap *by_config;
    SwtRegression *model; /* of (loss - mean) / deviation */
    double mean, deviation;
} Source;

struct SwtTransfer {
    const SwtEncoding *encoding;
    size_t width;
    Source sources[MAX_SOURCES];
    size_t source_count;
    GPtrArray *favourites;
};

static bool has_success(const SwtPrior *prior)
{
    for (size_t i = 0; i < prior->count; i++)
        if (isfinite(prior->times[i]) && prior->times[i] > 0)
            return true;
    return false;
}

static void add_prior(Source *source, const SwtPrior *prior, size_t width)
{
    g_autofree float *scores = g_new(float, prior->count);
    swt_scores(prior->times, prior->count, scores);
    double fastest = INFINITY, lowest = INFINITY;
    for (size_t i = 0; i < prior->count; i++) {
        fastest = prior->times[i] > 0 ? MIN(fastest, prior->times[i]) : fastest;
        lowest = MIN(lowest, scores[i]);
    }
    for (size_t i = 0; i < prior->count; i++) {
        const SwtChoice *config = prior->configs + i * width;
        Record *record = swt_config_map_find(source->by_config, config);
        if (!record) {
            record = g_malloc0(sizeof(Record) + width * sizeof(SwtChoice));
            memcpy(record->config, config, width * sizeof(SwtChoice));
            g_ptr_array_add(source->records, record);
            swt_config_map_add(source->by_config, record->config, record);
        }
        double slowness = 1 - fastest / MAX(prior->times[i], fastest);
        double loss = SLOWNESS_SHARE * slowness + SCORE_SHARE * (scores[i] - lowest);
        record->loss += (loss - record->loss) / ++record->count;
    }
}

static int compare_records(gconstpointer left, gconstpointer right)
{
    double first = (*(const Record *const *)left)->loss, second = (*(const Record *const *)right)->loss;
    return (first > second) - (first < second);
}

/* Fits to the best records and to others of every rank. */
static void fit_model(Source *source, const SwtEncoding *encoding)
{
    const GArray *features = swt_encoding_features(encoding);
    size_t total = source->records->len, count = MIN(total, MODEL_POINTS);
    g_autofree float *points = g_new(float, count * features->len);
    float targets[MODEL_POINTS];
    double squares = 0;
    for (size_t i = 0; i < count; i++) {
        const Record *record =
            source->records->pdata[i + (size_t)((total - count) * pow((double)i / count, 4))];
        swt_encoding_apply(encoding, record->config, points + i * features->len);
        targets[i] = record->loss;
        source->mean += record->loss / count;
        squares += record->loss * record->loss / count;
    }
    source->deviation = sqrt(MAX(squares - source->mean * source->mean, 1e-6));
    for (size_t i = 0; i < count; i++)
        targets[i] = (targets[i] - source->mean) / source->deviation;
    source->model = swt_regression_new((const SwtPointFeature *)features->data, features->len);
    SwtSamples samples = {points, count, count, .targets = {targets}, .output_count = 1};
    swt_regression_fit(source->model, &samples, FIT_STEPS);
}

SwtTransfer *swt_transfer_new(SwtSpace *space, const SwtEncoding *encoding, const SwtPrior *priors,
                              size_t prior_count)
{
    SwtTransfer *transfer = g_new0(SwtTransfer, 1);
    transfer->encoding = encoding;
    transfer->width = swt_space_parameter_count(space);
    transfer->favourites = g_ptr_array_new();
    /* A space without parameters has nothing to learn. */
    for (size_t i = 0, used = 0; i < prior_count && transfer->width > 0; i++) {
        if (!has_success(&priors[i]))
            continue;
        if (used < MAX_SOURCES)
            transfer->sources[transfer->source_count++] = (Source){
                .records = g_ptr_array_new_with_free_func(g_free),
                .by_config = swt_config_map_new(transfer->width),
            };
        add_prior(&transfer->sources[used++ % MAX_SOURCES], &priors[i], transfer->width);
    }
    for (Source *source = transfer->sources; source < transfer->sources + transfer->source_count; source++) {
        g_ptr_array_sort(source->records, compare_records);
        fit_model(source, encoding);
        for (guint i = 0, found = 0; i < source->records->len && found < FAVOURITES; i++) {
            Record *record = source->records->pdata[i];
            if (!swt_space_valid(space, record->config))
                continue;
            g_ptr_array_add(transfer->favourites, record->config);
            found++;
        }
    }
    return transfer;
}

void swt_transfer_free(SwtTransfer *transfer)
{
    for (Source *source = transfer->sources; source < transfer->sources + transfer->source_count; source++) {
        swt_regression_free(source->model);
        swt_config_map_free(source->by_config);
        g_ptr_array_unref(source->records);
    }
    g_ptr_array_unref(transfer->favourites);
    g_free(transfer);
}

size_t swt_transfer_source_count(const SwtTransfer *transfer)
{
    return transfer->source_count;
}

const GPtrArray *swt_transfer_favourites(const SwtTransfer *transfer)
{
    return transfer->favourites;
}

void swt_transfer_losses(const SwtTransfer *transfer, const SwtChoice *configs, size_t count, float *losses)
{
    size_t feature_count = swt_encoding_features(transfer->encoding)->len;
    g_autofree float *points = g_new(float, count *feature_count);
    g_autofree size_t *unmeasured = g_new(size_t, count);
    g_autofree SwtEstimate *predictions = g_new(SwtEstimate, count);
    for (size_t index = 0; index < transfer->source_count; index++, losses += count) {
        const Source *source = &transfer->sources[index];
        size_t missing = 0;
        for (size_t i = 0; i < count; i++) {
            const SwtChoice *config = configs + i * transfer->width;
            const Record *record = swt_config_map_find(source->by_config, config);
            if (record) {
                losses[i] = record->loss;
                continue;
            }
            swt_encoding_apply(transfer->encoding, config, points + missing * feature_count);
            unmeasured[missing++] = i;
        }
        swt_regression_predict(source->model, points, missing, false, predictions);
        for (size_t i = 0; i < missing; i++)
            losses[unmeasured[i]] = source->mean + source->deviation * predictions[i].means[0];
    }
}

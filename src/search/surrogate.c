#include "search/surrogate.h"

#include "search/improvement.h"
#include "search/pareto.h"
#include "search/scores.h"
#include "search/transfer.h"

#include <math.h>

enum {
    MAX_REMEMBERED = 192,
    KEPT_BEST = 64, /* when there are more, these stay, with two thirds of the others */
    MAX_PENDING = SWT_REGRESSION_MAX_POINTS - MAX_REMEMBERED,
    MIN_FIT_STEPS = 3,
    MAX_FIT_STEPS = 24,
};

/* An objective's score is about standard normal, so this is worse than nearly all of them. */
#define REFERENCE_SCORE 2.0F

/* A gain is divided by this power of its expected cost. It is above 1 since the model draws the costs of
 * unknown regions towards the mean. */
#define COST_POWER 2.0F

/* Each source's loss is a distance and a trend. The trend's wide weight lets a few outcomes overrule a
 * source. */
#define SOURCE_DISTANCE_WEIGHT 1.0F
#define SOURCE_TREND_WEIGHT 12.0F
#define SOURCE_SLOPE 1.5F
#define TYPICAL_LOSS 0.25F

struct SwtSurrogate {
    SwtHistory *history;
    size_t time_objective;
    SwtEncoding *encoding;
    SwtTransfer *transfer;
    size_t feature_count; /* the encoding's, then two for each source of the transfer */
    SwtRegression *regression;
    GPtrArray *remembered;                 /* the entries that the model is built on */
    GHashTable *points;                    /* their features and those of pending entries, by entry */
    size_t unfitted;                       /* outcomes since the weights were fitted */
    size_t objectives[SWT_MAX_OBJECTIVES]; /* those that are modelled, by output */
    size_t objective_count;
    bool limited;         /* an outcome broke the user's limits, so one more output predicts that */
    float feasible_below; /* that output's score at the limits */
    bool weighs_cost;     /* then the last output is the logarithm of a trial's cost */
    SwtImprovement *improvement;
};

SwtSurrogate *swt_surrogate_new(SwtHistory *history, const SwtSearchOptions *options)
{
    SwtSurrogate *surrogate = g_new0(SwtSurrogate, 1);
    surrogate->history = history;
    surrogate->time_objective = options->time_objective;
    surrogate->weighs_cost = options->weighs_cost;
    surrogate->encoding = swt_encoding_new(history->space, options->on_processor);
    surrogate->transfer =
        swt_transfer_new(history->space, surrogate->encoding, options->priors, options->prior_count);
    surrogate->remembered = g_ptr_array_new();
    surrogate->points = g_hash_table_new_full(NULL, NULL, NULL, g_free);

    g_autoptr(GArray) features = g_array_copy((GArray *)swt_encoding_features(surrogate->encoding));
    size_t sources = swt_transfer_source_count(surrogate->transfer);
    for (size_t i = 0; i < sources; i++) {
        const SwtPointFeature pair[] = {{.weight = SOURCE_DISTANCE_WEIGHT / sources},
                                        {true, SOURCE_TREND_WEIGHT / sources, SOURCE_SLOPE / sources}};
        g_array_append_vals(features, pair, G_N_ELEMENTS(pair));
    }
    surrogate->feature_count = features->len;
    surrogate->regression = swt_regression_new((const SwtPointFeature *)features->data, features->len);
    return surrogate;
}

void swt_surrogate_free(SwtSurrogate *surrogate)
{
    swt_improvement_free(surrogate->improvement);
    g_hash_table_unref(surrogate->points);
    g_ptr_array_unref(surrogate->remembered);
    swt_regression_free(surrogate->regression);
    swt_transfer_free(surrogate->transfer);
    swt_encoding_free(surrogate->encoding);
    g_free(surrogate);
}

const GPtrArray *swt_surrogate_favourites(const SwtSurrogate *surrogate)
{
    return swt_transfer_favourites(surrogate->transfer);
}

static void forget_some(SwtSurrogate *surrogate)
{
    GPtrArray *remembered = surrogate->remembered;
    size_t count = remembered->len;
    g_autofree double *defeats = g_new0(double, count);
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < count; j++)
            defeats[i] += swt_outcome_beats(remembered->pdata[j], remembered->pdata[i],
                                            surrogate->history->objective_count);
    g_autofree size_t *order = swt_order_by_value(defeats, count);
    for (size_t rank = KEPT_BEST; rank < count; rank += 3) {
        g_hash_table_remove(surrogate->points, remembered->pdata[order[rank]]);
        remembered->pdata[order[rank]] = NULL;
    }
    while (g_ptr_array_remove(remembered, NULL))
        continue;
}

void swt_surrogate_learn(SwtSurrogate *surrogate, const SwtHistoryEntry *entry)
{
    if (surrogate->remembered->len == MAX_REMEMBERED)
        forget_some(surrogate);
    g_ptr_array_add(surrogate->remembered, (SwtHistoryEntry *)entry);
    surrogate->unfitted++;
    surrogate->limited |= !entry->outcome.failed && entry->outcome.violation > 0;
}

/* Rows of features; free them with g_free. */
static float *encode(const SwtSurrogate *surrogate, const SwtChoice *configs, size_t count)
{
    size_t sources = swt_transfer_source_count(surrogate->transfer);
    float *points = g_new(float, count * surrogate->feature_count);
    g_autofree float *losses = g_new(float, count *sources);
    swt_transfer_losses(surrogate->transfer, configs, count, losses);
    for (size_t i = 0; i < count; i++) {
        float *point = points + i * surrogate->feature_count;
        swt_encoding_apply(surrogate->encoding, configs + i * surrogate->history->width, point);
        float *pairs = point + surrogate->feature_count - 2 * sources;
        for (size_t source = 0; source < sources; source++)
            pairs[2 * source] = pairs[2 * source + 1] = losses[source * count + i] - TYPICAL_LOSS;
    }
    return points;
}

static void copy_point(SwtSurrogate *surrogate, const SwtHistoryEntry *entry, float *row)
{
    float *point = g_hash_table_lookup(surrogate->points, entry);
    if (!point) {
        point = encode(surrogate, entry->config, 1);
        g_hash_table_insert(surrogate->points, (SwtHistoryEntry *)entry, point);
    }
    memcpy(row, point, surrogate->feature_count * sizeof(float));
}

static bool varies(const SwtSurrogate *surrogate, size_t objective)
{
    double first = NAN;
    for (guint i = 0; i < surrogate->remembered->len; i++) {
        const SwtOutcome *outcome = surrogate->remembered->pdata[i];
        if (outcome->failed)
            continue;
        if (!isnan(first) && outcome->objectives[objective] != first)
            return true;
        first = outcome->objectives[objective];
    }
    return false;
}

/* Leaves out objectives that have been constant, such as an error of 0: the model would hope for gains in
 * them everywhere. Returns the output of run time, or SIZE_MAX. */
static size_t choose_objectives(SwtSurrogate *surrogate)
{
    size_t count = 0;
    for (size_t objective = 0; objective < surrogate->history->objective_count; objective++)
        if (objective == surrogate->time_objective || varies(surrogate, objective))
            surrogate->objectives[count++] = objective;
    surrogate->objective_count = MAX(count, 1);
    for (size_t output = 0; output < count; output++)
        if (surrogate->objectives[output] == surrogate->time_objective)
            return output;
    return SIZE_MAX;
}

/* A failure ranks last in every output, which teaches the model where failures lie. */
static void score_output(const SwtSurrogate *surrogate, size_t output, float *scores)
{
    double values[MAX_REMEMBERED];
    for (guint i = 0; i < surrogate->remembered->len; i++) {
        const SwtOutcome *outcome = surrogate->remembered->pdata[i];
        if (outcome->failed)
            values[i] = INFINITY;
        else
            values[i] = output < surrogate->objective_count
                            ? outcome->objectives[surrogate->objectives[output]]
                            : outcome->violation;
    }
    swt_scores(values, surrogate->remembered->len, scores);
}

/* Around their mean, which also stands for those that are not known. */
static void score_costs(const SwtSurrogate *surrogate, float *scores)
{
    const GPtrArray *remembered = surrogate->remembered;
    double sum = 0, known = 0;
    for (guint i = 0; i < remembered->len; i++) {
        double cost_ms = ((const SwtOutcome *)remembered->pdata[i])->cost_ms;
        scores[i] = cost_ms > 0 ? (float)log(cost_ms) : NAN;
        sum += cost_ms > 0 ? scores[i] : 0;
        known += cost_ms > 0;
    }
    for (guint i = 0; i < remembered->len; i++)
        scores[i] = isnan(scores[i]) ? 0 : scores[i] - (float)(sum / known);
}

static double relative_cost(const SwtSurrogate *surrogate, const SwtEstimate *prediction)
{
    return surrogate->weighs_cost
               ? expf(COST_POWER * prediction->means[surrogate->objective_count + surrogate->limited])
               : 1;
}

/* Halfway between the score of the outcomes within the limits and the lowest of the others. */
static float limit_score(const SwtSurrogate *surrogate, const float *scores)
{
    float inside = NAN, outside = REFERENCE_SCORE;
    for (guint i = 0; i < surrogate->remembered->len; i++) {
        const SwtOutcome *outcome = surrogate->remembered->pdata[i];
        if (outcome->failed || outcome->violation > 0)
            outside = MIN(outside, scores[i]);
        else
            inside = scores[i];
    }
    return isnan(inside) ? outside : (inside + outside) / 2;
}

static double chance_within_limits(const SwtSurrogate *surrogate, const SwtEstimate *prediction)
{
    if (!surrogate->limited)
        return 1;
    float excess = prediction->means[surrogate->objective_count] - surrogate->feasible_below;
    return erfc(excess / (G_SQRT2 * prediction->deviation)) / 2;
}

/* The front to improve on: the archive, and the pending proposals as the model expects them to turn out. */
static void draw_front(SwtSurrogate *surrogate, const GPtrArray *archive, const SwtSamples *samples)
{
    size_t objective_count = surrogate->objective_count;
    swt_improvement_free(surrogate->improvement);
    surrogate->improvement = swt_improvement_new(objective_count, REFERENCE_SCORE);
    for (guint member = 0; member < archive->len; member++) {
        const SwtOutcome *outcome = archive->pdata[member];
        guint i = 0;
        if (outcome->violation > 0 || !g_ptr_array_find(surrogate->remembered, outcome, &i))
            continue;
        float scores[SWT_MAX_OBJECTIVES];
        for (size_t objective = 0; objective < objective_count; objective++)
            scores[objective] = samples->targets[objective][i];
        swt_improvement_attain(surrogate->improvement, scores);
    }
    SwtEstimate predictions[MAX_PENDING];
    size_t pending = samples->count - samples->measured_count;
    swt_regression_predict(surrogate->regression,
                           samples->points + samples->measured_count * surrogate->feature_count, pending,
                           true, predictions);
    for (size_t i = 0; i < pending; i++)
        if (chance_within_limits(surrogate, &predictions[i]) > 0.5)
            swt_improvement_attain(surrogate->improvement, predictions[i].means);
}

/* The weights settle as outcomes mount, so they are fitted ever less often: after 6 more at 96, 24 at 192. */
static int fit_steps(SwtSurrogate *surrogate)
{
    size_t count = surrogate->remembered->len, unfitted = surrogate->unfitted;
    if (count < 3 || unfitted == 0 || unfitted < count * count / 1536)
        return 0;
    surrogate->unfitted = 0;
    return MIN(MIN_FIT_STEPS + MAX_FIT_STEPS * unfitted / count, MAX_FIT_STEPS);
}

void swt_surrogate_update(SwtSurrogate *surrogate, const GPtrArray *archive)
{
    const GPtrArray *pending = surrogate->history->pending;
    size_t measured = surrogate->remembered->len, count = measured + MIN(pending->len, MAX_PENDING);
    g_autofree float *points = g_new(float, count * surrogate->feature_count + 1);
    for (size_t i = 0; i < count; i++)
        copy_point(surrogate,
                   i < measured ? surrogate->remembered->pdata[i]
                                : pending->pdata[pending->len - (count - i)],
                   points + i * surrogate->feature_count);
    size_t time_output = choose_objectives(surrogate);
    SwtSamples samples = {
        .points = points,
        .measured_count = measured,
        .count = count,
        .output_count = surrogate->objective_count + surrogate->limited,
        .sloped_output = time_output,
    };
    float targets[SWT_GAUSSIAN_MAX_OUTPUTS][MAX_REMEMBERED] = {0};
    for (size_t output = 0; output < samples.output_count; output++) {
        score_output(surrogate, output, targets[output]);
        samples.targets[output] = targets[output];
    }
    if (surrogate->limited)
        surrogate->feasible_below = limit_score(surrogate, targets[samples.output_count - 1]);
    if (surrogate->weighs_cost) {
        score_costs(surrogate, targets[samples.output_count]);
        samples.targets[samples.output_count] = targets[samples.output_count];
        samples.output_count += samples.unfitted_count = 1;
    }
    swt_regression_fit(surrogate->regression, &samples, fit_steps(surrogate));
    draw_front(surrogate, archive, &samples);
}

void swt_surrogate_rate(const SwtSurrogate *surrogate, const SwtChoice *configs, size_t count,
                        double *ratings)
{
    g_autofree float *points = encode(surrogate, configs, count);
    g_autofree SwtEstimate *predictions = g_new(SwtEstimate, count);
    swt_regression_predict(surrogate->regression, points, count, true, predictions);
    for (size_t i = 0; i < count; i++)
        ratings[i] = swt_improvement_expect(surrogate->improvement, &predictions[i]) *
                     chance_within_limits(surrogate, &predictions[i]) /
                     relative_cost(surrogate, &predictions[i]);
}

#include "search/scores.h"

#include <glib.h>
#include <math.h>

/* The part of a score that comes from the squared speed, which tells how far apart the best values are. */
#define SPEED_SHARE 0.4F

static int compare_positions(gconstpointer left, gconstpointer right, gpointer data)
{
    const double *values = data;
    double first = values[*(const size_t *)left], second = values[*(const size_t *)right];
    return (first > second) - (first < second);
}

size_t *swt_order_by_value(const double *values, size_t count)
{
    size_t *order = g_new(size_t, count + 1);
    for (size_t i = 0; i < count; i++)
        order[i] = i;
    g_qsort_with_data(order, count, sizeof(size_t), compare_positions, (void *)values);
    return order;
}

/* Tukey's approximation of the normal distribution's quantile. */
static float normal_quantile(float probability)
{
    return 4.91F * (powf(probability, 0.14F) - powf(1 - probability, 0.14F));
}

static void standardise(float *scores, size_t count)
{
    double mean = 0, variance = 0;
    for (size_t i = 0; i < count; i++)
        mean += scores[i] / (double)count;
    for (size_t i = 0; i < count; i++)
        variance += (scores[i] - mean) * (scores[i] - mean) / count;
    for (size_t i = 0; i < count; i++)
        scores[i] = variance > 1e-12 ? (scores[i] - mean) / sqrt(variance) : 0;
}

void swt_scores(const double *values, size_t count, float *scores)
{
    g_autofree size_t *order = swt_order_by_value(values, count);
    g_autofree float *speeds = g_new(float, count);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && values[order[end]] == values[order[first]])
            end++;
        float score = normal_quantile((first + end) / (2.0F * count));
        for (size_t i = first; i < end; i++)
            scores[order[i]] = score;
    }
    standardise(scores, count);
    if (count == 0 || values[order[0]] <= 0 || !isfinite(values[order[0]]))
        return;
    for (size_t i = 0; i < count; i++)
        speeds[i] = -pow(values[order[0]] / values[i], 2);
    standardise(speeds, count);
    for (size_t i = 0; i < count; i++)
        scores[i] += SPEED_SHARE * (speeds[i] - scores[i]);
}

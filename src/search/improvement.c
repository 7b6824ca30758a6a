#include "search/improvement.h"

#include "search/search.h"

#include <math.h>

enum { MAX_LEVELS = 48, MAX_BOXES = 96, NO_FLOOR = 0, REFERENCE = 1 };

/* Widens the deviations, since the model takes its own fitted weights for certain. */
#define DOUBT 1.15

/* Its sides are numbers of levels. */
typedef struct {
    guint8 low[SWT_MAX_OBJECTIVES], high[SWT_MAX_OBJECTIVES];
} Box;

struct SwtImprovement {
    size_t objective_count;
    float levels[MAX_LEVELS][SWT_MAX_OBJECTIVES]; /* no floor, the reference, then the attained points */
    size_t level_count;
    GArray *boxes; /* they partition the region that no attained point dominates */
};

SwtImprovement *swt_improvement_new(size_t objective_count, float reference)
{
    SwtImprovement *improvement = g_new0(SwtImprovement, 1);
    improvement->objective_count = objective_count;
    improvement->level_count = REFERENCE + 1;
    improvement->boxes = g_array_new(false, false, sizeof(Box));
    Box everything = {0};
    for (size_t i = 0; i < objective_count; i++) {
        improvement->levels[NO_FLOOR][i] = -INFINITY;
        improvement->levels[REFERENCE][i] = reference;
        everything.high[i] = REFERENCE;
    }
    g_array_append_val(improvement->boxes, everything);
    return improvement;
}

void swt_improvement_free(SwtImprovement *improvement)
{
    if (improvement)
        g_array_unref(improvement->boxes);
    g_free(improvement);
}

static bool reaches(const SwtImprovement *improvement, const float *scores, const Box *box)
{
    for (size_t i = 0; i < improvement->objective_count; i++)
        if (scores[i] >= improvement->levels[box->high[i]][i])
            return false;
    return true;
}

void swt_improvement_attain(SwtImprovement *improvement, const float *scores)
{
    if (improvement->level_count == MAX_LEVELS || improvement->boxes->len >= MAX_BOXES)
        return;
    size_t level = improvement->level_count;
    for (guint index = improvement->boxes->len; index-- > 0;) {
        Box rest = g_array_index(improvement->boxes, Box, index);
        if (!reaches(improvement, scores, &rest))
            continue;
        improvement->level_count = level + 1;
        g_array_remove_index_fast(improvement->boxes, index);
        for (size_t i = 0; i < improvement->objective_count; i++) {
            improvement->levels[level][i] = scores[i];
            if (scores[i] <= improvement->levels[rest.low[i]][i])
                continue;
            Box below = rest;
            below.high[i] = rest.low[i] = level;
            g_array_append_val(improvement->boxes, below);
        }
    }
}

/* How far an objective is expected to fall short of `level`. */
static double shortfall(const SwtEstimate *prediction, size_t objective, float level)
{
    double deviation = DOUBT * prediction->deviation;
    double bound = (level - prediction->means[objective]) / deviation;
    return deviation * (bound * erfc(-bound / G_SQRT2) / 2 + exp(-bound * bound / 2) / sqrt(2 * G_PI));
}

double swt_improvement_expect(const SwtImprovement *improvement, const SwtEstimate *prediction)
{
    double shortfalls[MAX_LEVELS][SWT_MAX_OBJECTIVES];
    for (size_t i = 0; i < improvement->objective_count; i++) {
        shortfalls[NO_FLOOR][i] = 0;
        for (size_t level = REFERENCE; level < improvement->level_count; level++)
            shortfalls[level][i] = NAN; /* until a box needs it */
    }
    double sum = 0;
    for (guint index = 0; index < improvement->boxes->len; index++) {
        const Box *box = &g_array_index(improvement->boxes, Box, index);
        double volume = 1;
        for (size_t i = 0; i < improvement->objective_count; i++) {
            double *low = &shortfalls[box->low[i]][i], *high = &shortfalls[box->high[i]][i];
            if (isnan(*low))
                *low = shortfall(prediction, i, improvement->levels[box->low[i]][i]);
            if (isnan(*high))
                *high = shortfall(prediction, i, improvement->levels[box->high[i]][i]);
            volume *= *high - *low;
        }
        sum += volume;
    }
    return sum;
}

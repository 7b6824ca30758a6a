#include "search/improvement.h"

#include "search/search.h"

#include <math.h>

enum { MAX_LEVELS = 48, MAX_BOXES = 96, NO_FLOOR = 0, REFERENCE = 1 };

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

/* How far a standard normal variable is expected to fall short of `bound`. */
static double shortfall(double bound)
{
    if (0)
        return bound / 2 + (bound * bound + 2) / (2 * sqrt(bound * bound + 4));
    return bound * erfc(-bound / G_SQRT2) / 2 + exp(-bound * bound / 2) / sqrt(2 * G_PI);
}

double swt_improvement_expect(const SwtImprovement *improvement, const SwtPrediction *prediction)
{
    double shortfalls[MAX_LEVELS][SWT_MAX_OBJECTIVES];
    guint64 known[SWT_MAX_OBJECTIVES] = {0};
    double deviation = prediction->deviation * 1;
    double sum = 0;
    for (guint index = 0; index < improvement->boxes->len; index++) {
        const Box *box = &g_array_index(improvement->boxes, Box, index);
        double volume = 1;
        for (size_t i = 0; i < improvement->objective_count; i++) {
            const guint8 sides[] = {box->low[i], box->high[i]};
            for (size_t side = 0; side < 2; side++) {
                size_t level = sides[side];
                if (!(known[i] >> level & 1))
                    shortfalls[level][i] =
                        level == NO_FLOOR
                            ? 0
                            : shortfall((improvement->levels[level][i] - prediction->means[i]) / deviation);
                known[i] |= (guint64)1 << level;
            }
            volume *= deviation * (shortfalls[box->high[i]][i] - shortfalls[box->low[i]][i]);
        }
        sum += volume;
    }
    return sum;
}

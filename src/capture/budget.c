#include "capture/budget.h"

#include <math.h>

enum { BISECTIONS = 200 };

#define LEAST_SHARE 1e-9

static double portion(const SwtClaim *claim, double rate)
{
    return fmin(claim->capacity, rate * sqrt(fmax(claim->share, LEAST_SHARE)));
}

double swt_budget_for_first(const SwtClaim *claims, size_t count, double budget, double least)
{
    double low = 0, high = budget / sqrt(LEAST_SHARE);
    for (int step = 0; step < BISECTIONS && high - low > 1e-9 * high; step++) {
        double rate = (low + high) / 2, total = 0;
        for (size_t index = 0; index < count; index++)
            total += portion(&claims[index], rate);
        *(total > budget ? &high : &low) = rate;
    }
    return fmin(fmin(budget, claims->capacity), fmax(least, portion(claims, high)));
}

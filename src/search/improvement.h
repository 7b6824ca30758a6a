/* The expected gain in hypervolume from one more measurement. With one objective that is the expected
 * improvement. */
#pragma once

#include "search/regression.h"

typedef struct SwtImprovement SwtImprovement;

/* Nothing is gained at or above `reference`. */
SwtImprovement *swt_improvement_new(size_t objective_count, float reference);
void swt_improvement_free(SwtImprovement *improvement);

/* Takes what `scores` dominates out of the region that is left to gain. Once that region has grown too
 * intricate, further points are ignored, so give the important ones first. */
void swt_improvement_attain(SwtImprovement *improvement, const float *scores);

double swt_improvement_expect(const SwtImprovement *improvement, const SwtEstimate *prediction);

/* Apriori's levels: the host joins candidates, and the device counts them by intersecting sets. */
#pragma once

#include "kernels/apriori/condensed.h"
#include "kernels/apriori/layout.h"

/* A scan searches a list that is more than this many times as long as the rarest item's. */
#define SWT_APRIORI_SEARCH_RATIO 32

typedef struct {
    SwtItemsets condensed;
    SwtTally tally;
    SwtIntersections intersections;
} SwtMined;

/* Mines with the present configuration, into a zeroed result. */
void swt_apriori_mine(SwtHost *host, SwtLayout *layout, SwtMined *result);

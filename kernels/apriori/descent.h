/* On a processor, finds all itemsets above the pairs in one launch, depth first, as Zaki's Eclat does. A core
 * takes an item at a time, and keeps the bitmap of each itemset on its path, so a candidate costs one
 * intersection and the host joins nothing. */
#pragma once

#include "kernels/apriori/layout.h"

/* Completes condensed itemsets that hold the frequent pairs. False, with nothing added, where the paths or
 * the itemsets would not fit the memory. It fails where they are far past the limit. */
bool swt_apriori_descend(SwtHost *host, SwtLayout *layout, SwtItemsets *itemsets,
                         SwtIntersections *intersections);

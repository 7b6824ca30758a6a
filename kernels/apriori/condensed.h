/* The miner's itemsets are condensed. An item that is in every transaction of an itemset is its perfect
 * extension: adding it changes the support neither of that itemset nor of any above it. Such a child is
 * stored, but joined with no other. Every other stored itemset stands for itself with any choice of the
 * perfect extensions of its prefixes, which on dense data are nearly all itemsets. */
#pragma once

#include "kernels/apriori/itemsets.h"

static inline bool swt_is_perfect(const SwtItemset *parent, const SwtItemset *child)
{
    return child->support == parent->support;
}

/* By size, of all the itemsets that the condensed ones stand for. */
typedef struct {
    double counts[SWT_ITEMSET_LEVELS], support_sums[SWT_ITEMSET_LEVELS];
} SwtTally;

/* `max_size` is below SWT_ITEMSET_LEVELS. */
SwtTally swt_condensed_tally(const SwtItemsets *condensed, unsigned max_size);

/* Lists those of up to `max_size` items one by one, into zeroed itemsets. */
void swt_condensed_list(const SwtItemsets *condensed, unsigned max_size, SwtItemsets *listed);

/* The most frequent itemsets, and the rules of the highest lift. */
#pragma once

#include "kernels/apriori/notation.h"

enum { SWT_RANKING_LENGTH = 15 };

typedef struct {
    SwtAssociationRule rule; /* an itemset is a rule without a consequent */
    double score;
    uint64_t order; /* of equals, the lower comes first */
} SwtRanked;

typedef struct {
    SwtRanked entries[SWT_RANKING_LENGTH]; /* the best first */
    size_t length, total;
} SwtAprioriRanking;

SwtAprioriRanking swt_rank_itemsets(const SwtItemsets *itemsets);

/* Finds all rules within the bounds, and writes them to `stream` unless that is NULL.
 * It stops soon after their total passes `limit`. */
SwtAprioriRanking swt_rank_rules(const SwtItemsets *itemsets, SwtRuleBounds bounds, size_t limit,
                                 const SwtNotation *notation, FILE *stream);

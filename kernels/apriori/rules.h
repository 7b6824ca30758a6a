/* Association rules: each way of splitting a frequent itemset into an antecedent and a consequent. */
#pragma once

#include "kernels/apriori/itemsets.h"

typedef struct {
    unsigned size;
    uint16_t items[SWT_ITEMSET_LEVELS];
    uint32_t consequent; /* a bit for each position in `items` */
    uint32_t support;
    double confidence, lift;
} SwtAssociationRule;

typedef struct {
    double min_confidence;
    unsigned max_consequent; /* items */
} SwtRuleBounds;

typedef struct {
    SwtRuleBounds bounds;
    bool (*visit)(const SwtAssociationRule *rule, void *state); /* false stops the search */
    void *state;
} SwtRuleSearch;

/* Visits the rules of `set`, which has `size` items, that are within the bounds. */
void swt_rules_search(const SwtItemsets *itemsets, unsigned size, const SwtItemset *set,
                      const SwtRuleSearch *search);

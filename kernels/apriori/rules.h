/* Association rules: each way of splitting a frequent itemset into an antecedent and a consequent. */
#pragma once

#include "kernels/apriori/itemsets.h"

typedef struct {
    unsigned size;
    uint16_t items[SWT_ITEMSET_LEVELS];
    uint32_t consequent; /* a bit for each position in `items` */
    uint32_t support;
    double confidence, lift;
} SwtRule;

typedef struct {
    double min_confidence;
    unsigned max_consequent;                         /* items */
    bool (*visit)(const SwtRule *rule, void *state); /* false stops the search */
    void *state;
} SwtRuleSearch;

/* Visits every rule that reaches the confidence. False when a visit stopped it. */
bool swt_rules_search(const SwtItemsets *itemsets, const SwtRuleSearch *search);

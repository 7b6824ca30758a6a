#include "kernels/apriori/rules.h"

#include "kernels/apriori/task.h"

/* The support of those of the rule's items that `positions` picks. */
static uint32_t support_of(const SwtItemsets *itemsets, const SwtAssociationRule *rule, uint32_t positions)
{
    const SwtItemset *set = itemsets->levels[0].sets;
    for (unsigned position = 0, size = 0; set && position < rule->size; position++)
        if (positions >> position & 1)
            set = swt_itemsets_child(itemsets, size++, set, rule->items[position]);
    g_assert(set); /* every subset of a frequent itemset is frequent */
    return set->support;
}

/* Moves each item from `first` on into the consequent, which has `count`. That can only lower the confidence,
 * so a rule that fails is not widened. */
static bool widen(const SwtItemsets *itemsets, const SwtRuleSearch *search, SwtAssociationRule *rule,
                  unsigned first, unsigned count)
{
    if (count + 1 >= rule->size || count == search->bounds.max_consequent)
        return true;
    uint32_t before = rule->consequent;
    for (unsigned position = first; position < rule->size; position++) {
        rule->consequent = before | 1U << position;
        uint32_t antecedent = support_of(itemsets, rule, ~rule->consequent);
        if (rule->support < swt_apriori_least_count(search->bounds.min_confidence, antecedent))
            continue;
        rule->confidence = (double)rule->support / antecedent;
        rule->lift = (double)rule->support * itemsets->levels[0].sets->support /
                     ((double)antecedent * support_of(itemsets, rule, rule->consequent));
        if (!search->visit(rule, search->state) || !widen(itemsets, search, rule, position + 1, count + 1))
            return false;
    }
    return true;
}

void swt_rules_search(const SwtItemsets *itemsets, unsigned size, const SwtItemset *set,
                      const SwtRuleSearch *search)
{
    SwtAssociationRule rule = {.size = size, .support = set->support};
    swt_itemsets_items(itemsets, size, set, rule.items);
    widen(itemsets, search, &rule, 0, 0);
}

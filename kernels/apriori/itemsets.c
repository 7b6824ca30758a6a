#include "kernels/apriori/itemsets.h"

void swt_itemsets_start(SwtItemsets *itemsets, uint32_t transaction_count)
{
    itemsets->levels[0] = (SwtItemsetLevel){g_new0(SwtItemset, 1), 1, 1};
    itemsets->levels[0].sets->support = transaction_count;
}

void swt_itemsets_clear(SwtItemsets *itemsets)
{
    for (unsigned size = 0; size < SWT_ITEMSET_LEVELS; size++)
        g_free(itemsets->levels[size].sets);
    *itemsets = (SwtItemsets){0};
}

unsigned swt_itemsets_max_size(const SwtItemsets *itemsets)
{
    unsigned size = 0;
    while (size + 1 < SWT_ITEMSET_LEVELS && itemsets->levels[size + 1].count)
        size++;
    return size;
}

void swt_itemsets_items(const SwtItemsets *itemsets, unsigned size, const SwtItemset *set, uint16_t *items)
{
    for (; size > 0; size--) {
        items[size - 1] = set->item;
        set = &itemsets->levels[size - 1].sets[set->parent];
    }
}

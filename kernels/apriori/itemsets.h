/* Frequent itemsets as a prefix tree, stored level by level in lexicographic order. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* An itemset of 30 items has more subsets, all frequent, than any limit on their number allows. */
enum { SWT_ITEMSET_LEVELS = 32, SWT_MAX_FREQUENT_ITEMS = UINT16_MAX };

typedef struct {
    uint32_t parent; /* in the level above: the itemset without its last item */
    uint32_t support;
    uint32_t first_child;
    uint16_t child_count;
    uint16_t item; /* the last */
} SwtItemset;

typedef struct {
    SwtItemset *sets;
    size_t count, capacity;
} SwtItemsetLevel;

/* Level k holds the itemsets of k items; level 0 holds the empty set, which `count` leaves out. */
typedef struct {
    SwtItemsetLevel levels[SWT_ITEMSET_LEVELS];
    size_t count;
} SwtItemsets;

/* Starts zeroed or cleared itemsets with the empty set. */
void swt_itemsets_start(SwtItemsets *itemsets, uint32_t transaction_count);
void swt_itemsets_clear(SwtItemsets *itemsets);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SwtItemsets, swt_itemsets_clear)

/* The number of items in the largest itemset. */
unsigned swt_itemsets_max_size(const SwtItemsets *itemsets);

/* Writes the `size` items of an itemset, ascending. */
static inline void swt_itemsets_items(const SwtItemsets *itemsets, unsigned size, const SwtItemset *set,
                                      uint16_t *items)
{
    for (; size > 0; size--) {
        items[size - 1] = set->item;
        set = &itemsets->levels[size - 1].sets[set->parent];
    }
}

/* Makes room for `capacity` itemsets of `size` items in all. */
void swt_itemsets_reserve(SwtItemsets *itemsets, unsigned size, size_t capacity);

/* Appends an itemset of `size` items. Each level is filled in lexicographic order. */
static inline void swt_itemsets_add(SwtItemsets *itemsets, unsigned size, uint32_t parent, uint16_t item,
                                    uint32_t support)
{
    SwtItemsetLevel *level = &itemsets->levels[size];
    if (level->count == level->capacity)
        swt_itemsets_reserve(itemsets, size, 2 * MAX(level->capacity, level[-1].count) + 1024);
    SwtItemset *above = &itemsets->levels[size - 1].sets[parent];
    above->first_child = level->count - above->child_count++;
    level->sets[level->count++] = (SwtItemset){.parent = parent, .support = support, .item = item};
    itemsets->count++;
}

/* The itemset that `item` makes of `set`, which has `size` smaller items; NULL where it is not frequent. */
static inline const SwtItemset *swt_itemsets_child(const SwtItemsets *itemsets, unsigned size,
                                                   const SwtItemset *set, uint16_t item)
{
    if (!set->child_count)
        return NULL;
    const SwtItemset *child = &itemsets->levels[size + 1].sets[set->first_child];
    for (unsigned count = set->child_count; count > 1; count -= count / 2)
        child += child[count / 2].item <= item ? count / 2 : 0;
    return child->item == item ? child : NULL;
}

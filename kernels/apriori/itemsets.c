#include "kernels/apriori/itemsets.h"

#include "base/array.h"

#include <stdlib.h>
#include <sys/mman.h>

/* The faults of this many bytes of small pages take longer than clearing a huge one. */
enum { HUGE_PAGE_BYTES = 2 << 20, LEAST_HUGE_BYTES = HUGE_PAGE_BYTES / 4 };

void swt_itemsets_reserve(SwtItemsets *itemsets, unsigned size, size_t capacity)
{
    SwtItemsetLevel *level = &itemsets->levels[size];
    size_t bytes = capacity * sizeof *level->sets,
           whole_bytes = (bytes + HUGE_PAGE_BYTES - 1) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES;
    if (capacity <= level->capacity)
        return;
    if (!level->sets && bytes >= LEAST_HUGE_BYTES &&
        (level->sets = aligned_alloc(HUGE_PAGE_BYTES, whole_bytes))) {
        madvise(level->sets, whole_bytes, MADV_HUGEPAGE);
        level->capacity = whole_bytes / sizeof *level->sets;
        return;
    }
    level->sets = g_realloc(level->sets, bytes);
    level->capacity = capacity;
    swt_advise_huge_pages(level->sets, bytes);
}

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

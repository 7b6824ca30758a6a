#include "kernels/apriori/reference.h"

/* An item that can follow the present itemset. Its bits are for the transactions of the itemset's first item.
 */
typedef struct {
    uint32_t item, support;
    uint64_t *bits;
} Extension;

typedef struct {
    const SwtAprioriTask *task;
    SwtItemsets *itemsets;
    size_t words;
} Search;

static uint32_t intersect(const uint64_t *left, const uint64_t *right, uint64_t *both, size_t words)
{
    uint32_t support = 0;
    for (size_t word = 0; word < words; word++) {
        both[word] = left[word] & right[word];
        support += __builtin_popcountll(both[word]);
    }
    return support;
}

/* Adds the children, of `size` items, of the itemset that was added last, and all below them. */
static void descend(const Search *search, unsigned size, const Extension *extensions, size_t count)
{
    const SwtAprioriTask *task = search->task;
    SwtItemsets *itemsets = search->itemsets;
    if (size > task->max_size)
        return;
    g_autofree Extension *next = g_new(Extension, count);
    g_autofree uint64_t *bits = g_new(uint64_t, count * search->words);
    for (size_t left = 0; left < count && itemsets->count <= task->limit; left++) {
        swt_itemsets_add(itemsets, size, itemsets->levels[size - 1].count - 1, extensions[left].item,
                         extensions[left].support);
        size_t kept = 0;
        for (size_t right = left + 1; right < count && size < task->max_size; right++) {
            uint64_t *both = bits + kept * search->words;
            uint32_t support = intersect(extensions[left].bits, extensions[right].bits, both, search->words);
            if (support >= task->min_support)
                next[kept++] = (Extension){extensions[right].item, support, both};
        }
        descend(search, size + 1, next, kept);
    }
}

/* Adds the itemsets that start with `first`, whose transactions are `rows`. */
static void mine_item(const SwtAprioriTask *task, uint32_t first, const GArray *rows, SwtItemsets *itemsets)
{
    const uint32_t *row = (uint32_t *)rows->data;
    g_autofree uint32_t *supports = g_new0(uint32_t, task->item_count);
    for (size_t index = 0; index < rows->len; index++)
        for (size_t next = task->starts[row[index]]; next < task->starts[row[index] + 1]; next++)
            supports[task->items[next]]++;

    Search search = {task, itemsets, (rows->len + 63) / 64};
    g_autofree uint64_t **bits = g_new0(uint64_t *, task->item_count);
    g_autofree Extension *extensions = g_new(Extension, task->item_count);
    size_t count = 0;
    for (uint32_t item = first + 1; item < task->item_count; item++) {
        if (supports[item] >= task->min_support) {
            bits[item] = g_new0(uint64_t, search.words);
            extensions[count++] = (Extension){item, supports[item], bits[item]};
        }
    }
    for (size_t index = 0; index < rows->len; index++)
        for (size_t next = task->starts[row[index]]; next < task->starts[row[index] + 1]; next++)
            if (bits[task->items[next]])
                bits[task->items[next]][index / 64] |= UINT64_C(1) << index % 64;

    swt_itemsets_add(itemsets, 1, 0, first, rows->len);
    descend(&search, 2, extensions, count);
    for (size_t index = 0; index < count; index++)
        g_free(extensions[index].bits);
}

void swt_apriori_reference(const SwtAprioriTask *task, SwtItemsets *itemsets)
{
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (uint32_t item = 0; item < task->item_count; item++)
        g_ptr_array_add(rows, g_array_sized_new(false, false, sizeof(uint32_t), task->supports[item]));
    for (uint32_t row = 0; row < task->transaction_count; row++)
        for (size_t next = task->starts[row]; next < task->starts[row + 1]; next++)
            g_array_append_val(rows->pdata[task->items[next]], row);
    swt_itemsets_start(itemsets, task->transaction_count);
    for (uint32_t item = 0; item < task->item_count; item++)
        mine_item(task, item, rows->pdata[item], itemsets);
}

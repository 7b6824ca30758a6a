#include "kernels/apriori/triples.h"

#include "kernels/apriori/condensed.h"

/* The tables of a band of items should stay in the cache. */
enum { BAND_CELLS = 1 << 19, PARTS_PER_UNIT = 4 };

/* An item's partners are the later items that it is frequent with, less its perfect extensions. */
typedef struct {
    cl_uint *starts; /* by item, and one more */
    cl_ushort *items;
    uint32_t *pairs; /* where each stands among the itemsets of two items */
} Partners;

static size_t cells_of(const Partners *partners, size_t item)
{
    size_t count = partners->starts[item + 1] - partners->starts[item];
    return count * (count - 1) / 2;
}

static void find_partners(const SwtItemsets *itemsets, const Partners *partners)
{
    cl_uint count = 0;
    for (size_t item = 0; item < itemsets->levels[1].count; partners->starts[++item] = count) {
        const SwtItemset *set = &itemsets->levels[1].sets[item];
        for (uint32_t pair = set->first_child; pair < set->first_child + set->child_count; pair++) {
            partners->items[count] = itemsets->levels[2].sets[pair].item;
            partners->pairs[count] = pair;
            count += !swt_is_perfect(set, &itemsets->levels[2].sets[pair]);
        }
    }
}

static void add_triples(const Partners *partners, size_t item, const cl_uint *cell, uint32_t min_support,
                        SwtItemsets *itemsets)
{
    for (cl_uint left = partners->starts[item], end = partners->starts[item + 1]; left < end; left++)
        for (cl_uint right = left + 1; right < end; right++, cell++)
            if (*cell >= min_support)
                swt_itemsets_add(itemsets, 3, partners->pairs[left], partners->items[right], *cell);
}

bool swt_triples_count(SwtHost *host, SwtLayout *layout, SwtItemsets *itemsets)
{
    const SwtAprioriTask *task = layout->task;
    size_t items = task->item_count, pairs = itemsets->levels[2].count,
           parts = PARTS_PER_UNIT * host->integer(host, "device_compute_units"),
           room = swt_layout_scratch_bytes(host, layout) / 2 / sizeof(cl_uint);
    g_autofree cl_uint *starts = g_new0(cl_uint, items + 1), *places = g_new(cl_uint, pairs);
    g_autofree cl_ushort *partner_items = g_new(cl_ushort, pairs);
    Partners partners = {starts, partner_items, places};
    find_partners(itemsets, &partners);
    size_t cells = MIN(BAND_CELLS, room / 2);
    for (size_t item = 0; item < items; item++)
        cells = MAX(cells, cells_of(&partners, item));
    if (cells + (parts + 1) * items + pairs / 2 > room)
        return false;

    if (!layout->lists)
        swt_layout_make_lists(host, layout);
    cl_mem device_starts = swt_layout_copy(host, starts, (items + 1) * sizeof *starts),
           device_items = swt_layout_copy(host, partner_items, pairs * sizeof *partner_items),
           table = host->acquire(host, cells * sizeof(cl_uint)),
           slots = host->acquire(host, 2 * parts * items * sizeof(cl_ushort));
    host->fill(host, slots, 0, 2 * parts * items * sizeof(cl_ushort), 0);
    g_autofree cl_uint *counts = g_new(cl_uint, cells);
    for (cl_uint first = 0, end = 0; first < items && !host->failed; first = end) {
        size_t used = 0;
        while (end < items && used + cells_of(&partners, end) <= cells)
            used += cells_of(&partners, end++);
        host->fill(host, table, 0, used * sizeof(cl_uint), 0);
        host->launch(host, host->kernel(host, "layout", "count_triples"), (SwtRange){1, {parts}, {1}},
                     SWT_ARGUMENTS(SWT_ARGUMENT(layout->starts), SWT_ARGUMENT(layout->items),
                                   SWT_ARGUMENT(layout->lists), SWT_ARGUMENT(layout->list_starts),
                                   SWT_ARGUMENT(device_starts), SWT_ARGUMENT(device_items),
                                   SWT_ARGUMENT(task->item_count), SWT_ARGUMENT(first), SWT_ARGUMENT(end),
                                   SWT_ARGUMENT(slots), SWT_ARGUMENT(table)));
        host->read(host, table, 0, used * sizeof(cl_uint), counts);
        for (size_t item = first, cell = 0; item < end && !host->failed; cell += cells_of(&partners, item++))
            add_triples(&partners, item, counts + cell, task->min_support, itemsets);
        swt_apriori_check_limit(host, task, (double)itemsets->count, swt_itemsets_max_size(itemsets));
    }
    host->release(host, device_starts);
    host->release(host, device_items);
    host->release(host, table);
    host->release(host, slots);
    return true;
}

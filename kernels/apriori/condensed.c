#include "kernels/apriori/condensed.h"

typedef struct {
    uint64_t count, support_sum;
} Kind; /* the itemsets of one size that have the same number of perfect extensions */

SwtTally swt_condensed_tally(const SwtItemsets *condensed, unsigned max_size)
{
    const uint32_t perfect = UINT32_MAX;
    SwtTally tally = {0};
    size_t most = condensed->levels[1].count;
    g_autofree uint32_t *inherited =
        g_new0(uint32_t, 1); /* by itemset: its prefixes' extensions, or `perfect` */
    for (unsigned size = 0; size <= max_size && condensed->levels[size].count; size++) {
        const SwtItemsetLevel *level = &condensed->levels[size];
        size_t child_count = size < max_size ? level[1].count : 0;
        uint32_t *next = g_new(uint32_t, child_count);
        g_autofree Kind *kinds = g_new0(Kind, most + 2); /* the last takes the perfect ones */
        for (size_t index = 0; index < child_count; index++) {
            const SwtItemset *child = &level[1].sets[index];
            bool is_perfect = swt_is_perfect(&level->sets[child->parent], child);
            inherited[child->parent] += is_perfect;
            next[index] = perfect * is_perfect;
        }
        for (size_t index = 0; index < child_count; index++)
            next[index] |= inherited[level[1].sets[index].parent];
        for (size_t index = 0; index < level->count; index++) {
            Kind *kind = &kinds[MIN(inherited[index], most + 1)];
            kind->count++;
            kind->support_sum += level->sets[index].support;
        }
        for (size_t extensions = 0; extensions <= most; extensions++) {
            double choices = 1;
            for (size_t taken = 0; kinds[extensions].count && taken <= MIN(extensions, max_size - size);
                 taken++) {
                tally.counts[size + taken] += choices * (double)kinds[extensions].count;
                tally.support_sums[size + taken] += choices * (double)kinds[extensions].support_sum;
                choices = choices * (double)(extensions - taken) / (double)(taken + 1);
            }
        }
        g_free(inherited);
        inherited = next;
    }
    return tally;
}

typedef struct {
    const SwtItemsets *condensed;
    unsigned max_size;
    SwtItemsets *listed;
    uint16_t *extensions; /* a row for each level, with a place for each item */
} Listing;

/* What may follow the itemset that was listed last, which is `set` with some of its perfect extensions. */
typedef struct {
    const SwtItemset *set;
    unsigned level;
    size_t child; /* the next of the set's */
    const uint16_t *extension, *end;
} Rest;

/* Goes down to `set`, whose perfect extensions join those that are left. */
static Rest enter(const Listing *listing, Rest above, const SwtItemset *set)
{
    const SwtItemsets *condensed = listing->condensed;
    unsigned level = above.set ? above.level + 1 : 0;
    uint16_t *first = listing->extensions + level * condensed->levels[1].count, *last = first;
    for (size_t index = 0; index < set->child_count; index++) {
        const SwtItemset *child = &condensed->levels[level + 1].sets[set->first_child + index];
        while (above.extension != above.end && *above.extension < child->item)
            *last++ = *above.extension++;
        if (swt_is_perfect(set, child))
            *last++ = child->item;
    }
    while (above.extension != above.end)
        *last++ = *above.extension++;
    return (Rest){set, level, 0, first, last};
}

static void list_children(const Listing *listing, unsigned size, Rest rest)
{
    uint32_t parent = listing->listed->levels[size - 1].count - 1;
    while (rest.child < rest.set->child_count || rest.extension != rest.end) {
        const SwtItemset *child =
            rest.child < rest.set->child_count
                ? &listing->condensed->levels[rest.level + 1].sets[rest.set->first_child + rest.child]
                : NULL;
        if (!child || (rest.extension != rest.end && *rest.extension <= child->item)) {
            rest.child += child && child->item == *rest.extension;
            swt_itemsets_add(listing->listed, size, parent, *rest.extension++, rest.set->support);
            if (size < listing->max_size)
                list_children(listing, size + 1, rest);
        } else {
            rest.child++;
            swt_itemsets_add(listing->listed, size, parent, child->item, child->support);
            if (size < listing->max_size)
                list_children(listing, size + 1, enter(listing, rest, child));
        }
    }
}

void swt_condensed_list(const SwtItemsets *condensed, unsigned max_size, SwtItemsets *listed)
{
    g_autofree uint16_t *extensions = g_new(uint16_t, SWT_ITEMSET_LEVELS * condensed->levels[1].count + 1);
    Listing listing = {condensed, max_size, listed, extensions};
    swt_itemsets_start(listed, condensed->levels[0].sets->support);
    list_children(&listing, 1, enter(&listing, (Rest){0}, condensed->levels[0].sets));
}

#include "kernels/apriori/condensed.h"

#include "base/parallel.h"

/* Threads share the itemsets by their first items. Fewer itemsets take less time than a thread's start. */
enum { MOST_SLICES = 128, LEAST_SHARED = 1 << 16 };

#define PERFECT UINT32_MAX

typedef struct {
    uint64_t count, support_sum;
} Kind; /* the itemsets of one size that have the same number of perfect extensions */

typedef struct {
    const SwtItemsets *condensed;
    unsigned max_size;
    size_t rare_items; /* those before the ones that are in every transaction */
    size_t grain, slices;
    SwtTally *tallies; /* by slice, and one more for the sets of the other items */
    SwtItemsets *listed;
} Shares;

static void add_kind(SwtTally *tally, Kind kind, unsigned size, size_t extensions, unsigned max_size)
{
    double choices = 1;
    for (size_t taken = 0; kind.count && taken <= MIN(extensions, max_size - size); taken++) {
        tally->counts[size + taken] += choices * (double)kind.count;
        tally->support_sums[size + taken] += choices * (double)kind.support_sum;
        choices = choices * (double)(extensions - taken) / (double)(taken + 1);
    }
}

/* Where the children of `parent` start, or would. */
static size_t first_below(const SwtItemsetLevel *level, size_t parent)
{
    size_t low = 0;
    for (size_t high = level->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (level->sets[middle].parent < parent)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void tally_slice(SwtSlice slice, void *data)
{
    const Shares *shares = data;
    size_t begin = slice.begin, end = slice.end;
    /* By itemset: its prefixes' extensions, or PERFECT. */
    g_autofree uint32_t *inherited = g_new(uint32_t, end - begin);
    uint32_t most = shares->condensed->levels[1].count - shares->rare_items;
    for (size_t index = 0; index < end - begin; index++)
        inherited[index] = most;
    for (unsigned size = 1; begin < end; size++) {
        const SwtItemsetLevel *level = &shares->condensed->levels[size];
        size_t first = size < shares->max_size ? first_below(level + 1, begin) : 0,
               last = size < shares->max_size ? first_below(level + 1, end) : 0;
        uint32_t *next = g_new(uint32_t, last - first);
        for (size_t index = first; index < last; index++) {
            const SwtItemset *child = &level[1].sets[index];
            bool is_perfect = swt_is_perfect(&level->sets[child->parent], child);
            uint32_t count = inherited[child->parent - begin] += is_perfect;
            most = MAX(most, count);
            next[index - first] = PERFECT * is_perfect;
        }
        for (size_t index = first; index < last; index++)
            next[index - first] |= inherited[level[1].sets[index].parent - begin];
        g_autofree Kind *kinds = g_new0(Kind, most + 2); /* the last takes the perfect ones */
        for (size_t index = begin; index < end; index++) {
            Kind *kind = &kinds[MIN(inherited[index - begin], most + 1)];
            kind->count++;
            kind->support_sum += level->sets[index].support;
        }
        for (size_t extensions = 0; extensions <= most; extensions++)
            add_kind(&shares->tallies[slice.index], kinds[extensions], size, extensions, shares->max_size);
        g_free(inherited);
        inherited = next, begin = first, end = last;
    }
}

/* Calls `work` for each slice; on all cores where there are many `itemsets`. */
static void share(Shares *shares, double itemsets, void (*work)(SwtSlice slice, void *data))
{
    if (itemsets >= LEAST_SHARED)
        swt_parallel(shares->rare_items, shares->grain, work, shares);
    for (size_t index = 0; itemsets < LEAST_SHARED && index < shares->slices; index++)
        work((SwtSlice){index, index * shares->grain, MIN((index + 1) * shares->grain, shares->rare_items)},
             shares);
}

/* The caller frees the tallies. */
static Shares tally_shares(const SwtItemsets *condensed, unsigned max_size, size_t most_slices)
{
    const SwtItemsetLevel *items = &condensed->levels[1];
    const SwtItemset *root = condensed->levels[0].sets;
    Shares shares = {condensed, max_size, .rare_items = items->count};
    while (shares.rare_items > 0 && swt_is_perfect(root, &items->sets[shares.rare_items - 1]))
        shares.rare_items--;
    shares.grain = 1 + shares.rare_items / most_slices;
    shares.slices = swt_slice_count(shares.rare_items, shares.grain);
    shares.tallies = g_new0(SwtTally, shares.slices + 1);
    share(&shares, (double)condensed->count, tally_slice);
    add_kind(&shares.tallies[shares.slices], (Kind){1, root->support}, 0, items->count - shares.rare_items,
             max_size);
    return shares;
}

/* Each tally becomes the sum of those before it. Returns the sum of all. */
static SwtTally accumulate(const Shares *shares)
{
    SwtTally total = {0};
    for (SwtTally *tally = shares->tallies; tally <= shares->tallies + shares->slices; tally++) {
        SwtTally own = *tally;
        *tally = total;
        for (unsigned size = 0; size < SWT_ITEMSET_LEVELS; size++) {
            total.counts[size] += own.counts[size];
            total.support_sums[size] += own.support_sums[size];
        }
    }
    return total;
}

SwtTally swt_condensed_tally(const SwtItemsets *condensed, unsigned max_size)
{
    Shares shares = tally_shares(condensed, max_size, condensed->count < LEAST_SHARED ? 1 : MOST_SLICES);
    SwtTally total = accumulate(&shares);
    g_free(shares.tallies);
    return total;
}

/* A thread's part of the listing. */
typedef struct {
    const SwtItemsets *condensed;
    unsigned max_size;
    SwtItemsetLevel *levels;
    uint32_t places[SWT_ITEMSET_LEVELS + 1]; /* of the next itemset of each size */
    uint16_t *extensions;                    /* a row for each level, with a place for each item */
} Listing;

/* What may follow the itemset that was listed last, which is a stored one of `level` items with some of its
 * perfect extensions. The children end with the last that is not perfect. */
typedef struct {
    uint32_t support;
    unsigned level;
    const SwtItemset *child, *child_end;
    const uint16_t *extension, *end;
} Rest;

/* Goes down to `set`, whose perfect extensions join those that are left. */
static Rest enter(const Listing *listing, const Rest *above, const SwtItemset *set, unsigned level)
{
    const SwtItemsets *condensed = listing->condensed;
    Rest rest = {set->support, level, .extension = above->extension, .end = above->end};
    if (!set->child_count)
        return rest;
    uint16_t *first = listing->extensions + level * condensed->levels[1].count, *last = first;
    rest.child = rest.child_end = &condensed->levels[level + 1].sets[set->first_child];
    for (const SwtItemset *child = rest.child; child < rest.child + set->child_count; child++) {
        if (!swt_is_perfect(set, child)) {
            rest.child_end = child + 1;
            continue;
        }
        while (rest.extension != rest.end && *rest.extension < child->item)
            *last++ = *rest.extension++;
        *last++ = child->item;
    }
    if (last == first)
        return rest;
    while (rest.extension != rest.end)
        *last++ = *rest.extension++;
    rest.extension = first, rest.end = last;
    return rest;
}

static inline SwtItemset *put(Listing *listing, unsigned size, uint16_t item, uint32_t support)
{
    SwtItemset *set = &listing->levels[size].sets[listing->places[size]++];
    *set = (SwtItemset){listing->places[size - 1] - 1, support, listing->places[size + 1], 0, item};
    return set;
}

/* Lists every choice of these extensions. On dense data nearly all itemsets come from here. */
static void list_choices(Listing *listing, unsigned size, const uint16_t *extension, const uint16_t *end,
                         uint32_t support)
{
    while (extension != end) {
        SwtItemset *set = put(listing, size, *extension++, support);
        if (size == listing->max_size || extension == end)
            continue;
        set->child_count = end - extension;
        if (extension + 1 == end)
            put(listing, size + 1, *extension, support);
        else
            list_choices(listing, size + 1, extension, end, support);
    }
}

static void list_children(Listing *listing, unsigned size, Rest rest);

/* Lists the first of the `rest`, with all that follows it, and takes it off. */
static void list_child(Listing *listing, unsigned size, Rest *rest)
{
    const SwtItemset *child = rest->child;
    bool is_extension = rest->extension != rest->end && *rest->extension <= child->item;
    rest->child += !is_extension || *rest->extension == child->item;
    SwtItemset *set = is_extension ? put(listing, size, *rest->extension++, rest->support)
                                   : put(listing, size, child->item, child->support);
    if (size == listing->max_size)
        return;
    list_children(listing, size + 1, is_extension ? *rest : enter(listing, rest, child, rest->level + 1));
    set->child_count = listing->places[size + 1] - set->first_child;
}

static void list_children(Listing *listing, unsigned size, Rest rest)
{
    while (rest.child != rest.child_end)
        list_child(listing, size, &rest);
    list_choices(listing, size, rest.extension, rest.end, rest.support);
}

static void list_slice(SwtSlice slice, void *data)
{
    const Shares *shares = data;
    const SwtItemsets *condensed = shares->condensed;
    g_autofree uint16_t *extensions = g_new(uint16_t, SWT_ITEMSET_LEVELS * condensed->levels[1].count + 1);
    Listing listing = {condensed, shares->max_size, shares->listed->levels, {1}, extensions};
    for (unsigned size = 1; size < SWT_ITEMSET_LEVELS; size++)
        listing.places[size] = (uint32_t)shares->tallies[slice.index].counts[size];
    Rest rest = enter(&listing, &(Rest){0}, condensed->levels[0].sets, 0);
    if (slice.index == shares->slices)
        list_choices(&listing, 1, rest.extension, rest.end, rest.support);
    else
        for (rest.child += slice.begin; slice.begin < slice.end; slice.begin++)
            list_child(&listing, 1, &rest);
}

void swt_condensed_list(const SwtItemsets *condensed, unsigned max_size, SwtItemsets *listed)
{
    Shares shares = tally_shares(condensed, max_size, MOST_SLICES);
    SwtTally total = accumulate(&shares);
    shares.listed = listed;
    swt_itemsets_start(listed, condensed->levels[0].sets->support);
    listed->levels[0].sets->child_count = condensed->levels[1].count;
    for (unsigned size = 1; size <= max_size; size++) {
        swt_itemsets_reserve(listed, size, (size_t)total.counts[size]);
        listed->count += listed->levels[size].count = (size_t)total.counts[size];
    }
    share(&shares, (double)listed->count, list_slice);
    list_slice((SwtSlice){.index = shares.slices}, &shares);
    g_free(shares.tallies);
}

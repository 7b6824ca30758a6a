#include "kernels/apriori/candidates.h"

#include "base/parallel.h"

/* Looking up their subsets takes longer than a thread's start. */
enum { PART_PAIRS = 1 << 13, BLOCK = 256 };

/* What a thread joins at once. Its batch lies within the whole one, with room for all its pairs. */
typedef struct {
    SwtJoin join;
    SwtBatch batch;
} Part;

/* The itemset in hand. */
typedef struct {
    uint16_t items[SWT_ITEMSET_LEVELS];
    const SwtItemset *prefixes[SWT_ITEMSET_LEVELS]; /* by size */
    /* [k][j]: the prefix of k items without its item j. It is stored, as a perfect extension of one of its
     * prefixes would be one of the whole's too. */
    const SwtItemset *subsets[SWT_ITEMSET_LEVELS][SWT_ITEMSET_LEVELS];
} Hand;

/* Neighbours share most of their prefixes, which are kept. */
static void take(const SwtJoin *join, Hand *hand, const SwtItemset *left)
{
    const SwtItemsets *itemsets = join->itemsets;
    unsigned size = join->size;
    for (const SwtItemset *set = left; hand->prefixes[size] != set; size--) {
        hand->prefixes[size] = set;
        hand->items[size - 1] = set->item;
        set = &itemsets->levels[size - 1].sets[set->parent];
    }
    while (size++ < join->size) {
        for (unsigned gap = 0; gap + 1 < size; gap++)
            hand->subsets[size][gap] =
                swt_itemsets_child(itemsets, size - 2, hand->subsets[size - 1][gap], hand->items[size - 1]);
        hand->subsets[size][size - 1] = hand->prefixes[size - 1];
    }
}

/* False where a subset shows that `left`, which is in hand, is not frequent with `item`. Where the subset or
 * the itemset is in every transaction of their common part, the other tells the `support`. */
static bool survives(const SwtJoin *join, const Hand *hand, const SwtItemset *left, uint16_t item,
                     uint32_t *support)
{
    unsigned size = join->size;
    for (unsigned gap = size - 1; !*support && gap-- > 0;) {
        const SwtItemset *common = hand->subsets[size][gap];
        g_assert(common);
        const SwtItemset *subset = swt_itemsets_child(join->itemsets, size - 1, common, item);
        if (!subset)
            return false;
        if (MAX(left->support, subset->support) == common->support)
            *support = MIN(left->support, subset->support);
    }
    return true;
}

/* The siblings that the next itemset has yet to be joined with. */
static inline size_t pairs_left(const SwtJoin *join)
{
    const SwtItemsetLevel *level = &join->itemsets->levels[join->size];
    const SwtItemset *left = &level->sets[join->left], *parent = &level[-1].sets[left->parent];
    size_t count = parent->first_child + parent->child_count - join->left - 1 - join->joined;
    return count * !swt_is_perfect(parent, left); /* without a branch, which no processor could foresee */
}

static void join_part(SwtSlice slice, void *parts)
{
    Part part = ((Part *)parts)[slice.index];
    SwtJoin *join = &part.join;
    SwtBatch *batch = &part.batch;
    const SwtItemsetLevel *level = &join->itemsets->levels[join->size];
    Hand hand = {.prefixes = {join->itemsets->levels[0].sets}};
    for (size_t pairs = batch->capacity, count = 0; pairs > 0;
         pairs -= count, join->left++, join->joined = 0) {
        if (!(count = MIN(pairs_left(join), pairs)))
            continue;
        const SwtItemset *left = &level->sets[join->left], *parent = &level[-1].sets[left->parent];
        unsigned unknown = 0; /* in the job that is open */
        take(join, &hand, left);
        for (const SwtItemset *right = left + 1 + join->joined, *end = right + count; right < end; right++) {
            uint32_t support = 0;
            if (swt_is_perfect(parent, right) || !survives(join, &hand, left, right->item, &support))
                continue;
            batch->candidates[batch->count++] = (SwtItemsetCandidate){join->left, right->item, support};
            if (support)
                continue;
            batch->job_count += unknown == 0;
            uint16_t *job = &batch->jobs[(batch->job_count - 1) * batch->job_words];
            if (unknown == 0)
                memcpy(&job[SWT_JOB_ITEMS], hand.items, join->size * sizeof *job);
            job[SWT_JOB_ITEMS + join->size + unknown] = right->item;
            job[SWT_JOB_COUNT] = ++unknown;
            unknown = unknown == batch->extensions ? 0 : unknown;
        }
    }
    ((Part *)parts)[slice.index].batch = *batch;
}

/* Takes the next pairs from the join, and the most room that they can need from `room`. */
static Part cut_part(SwtJoin *join, SwtBatch *room)
{
    Part part = {*join,
                 {.extensions = room->extensions,
                  .job_words = room->job_words,
                  .candidates = room->candidates + room->count,
                  .jobs = room->jobs + room->job_count * room->job_words}};
    size_t most_jobs = room->word_capacity / room->job_words, jobs = most_jobs - room->job_count,
           most_pairs = MIN(PART_PAIRS, room->capacity - room->count), pairs = most_pairs;
    SwtJoin next = *join;
    for (; next.left < next.itemsets->levels[next.size].count; next.left++, next.joined = 0) {
        uint32_t count = pairs_left(&next);
        if (G_UNLIKELY(count > pairs || count > jobs * room->extensions)) {
            count = MIN(pairs, jobs * room->extensions);
            next.joined += count;
            pairs -= count;
            jobs -= (count + room->extensions - 1) / room->extensions;
            break;
        }
        pairs -= count;
        jobs -= (count + room->extensions - 1) / room->extensions;
    }
    *join = next;
    part.batch.capacity = most_pairs - pairs;
    room->job_count = most_jobs - jobs;
    room->count += part.batch.capacity;
    return part;
}

static void set_first(uint16_t *job, uint32_t first)
{
    job[SWT_JOB_FIRST] = first & UINT16_MAX;
    job[SWT_JOB_FIRST + 1] = first >> 16;
}

static void append_part(SwtBatch *batch, const SwtBatch *part)
{
    memmove(batch->candidates + batch->count, part->candidates, part->count * sizeof *part->candidates);
    uint16_t *job = memmove(batch->jobs + batch->job_count * batch->job_words, part->jobs,
                            part->job_count * batch->job_words * sizeof *job);
    for (size_t index = 0; index < part->job_count; index++, job += batch->job_words) {
        set_first(job, batch->unknown_count);
        batch->unknown_count += job[SWT_JOB_COUNT];
    }
    batch->count += part->count;
    batch->job_count += part->job_count;
}

/* Without look-ups, gathering parts from other cores would cost more than the join. One job takes the next
 * `extensions` siblings, less the perfect ones. */
static void join_all(SwtJoin *whole, SwtBatch *batch)
{
    SwtJoin join = *whole;
    const SwtItemsetLevel level = join.itemsets->levels[join.size];
    const SwtItemset *parents = join.itemsets->levels[join.size - 1].sets;
    const size_t extensions = batch->extensions, job_words = batch->job_words,
                 most = batch->capacity - extensions;
    SwtItemsetCandidate *candidates = batch->candidates;
    uint16_t *job = batch->jobs, *last_job = job + batch->word_capacity - job_words;
    size_t count = 0;
    while (join.left < level.count && count <= most && job <= last_job) {
        /* The itemsets that have siblings left are gathered without a branch. */
        struct {
            uint32_t left, pairs;
        } block[BLOCK];
        size_t length = 0, joined = join.joined;
        for (; length < BLOCK && join.left < level.count; join.left++, join.joined = 0) {
            block[length].left = join.left;
            length += (block[length].pairs = pairs_left(&join)) > 0;
        }
        for (size_t index = 0; index < length; index++, joined = 0) {
            const SwtItemset *left = &level.sets[block[index].left], *right = left + 1 + joined,
                             *end = right + block[index].pairs;
            uint32_t perfect = parents[left->parent].support;
            do {
                if (count > most || job > last_job) {
                    join.left = block[index].left, join.joined = right - left - 1;
                    goto full;
                }
                set_first(job, count);
                swt_itemsets_items(join.itemsets, join.size, left, job + SWT_JOB_ITEMS);
                size_t kept = 0;
                for (const SwtItemset *stop = MIN(right + extensions, end); right < stop; right++) {
                    candidates[count + kept] = (SwtItemsetCandidate){block[index].left, right->item, 0};
                    job[SWT_JOB_ITEMS + join.size + kept] = right->item;
                    kept += right->support != perfect;
                }
                job[SWT_JOB_COUNT] = kept;
                job += kept ? job_words : 0;
                count += kept;
            } while (right < end);
        }
    }
full:
    *whole = join;
    batch->count = batch->unknown_count = count;
    batch->job_count = (job - batch->jobs) / job_words;
}

/* Pruning leaves room, so it joins again until the batch is half full. */
bool swt_join_next(SwtJoin *join, SwtBatch *batch)
{
    batch->count = batch->unknown_count = batch->job_count = 0;
    batch->job_words = SWT_JOB_ITEMS + join->size + batch->extensions;
    if (!join->prunes || join->size == 1) {
        join_all(join, batch);
        return batch->count > 0;
    }
    g_autofree Part *parts = g_new(Part, batch->capacity / PART_PAIRS + 2);
    while (join->left < join->itemsets->levels[join->size].count && 2 * batch->count < batch->capacity &&
           2 * batch->job_count * batch->job_words < batch->word_capacity) {
        SwtBatch room = *batch;
        size_t count = 0;
        while ((parts[count] = cut_part(join, &room)).batch.capacity)
            count++;
        swt_parallel(count, 1, join_part, parts);
        for (size_t index = 0; index < count; index++)
            append_part(batch, &parts[index].batch);
    }
    return batch->count > 0;
}

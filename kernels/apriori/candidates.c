#include "kernels/apriori/candidates.h"

/* Makes `left` the itemset in hand. Neighbours share most of their prefixes, which are kept. */
static void take(SwtJoin *join, const SwtItemset *left)
{
    const SwtItemsets *itemsets = join->itemsets;
    unsigned size = join->size;
    for (const SwtItemset *set = left; join->prefixes[size] != set; size--) {
        join->prefixes[size] = set;
        join->items[size - 1] = set->item;
        set = &itemsets->levels[size - 1].sets[set->parent];
    }
    while (join->prunes && size++ < join->size) {
        for (unsigned gap = 0; gap + 1 < size; gap++)
            join->subsets[size][gap] =
                swt_itemsets_child(itemsets, size - 2, join->subsets[size - 1][gap], join->items[size - 1]);
        join->subsets[size][size - 1] = join->prefixes[size - 1];
    }
}

/* The support of the union of `left` and `right`, where one of them is in every transaction of the `common`
 * part, and so takes nothing from the other; else 0. */
static uint32_t infer(const SwtItemset *common, const SwtItemset *left, const SwtItemset *right)
{
    uint32_t least = MIN(left->support, right->support), most = MAX(left->support, right->support);
    return least * (most == common->support); /* without a branch, which no processor could foresee */
}

/* False where a subset shows that the union of the itemset in hand and `right` is not frequent. */
static bool survives(const SwtJoin *join, const SwtItemset *right, uint32_t *support)
{
    unsigned size = join->size;
    const SwtItemset *left = join->prefixes[size];

    for (unsigned gap = size - 1; join->prunes && !*support && gap-- > 0;) {
        const SwtItemset *common = join->subsets[size][gap],
                         *subset = swt_itemsets_child(join->itemsets, size - 1, common, right->item);
        if (!subset)
            return false;
        *support = infer(common, left, subset);
    }
    return true;
}

static uint32_t *start_job(const SwtJoin *join, SwtBatch *batch)
{
    uint32_t *job = &batch->jobs[batch->job_count++ * batch->job_words];
    job[SWT_JOB_FIRST] = batch->unknown_count;
    job[SWT_JOB_COUNT] = 0;
    memcpy(&job[SWT_JOB_ITEMS], join->items, join->size * sizeof *job);
    return job;
}

/* For a candidate whose parents do not tell its support: tries its other subsets, and else puts it in a job.
 * False where it is not frequent. */
static bool look_further(SwtJoin *join, const SwtItemset *left, const SwtItemset *right, SwtBatch *batch,
                         uint32_t *support)
{
    if (join->prefixes[join->size] != left) {
        take(join, left);
        batch->open_job = NULL;
    }
    if (!survives(join, right, support))
        return false;
    if (*support)
        return true;
    if (!batch->open_job || batch->open_job[SWT_JOB_COUNT] == batch->extensions)
        batch->open_job = start_job(join, batch);
    batch->open_job[SWT_JOB_ITEMS + join->size + batch->open_job[SWT_JOB_COUNT]++] = right->item;
    batch->unknown_count++;
    return true;
}

/* On dense data the parents tell nearly all supports, so that path touches nothing else. */
bool swt_join_next(SwtJoin *join, SwtBatch *batch)
{
    const SwtItemsetLevel *levels = join->itemsets->levels;
    const SwtItemset *sets = levels[join->size].sets, *end = sets + levels[join->size].count,
                     *parents = levels[join->size - 1].sets, *left = sets + join->left,
                     *right = left + 1 + join->joined;
    join->prefixes[0] = levels[0].sets;
    batch->unknown_count = batch->job_count = 0;
    batch->open_job = NULL;
    batch->job_words = SWT_JOB_ITEMS + join->size + batch->extensions;
    SwtItemsetCandidate *next = batch->candidates, *full = next + batch->capacity;
    while (left + 1 < end && next < full) {
        if (right == end || right->parent != left->parent) {
            right = ++left + 1;
            continue;
        }
        *next = (SwtItemsetCandidate){left - sets, right->item, infer(&parents[left->parent], left, right)};
        if (!next->support && (batch->job_count + 1) * batch->job_words > batch->word_capacity)
            break;
        next += next->support || look_further(join, left, right, batch, &next->support);
        right++;
    }
    join->left = left - sets;
    join->joined = right - left - 1;
    batch->count = next - batch->candidates;
    return batch->count > 0;
}

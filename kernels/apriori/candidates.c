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
    return left->support == common->support    ? right->support
           : right->support == common->support ? left->support
                                               : 0;
}

/* False where a subset shows that the union of the itemset in hand and `right` is not frequent. */
static bool survives(const SwtJoin *join, const SwtItemset *right, uint32_t *support)
{
    unsigned size = join->size;
    const SwtItemset *left = join->prefixes[size];
    *support = infer(join->prefixes[size - 1], left, right);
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

/* Joins `left` with its later siblings, which end at `end`. False when the batch filled up first. */
static bool join_siblings(SwtJoin *join, const SwtItemset *left, const SwtItemset *end, SwtBatch *batch)
{
    take(join, left);
    uint32_t *job = NULL;
    for (const SwtItemset *right = left + 1 + join->joined; right < end; right++) {
        if (batch->count == batch->capacity ||
            (batch->job_count + 1) * batch->job_words > batch->word_capacity) {
            join->joined = right - left - 1;
            return false;
        }
        uint32_t support;
        if (!survives(join, right, &support))
            continue;
        batch->candidates[batch->count++] = (SwtItemsetCandidate){join->left, right->item, support};
        if (support)
            continue;
        if (!job || job[SWT_JOB_COUNT] == batch->extensions)
            job = start_job(join, batch);
        job[SWT_JOB_ITEMS + join->size + job[SWT_JOB_COUNT]++] = right->item;
        batch->unknown_count++;
    }
    join->joined = 0;
    return true;
}

bool swt_join_next(SwtJoin *join, SwtBatch *batch)
{
    const SwtItemsetLevel *levels = join->itemsets->levels, *level = &levels[join->size];
    join->prefixes[0] = levels[0].sets;
    batch->count = batch->unknown_count = batch->job_count = 0;
    batch->job_words = SWT_JOB_ITEMS + join->size + batch->extensions;
    for (; join->left < level->count; join->left++) {
        const SwtItemset *left = &level->sets[join->left], *parent = &level[-1].sets[left->parent],
                         *end = &level->sets[parent->first_child + parent->child_count];
        if (left + 1 < end && !join_siblings(join, left, end, batch))
            break;
    }
    return batch->count > 0;
}

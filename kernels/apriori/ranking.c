#include "kernels/apriori/ranking.h"

#include "base/parallel.h"

/* An itemset of n items has up to 2^n rules. */
enum { SLICE_RULES = 1 << 16 };

static bool would_enter(const SwtAprioriRanking *ranking, size_t place, double score, uint64_t order)
{
    const SwtRanked *other = &ranking->entries[place];
    return place >= ranking->length || score > other->score ||
           (score == other->score && order < other->order);
}

static void offer(SwtAprioriRanking *ranking, const SwtAssociationRule *rule, double score, uint64_t order)
{
    size_t place = SWT_RANKING_LENGTH - 1;
    if (!would_enter(ranking, place, score, order))
        return;
    for (; place > 0 && would_enter(ranking, place - 1, score, order); place--)
        ranking->entries[place] = ranking->entries[place - 1];
    ranking->entries[place] = (SwtRanked){*rule, score, order};
    ranking->length = MIN(ranking->length + 1, SWT_RANKING_LENGTH);
}

SwtAprioriRanking swt_rank_itemsets(const SwtItemsets *itemsets)
{
    SwtAprioriRanking ranking = {0};
    for (unsigned size = 1; size < SWT_ITEMSET_LEVELS; size++) {
        const SwtItemsetLevel *level = &itemsets->levels[size];
        for (size_t index = 0; index < level->count; index++, ranking.total++) {
            const SwtItemset *set = &level->sets[index];
            if (!would_enter(&ranking, SWT_RANKING_LENGTH - 1, set->support, ranking.total))
                continue;
            SwtAssociationRule rule = {.size = size, .support = set->support};
            swt_itemsets_items(itemsets, size, set, rule.items);
            offer(&ranking, &rule, set->support, ranking.total);
        }
    }
    return ranking;
}

typedef struct {
    const SwtItemsets *itemsets;
    SwtRuleBounds bounds;
    size_t limit;
    const SwtNotation *notation; /* NULL if the rules are not written */
    unsigned size;
    size_t earlier_itemsets; /* of lower sizes */
    GMutex lock;
    SwtAprioriRanking ranking;
} Rules;

typedef struct {
    const Rules *rules;
    size_t room;
    uint64_t first_order;
    GString *text;
    SwtAprioriRanking ranking;
} Share;

static bool take_rule(const SwtAssociationRule *rule, void *state)
{
    Share *share = state;
    offer(&share->ranking, rule, rule->lift, share->first_order + share->ranking.total++);
    if (share->rules->notation)
        swt_notation_append_rule(share->rules->notation, rule, share->text);
    return share->ranking.total < share->room;
}

static void search_slice(SwtSlice slice, GString *text, void *data)
{
    Rules *rules = data;
    Share share = {rules, .first_order = (uint64_t)(rules->earlier_itemsets + slice.begin) << 32,
                   .text = text};
    g_mutex_lock(&rules->lock);
    share.room = rules->limit + 1 - MIN(rules->ranking.total, rules->limit + 1);
    g_mutex_unlock(&rules->lock);
    SwtRuleSearch search = {rules->bounds, take_rule, &share};
    for (size_t index = slice.begin; index < slice.end && share.ranking.total < share.room; index++)
        swt_rules_search(rules->itemsets, rules->size, &rules->itemsets->levels[rules->size].sets[index],
                         &search);

    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&rules->lock);
    for (const SwtRanked *entry = share.ranking.entries; entry < share.ranking.entries + share.ranking.length;
         entry++)
        offer(&rules->ranking, &entry->rule, entry->score, entry->order);
    rules->ranking.total += share.ranking.total;
}

SwtAprioriRanking swt_rank_rules(const SwtItemsets *itemsets, SwtRuleBounds bounds, size_t limit,
                                 const SwtNotation *notation, FILE *stream)
{
    Rules rules = {itemsets, bounds, limit, .notation = stream ? notation : NULL};
    g_mutex_init(&rules.lock);
    if (stream)
        fputs(SWT_RULES_HEADER, stream);
    for (rules.size = 2; rules.size < SWT_ITEMSET_LEVELS && rules.ranking.total <= limit; rules.size++) {
        size_t count = itemsets->levels[rules.size].count;
        swt_parallel_write(stream, count, MAX(SLICE_RULES >> rules.size, 16), search_slice, &rules);
        rules.earlier_itemsets += count;
    }
    g_mutex_clear(&rules.lock);
    return rules.ranking;
}

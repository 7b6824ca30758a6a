#include "kernels/apriori/descent.h"

#include "kernels/apriori/condensed.h"

#include <math.h>

enum { VECTOR_BITS = 8 * sizeof(cl_ulong4), LEAST_BLOCK = 1024, CACHED_BYTES = 4 << 20 };

/* These four are as in descent.cl. */
typedef struct {
    cl_uint index, support, item;
} Member;

typedef struct {
    cl_uint parent, support;
    cl_ushort item, size;
} Finding;

typedef struct {
    cl_uint first, count;
    cl_ulong candidates, vectors;
} Outcome;

typedef struct {
    cl_uint next_item, next_finding, is_full, counts[SWT_ITEMSET_LEVELS];
} Progress;

/* Each item's frequent pairs with later items, less its perfect extensions. */
typedef struct {
    cl_uint *starts; /* by item, and one more */
    Member *members;
} Pairs;

static void find_pairs(const SwtItemsets *itemsets, const Pairs *pairs)
{
    cl_uint count = 0;
    for (size_t item = 0; item < itemsets->levels[1].count; pairs->starts[++item] = count) {
        const SwtItemset *set = &itemsets->levels[1].sets[item];
        for (uint32_t index = set->first_child; index < set->first_child + set->child_count; index++) {
            const SwtItemset *pair = &itemsets->levels[2].sets[index];
            pairs->members[count] = (Member){index, pair->support, pair->item};
            count += !swt_is_perfect(set, pair);
        }
    }
}

static size_t vectors_of(size_t transactions)
{
    return (transactions + VECTOR_BITS - 1) / VECTOR_BITS;
}

/* Bitmaps of an item's own transactions are shorter, but to make them it must read those. Reading an item
 * takes about as long as intersecting a vector. Only the triples are known, so they decide. Whole bitmaps
 * that the pairs did not need are made only in place of the lists, and while they stay in the cache. */
static bool should_project(SwtHost *host, const SwtLayout *layout, const Pairs *pairs)
{
    const SwtAprioriTask *task = layout->task;
    size_t whole = vectors_of(task->transaction_count),
           room = layout->lists ? 0 : MIN(CACHED_BYTES, swt_layout_scratch_bytes(host, layout));
    if (layout->bitmaps ? layout->chunk_count > 1 : whole * task->item_count * sizeof(cl_ulong4) > room)
        return true;
    double length = task->pair_visits / task->starts[task->transaction_count], gain = 0;
    for (size_t item = 0; item < task->item_count; item++) {
        double count = pairs->starts[item + 1] - pairs->starts[item];
        if (count > 1)
            gain += count * (count + 1) / 2 * (double)(whole - vectors_of(task->supports[item])) -
                    length * task->supports[item];
    }
    return gain > 0;
}

/* What a launch may use. A core's path starts with `bitmap_vectors`. */
typedef struct {
    cl_ulong path_vectors, bitmap_vectors;
    cl_uint findings, block;
    size_t cores;
} Room;

/* Half the scratch memory is for the findings. `cores` is 0 where the other half is too small. */
static Room find_room(SwtHost *host, const SwtLayout *layout, const Pairs *pairs, bool projects)
{
    const SwtAprioriTask *task = layout->task;
    size_t half = swt_layout_scratch_bytes(host, layout) / 2, most_pairs = 0, most_vectors = 0,
           cores = host->integer(host, "device_compute_units");
    double most_findings = 0;
    for (size_t item = 0; item < task->item_count; item++) {
        size_t count = pairs->starts[item + 1] - pairs->starts[item],
               members = count * MIN(count, task->max_size);
        most_pairs = MAX(most_pairs, count);
        most_vectors = MAX(most_vectors,
                           members * vectors_of(projects ? task->supports[item] : task->transaction_count));
        most_findings += (double)(UINT64_C(1) << MIN(count, 32));
    }
    size_t own_vectors =
               (task->item_count * sizeof(cl_ulong) + most_pairs * task->max_size * sizeof(Member)) /
                   sizeof(cl_ulong4) +
               1,
           shared_bytes = pairs->starts[task->item_count] * sizeof(Member) +
                          (task->item_count + 1) * (sizeof(cl_uint) + sizeof(Outcome)) + sizeof(Progress),
           share = (half - MIN(half, shared_bytes)) / cores / sizeof(cl_ulong4);
    if (share <= own_vectors)
        return (Room){0};
    size_t vectors = MIN(most_vectors, share - own_vectors),
           block = LEAST_BLOCK + 8 * most_pairs, /* so that less than an eighth of it stays empty */
        findings = (size_t)fmin(most_findings, (double)task->limit) / 7 * 8 + (cores + 1) * block;
    return (Room){vectors + own_vectors, vectors, MIN(findings, half / sizeof(Finding)), block, cores};
}

static void add_findings(const Finding *findings, const Outcome *outcome, SwtItemsets *itemsets)
{
    uint32_t firsts[SWT_ITEMSET_LEVELS] = {0};
    for (unsigned size = 3; size < SWT_ITEMSET_LEVELS; size++)
        firsts[size] = itemsets->levels[size].count;
    const Finding *next = findings + outcome->first;
    for (size_t count = outcome->count; count > 0; count--, next++) {
        while (!next->size)
            next = findings + next->parent;
        swt_itemsets_add(itemsets, next->size, firsts[next->size - 1] + next->parent, next->item,
                         next->support);
    }
}

/* A processor's buffer is read where it lies. */
static void collect(SwtHost *host, cl_mem buffer, const Progress *progress, const Outcome *outcomes,
                    SwtItemsets *itemsets)
{
    Finding *findings = clEnqueueMapBuffer(host->queue, buffer, CL_TRUE, CL_MAP_READ, 0,
                                           progress->next_finding * sizeof *findings, 0, NULL, NULL, NULL);
    if (!findings) {
        host->fail(host, SWT_FAULT_LIMIT, "the itemsets cannot be mapped from the device");
        return;
    }
    for (unsigned size = 3; size < SWT_ITEMSET_LEVELS && progress->counts[size]; size++)
        swt_itemsets_reserve(itemsets, size, progress->counts[size]);
    for (size_t item = 0; item < itemsets->levels[1].count; item++)
        if (outcomes[item].count)
            add_findings(findings, &outcomes[item], itemsets);
    clEnqueueUnmapMemObject(host->queue, buffer, findings, 0, NULL, NULL);
}

typedef struct {
    SwtLayout *layout;
    Room room;
    cl_mem bitmaps, pairs, pair_starts, paths, findings, outcomes, progress;
} Descent;

static Progress launch(SwtHost *host, const Descent *descent, cl_uint max_size)
{
    const SwtLayout *layout = descent->layout;
    const SwtAprioriTask *task = layout->task;
    const Room *room = &descent->room;
    Progress progress;
    host->fill(host, descent->progress, 0, sizeof progress, 0);
    host->launch(host, host->kernel(host, "descent", "descend"), (SwtRange){1, {room->cores}, {1}},
                 SWT_ARGUMENTS(SWT_ARGUMENT(layout->starts), SWT_ARGUMENT(layout->items),
                               SWT_ARGUMENT(layout->lists), SWT_ARGUMENT(layout->list_starts),
                               SWT_ARGUMENT(descent->bitmaps), SWT_ARGUMENT(layout->bitmap_bytes),
                               SWT_ARGUMENT(descent->pairs), SWT_ARGUMENT(descent->pair_starts),
                               SWT_ARGUMENT(task->transaction_count), SWT_ARGUMENT(task->item_count),
                               SWT_ARGUMENT(task->min_support), SWT_ARGUMENT(max_size),
                               SWT_ARGUMENT(descent->paths), SWT_ARGUMENT(room->path_vectors),
                               SWT_ARGUMENT(room->bitmap_vectors), SWT_ARGUMENT(descent->findings),
                               SWT_ARGUMENT(room->block), SWT_ARGUMENT(room->findings),
                               SWT_ARGUMENT(descent->outcomes), SWT_ARGUMENT(descent->progress)));
    swt_layout_receive(host, descent->progress, &progress, sizeof progress);
    return progress;
}

static size_t total_of(const SwtItemsets *itemsets, Progress progress)
{
    size_t total = itemsets->count;
    for (unsigned size = 3; size < SWT_ITEMSET_LEVELS; size++)
        total += progress.counts[size];
    return total;
}

bool swt_apriori_descend(SwtHost *host, SwtLayout *layout, SwtItemsets *itemsets,
                         SwtIntersections *intersections)
{
    const SwtAprioriTask *task = layout->task;
    size_t items = task->item_count;
    g_autofree cl_uint *starts = g_new0(cl_uint, items + 1);
    g_autofree Member *members = g_new(Member, itemsets->levels[2].count);
    Pairs pairs = {starts, members};
    find_pairs(itemsets, &pairs);
    bool projects = should_project(host, layout, &pairs);
    Room room = find_room(host, layout, &pairs, projects);
    if (!room.cores || !room.bitmap_vectors)
        return room.cores;
    if (projects && !layout->lists)
        swt_layout_make_lists(host, layout);
    if (!projects && !layout->bitmaps) {
        swt_layout_acquire_bitmaps(host, layout, 0);
        swt_layout_fill_bitmaps(host, layout, 0);
    }

    Descent descent = {layout,
                       room,
                       .bitmaps = projects ? NULL : layout->bitmaps,
                       .pairs = host->acquire(host, starts[items] * sizeof *members),
                       .pair_starts = host->acquire(host, (items + 1) * sizeof *starts),
                       .paths = host->acquire(host, room.cores * room.path_vectors * sizeof(cl_ulong4)),
                       .findings = host->acquire(host, room.findings * sizeof(Finding)),
                       .outcomes = host->acquire(host, items * sizeof(Outcome)),
                       .progress = host->acquire(host, sizeof(Progress))};
    swt_layout_send(host, descent.pairs, members, starts[items] * sizeof *members);
    swt_layout_send(host, descent.pair_starts, starts, (items + 1) * sizeof *starts);
    gint64 start = g_get_monotonic_time();
    Progress progress = launch(host, &descent, task->max_size);
    intersections->ms += (double)(g_get_monotonic_time() - start) / 1000;
    /* The user wants to know from which size on there are too many. */
    bool is_past_limit = progress.is_full && total_of(itemsets, progress) > task->limit;
    for (unsigned size = 3; is_past_limit && size <= task->max_size && !host->failed; size++)
        swt_apriori_check_limit(host, task, (double)total_of(itemsets, launch(host, &descent, size)), size);
    if (!progress.is_full) {
        g_autofree Outcome *outcomes = g_new(Outcome, items);
        host->read(host, descent.outcomes, 0, items * sizeof *outcomes, outcomes);
        for (const Outcome *outcome = outcomes; outcome < outcomes + items; outcome++) {
            intersections->count += outcome->candidates;
            intersections->bytes +=
                2.0 * (double)outcome->candidates * (double)outcome->vectors * sizeof(cl_ulong4);
        }
        if (progress.counts[3])
            collect(host, descent.findings, &progress, outcomes, itemsets);
    }
    cl_mem buffers[] = {descent.pairs,    descent.pair_starts, descent.paths,
                        descent.findings, descent.outcomes,    descent.progress};
    for (size_t index = 0; index < G_N_ELEMENTS(buffers); index++)
        host->release(host, buffers[index]);
    return !progress.is_full;
}

#include "kernels/apriori/miner.h"

#include "kernels/apriori/candidates.h"
#include "kernels/apriori/descent.h"

enum { JOB_WORDS_PER_CANDIDATE = 8, MAX_SLICES = 4096, LIST_ELEMENTS_PER_ROUND = 16 };

typedef struct {
    SwtHost *host;
    SwtLayout *layout;
    SwtMined *result;
    bool scans_lists, reads_bitmaps;
    size_t threads, round_bytes; /* a job's work-items, and what they read of a bitmap in one round */
    SwtBatch batch;
    cl_uint *counts;
    cl_mem device_jobs, device_counts;
} Miner;

static void start_batches(Miner *miner)
{
    SwtHost *host = miner->host;
    miner->reads_bitmaps = g_str_equal(host->text(host, "METHOD"), "bitmap");
    miner->scans_lists = !miner->reads_bitmaps && g_str_equal(host->text(host, "SEARCH"), "scan");
    miner->threads = host->integer(host, "THREADS");
    miner->round_bytes =
        sizeof(cl_ulong) * miner->threads * host->integer(host, "UNROLL") * host->integer(host, "WIDTH");

    /* The other half of the scratch memory is for making lists. */
    size_t room = swt_layout_scratch_bytes(host, miner->layout) / 2,
           capacity = MIN((size_t)host->integer(host, "BATCH"),
                          room / (JOB_WORDS_PER_CANDIDATE * sizeof(cl_ushort) + sizeof(cl_uint))),
           words = JOB_WORDS_PER_CANDIDATE * capacity;
    miner->batch = (SwtBatch){.capacity = capacity,
                              .word_capacity = words,
                              .extensions = host->integer(host, "EXTENSIONS"),
                              .candidates = g_new(SwtItemsetCandidate, capacity),
                              .jobs = g_new(uint16_t, words)};
    miner->counts = g_new(cl_uint, capacity);
    miner->device_jobs = host->acquire(host, words * sizeof(cl_ushort));
    miner->device_counts = host->acquire(host, capacity * sizeof(cl_uint));
}

static void end_batches(Miner *miner)
{
    g_clear_pointer(&miner->batch.candidates, g_free);
    g_clear_pointer(&miner->batch.jobs, g_free);
    g_clear_pointer(&miner->counts, g_free);
    miner->host->release(miner->host, g_steal_pointer(&miner->device_jobs));
    miner->host->release(miner->host, g_steal_pointer(&miner->device_counts));
}

/* The ids that a job's scans read. Lists that are searched instead count for nothing. */
static size_t scanned_ids(const Miner *miner, const uint16_t *job, unsigned size)
{
    const uint32_t *supports = miner->layout->task->supports;
    const uint16_t *items = job + SWT_JOB_ITEMS;
    size_t count = 0;
    for (const uint16_t *item = items; item < items + size + job[SWT_JOB_COUNT]; item++)
        count += supports[*item] / SWT_APRIORI_SEARCH_RATIO <= supports[*items] ? supports[*item] : 0;
    return count;
}

/* The mean number of rounds in a job of the batch. Adds what the batch reads to the statistics. */
static size_t measure_batch(Miner *miner, unsigned size)
{
    const SwtBatch *batch = &miner->batch;
    SwtIntersections *intersections = &miner->result->intersections;
    intersections->count += batch->unknown_count;
    if (miner->reads_bitmaps) {
        size_t bytes = miner->layout->bitmap_bytes, reads = batch->job_count * size + batch->unknown_count;
        intersections->bytes += (double)(bytes * miner->layout->chunk_count) * (double)reads;
        return bytes / miner->round_bytes;
    }
    size_t length = 0;
    for (size_t index = 0; index < batch->job_count; index++) {
        const uint16_t *job = batch->jobs + index * batch->job_words;
        length += miner->scans_lists ? scanned_ids(miner, job, size)
                                     : miner->layout->task->supports[job[SWT_JOB_ITEMS]];
    }
    intersections->bytes += (double)(length * sizeof(cl_uint));
    return miner->scans_lists ? miner->layout->window_count
                              : length / batch->job_count / miner->threads / LIST_ELEMENTS_PER_ROUND;
}

static void count_batch(Miner *miner, cl_uint size)
{
    SwtHost *host = miner->host;
    SwtLayout *layout = miner->layout;
    const SwtBatch *batch = &miner->batch;
    if (miner->reads_bitmaps && !layout->bitmaps)
        swt_layout_acquire_bitmaps(host, layout, miner->round_bytes);
    if (!miner->reads_bitmaps && !layout->lists)
        swt_layout_make_lists(host, layout);
    if (miner->scans_lists && !layout->cuts)
        swt_layout_cut_lists(host, layout, host->integer(host, "WINDOW"));
    size_t rounds = measure_batch(miner, size),
           slice_rounds = miner->scans_lists ? 1 : host->integer(host, "ROUNDS"),
           slices = CLAMP((rounds + slice_rounds - 1) / slice_rounds, 1, MAX_SLICES),
           count_bytes = batch->unknown_count * sizeof(cl_uint);
    cl_uint job_count = batch->job_count;
    SwtRange range = {2, {job_count * miner->threads, slices}, {host->integer(host, "GROUP_SIZE"), 1}};
    cl_uint adds = slices > 1 || (miner->reads_bitmaps && layout->chunk_count > 1);
    if (adds)
        host->fill(host, miner->device_counts, 0, count_bytes, 0);
    if (miner->reads_bitmaps)
        swt_layout_fill_bitmaps(host, layout, 0);
    swt_layout_send(host, miner->device_jobs, batch->jobs, job_count * batch->job_words * sizeof(cl_ushort));

    gint64 start = g_get_monotonic_time();
    for (size_t chunk = 0; chunk < (miner->reads_bitmaps ? layout->chunk_count : 1); chunk++) {
        if (chunk > 0)
            swt_layout_fill_bitmaps(host, layout, chunk);
        host->launch(host, host->kernel(host, "intersect", "intersect"), range,
                     SWT_ARGUMENTS(SWT_ARGUMENT(miner->device_jobs), SWT_ARGUMENT(job_count),
                                   SWT_ARGUMENT(size), SWT_ARGUMENT(layout->bitmaps),
                                   SWT_ARGUMENT(layout->bitmap_bytes), SWT_ARGUMENT(layout->lists),
                                   SWT_ARGUMENT(layout->list_starts), SWT_ARGUMENT(layout->cuts),
                                   SWT_ARGUMENT(layout->window_count), SWT_ARGUMENT(adds),
                                   SWT_ARGUMENT(miner->device_counts)));
    }
    swt_layout_receive(host, miner->device_counts, miner->counts, count_bytes);
    miner->result->intersections.ms += (double)(g_get_monotonic_time() - start) / 1000;
}

/* Adds the frequent itemsets that have one item more than `size`. */
static void grow(Miner *miner, unsigned size)
{
    SwtHost *host = miner->host;
    const SwtAprioriTask *task = miner->layout->task;
    SwtItemsets *itemsets = &miner->result->condensed;
    SwtBatch *batch = &miner->batch;
    if (!batch->jobs)
        start_batches(miner);
    SwtJoin join = {.itemsets = itemsets, .size = size, .prunes = host->integer(host, "PRUNE")};
    while (!host->failed && swt_join_next(&join, batch)) {
        if (batch->job_count)
            count_batch(miner, size);
        const cl_uint *count = miner->counts;
        for (const SwtItemsetCandidate *next = batch->candidates, *end = next + batch->count; next < end;
             next++) {
            uint32_t support = next->support ?: *count++;
            if (support >= task->min_support)
                swt_itemsets_add(itemsets, size + 1, next->parent, next->item, support);
        }
        swt_apriori_check_limit(host, task, (double)itemsets->count, swt_itemsets_max_size(itemsets));
    }
}

void swt_apriori_mine(SwtHost *host, SwtLayout *layout, SwtMined *result)
{
    const SwtAprioriTask *task = layout->task;
    SwtItemsets *itemsets = &result->condensed;
    swt_itemsets_start(itemsets, task->transaction_count);
    for (uint32_t item = 0; item < task->item_count; item++)
        swt_itemsets_add(itemsets, 1, 0, item, task->supports[item]);
    swt_apriori_check_limit(host, task, (double)itemsets->count, swt_itemsets_max_size(itemsets));
    Miner miner = {.host = host, .layout = layout, .result = result};
    unsigned size = 1, max_size = task->max_size;
    for (bool is_done = false;
         !is_done && !host->failed && size < max_size && itemsets->levels[size].count > 1; size++) {
        if (size == 2 && g_str_equal(host->text(host, "ORDER"), "depth")) {
            end_batches(&miner);
            is_done = swt_apriori_descend(host, layout, itemsets, &result->intersections);
            swt_layout_release_sets(host, layout); /* levels pad their bitmaps otherwise */
        }
        if (size == 1 && g_str_equal(host->text(host, "PAIRS"), "table"))
            swt_layout_count_pairs(host, layout, itemsets);
        else if (size == 1 && g_str_equal(host->text(host, "PAIRS"), "rows"))
            swt_layout_count_rows(host, layout, itemsets);
        else if (!is_done)
            grow(&miner, size);
    }
    end_batches(&miner);
    swt_layout_release_sets(host, layout);
    if (host->failed)
        return;
    result->tally = swt_condensed_tally(itemsets, max_size);
    double count = 0;
    for (size = 1; size <= max_size; size++) {
        count += result->tally.counts[size];
        swt_apriori_check_limit(host, task, count, size);
    }
}
